// Which of three mailboxes takes a frame, and what has become of the frames in them.
#pragma once

#include <stdint.h>

#include "../base/frame.h"
#include "../base/inlining.h"
#include "../base/status.h"
#include "bus_clock.h"
#include "bus_state.h"
#include "driver_contract.h"

namespace canseal {

constexpr uint16_t kDefaultSendTimeoutBits = 5000;  // about 35 classic frames

// Remembers the identifiers of the frames in the pair.
class IdsInRam {
 public:
  CANSEAL_INLINE void note(uint8_t buffer, const CanId& id) {
    if (buffer < kBuffers) {
      of(buffer) = id;
    }
  }

  template <class Chip>
  CANSEAL_INLINE bool isOutranked(Chip& /*chip*/, uint8_t buffer, const CanId& id) {
    return outranks(id, of(buffer));
  }

 private:
  static constexpr uint8_t kBuffers = 2;

  CanId& of(uint8_t buffer) { return buffer == 0 ? ids_[0] : ids_[1]; }

  CanId ids_[kBuffers] = {};
};

// Both chips send by a priority that each mailbox is given, never by identifier. Mailboxes 0 and 1
// are a pair for data: 0 keeps its priority, and that of 1 puts it before or behind. Mailbox 2
// holds a frame that outranks both of them, or one that yields.
//
// Ranks has the calls of IdsInRam, and these two:
//   static void rankSecond(Chip&, uint8_t behind);  // 1 puts mailbox 1 behind mailbox 0, 0 before
//   it static void rankThird(Chip&, bool yields);
//
// A set of mailboxes is a byte with a bit for each, from kFirst up.
template <class Clock, class Ranks>
class MailboxSet : private Ranks {
 public:
  static constexpr uint8_t kFirst = 0x04;
  static constexpr uint8_t kSecond = kFirst << 1;
  static constexpr uint8_t kThird = kFirst << 2;

  bool allFree() const { return taken_ == 0; }
  bool hasNewFates() const { return taken_ != pending_; }
  Status result() const { return pending_ != 0 ? Status::Queued : verdict_; }
  void setTimeout(uint16_t bitTimes) { timeoutBits_ = bitTimes; }

  Status fateOf(uint8_t mailbox) const {
    return mailbox < kMaxMailboxes ? fates_[mailbox] : Status::NoFrame;
  }

  // Lets post() have the mailboxes whose fate is known. False if there are none.
  bool freeMailboxes() {
    const bool any = hasNewFates();
    taken_ = pending_;
    return any;
  }

  // For when the chip is about to be reset.
  void forget(BusCounts& counts) { giveUp(pending_, Status::Aborted, counts); }

 protected:
  static constexpr uint8_t kNone = kMaxMailboxes;

  // Chooses the frame's mailbox and gives it its priority. kNone if the frame has to wait.
  template <class Chip>
  CANSEAL_INLINE uint8_t place(Chip& chip, const CanId& id, bool yields) {
    return yields || (taken_ & kPair) == kPair ? placeApart(chip, id, yields)
                                               : placeInPair(chip, id);
  }

  // The chip has been asked to send the frame. `bit` is the mailbox as a set.
  CANSEAL_INLINE void noteStart(BitClock<Clock>& clock, const CanId& id, uint8_t mailbox,
                                uint8_t bit) {
    this->note(mailbox, id);
    pending_ |= bit;
    taken_ |= bit;
    watch(clock);
  }

  // Whether an abort has anything left to withdraw.
  CANSEAL_INLINE bool mayAbort() const {
    const bool allWithdrawn = watched_ == pending_ && withdrawing();
    return pending_ != 0 && !allWithdrawn;
  }

  // One stopwatch times the frames that were pending when it started, and later ones wait for its
  // next round. So each frame gets at least the timeout, and at most two.
  CANSEAL_OUTLINE void watch(BitClock<Clock>& clock) {
    if (watched_ == 0 && pending_ != 0) {
      watched_ = pending_;
      verdict_ = Status::Ok;
      clock.restart();
    }
  }

  bool withdrawing() const { return verdict_ != Status::Ok; }

  CANSEAL_OUTLINE void giveUp(uint8_t mailboxes, Status reason, BusCounts& counts) {
    for (uint8_t left = mailboxes; left != 0; left &= left - 1) {
      ++counts.failedSends;
    }
    finish(mailboxes, reason);
  }

  CANSEAL_OUTLINE void finish(uint8_t mailboxes, Status fate) {
    mailboxes &= pending_;
    pending_ ^= mailboxes;
    watched_ &= pending_;
    if (pending_ == 0 && mailboxes != 0) {
      verdict_ = fate;
    }
    for (Status* slot = fates_; mailboxes >= kFirst; mailboxes >>= 1, ++slot) {
      if ((mailboxes & kFirst) != 0 && *slot == Status::Queued) {
        *slot = fate;
      }
    }
  }

  uint8_t pending_ = 0;  // their fate is open
  uint8_t taken_ = 0;    // those, and the ones whose fate nobody has had a chance to read
  uint8_t watched_ = 0;
  uint8_t mayPass_ = 0;
  // Why the watched frames are being withdrawn, or Ok. With none pending, the last one's fate.
  Status verdict_ = Status::NoFrame;
  Status fates_[kMaxMailboxes] = {Status::NoFrame, Status::NoFrame, Status::NoFrame};
  uint16_t timeoutBits_ = kDefaultSendTimeoutBits;

 private:
  static constexpr uint8_t kPair = kFirst | kSecond;
  // A yielding frame gets its turn only when the pair is empty, which a sender that outruns the bus
  // would never let it be. So after this many frames have passed one, the pair drains first.
  static constexpr uint8_t kMaxPassing = 16;

  template <class Chip>
  CANSEAL_INLINE uint8_t placeInPair(Chip& chip, const CanId& id) {
    if ((taken_ & kPair) == 0) {
      return 0;
    }
    const uint8_t vacant = (taken_ & kFirst) / kFirst;
    const bool ahead = this->isOutranked(chip, vacant ^ 1, id);
    if ((taken_ & kThird) != 0 && !ahead) {
      if (mayPass_ == 0) {
        return kNone;
      }
      --mayPass_;
    }
    Ranks::rankSecond(chip, vacant ^ static_cast<uint8_t>(ahead));
    return vacant;
  }

  template <class Chip>
  CANSEAL_INLINE uint8_t placeApart(Chip& chip, const CanId& id, bool yields) {
    if ((taken_ & kThird) != 0 ||
        !(yields || (this->isOutranked(chip, 0, id) && this->isOutranked(chip, 1, id)))) {
      return kNone;
    }
    mayPass_ = kMaxPassing;
    Ranks::rankThird(chip, yields);
    return 2;
  }
};

}  // namespace canseal
