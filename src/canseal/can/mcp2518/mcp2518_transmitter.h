// Follows frames from three transmit FIFOs to their acknowledgement, or to their withdrawal.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "../../base/fd_frame.h"
#include "../../base/inlining.h"
#include "../../base/status.h"
#include "../mailbox_set.h"
#include "mcp2518_chip.h"
#include "mcp2518_objects.h"

namespace canseal {
namespace mcp2518 {

static_assert(kMailboxRam + kMaxMailboxes * kObjectBytes == kRam + kRamBytes,
              "the receive FIFO has all the RAM that is left");

// No two FIFOs ever have the same priority.
struct FifoRanks : IdsInRam {
  static constexpr uint8_t kYieldingPriority = 0;
  static constexpr uint8_t kFirstPriority = 2;
  static constexpr uint8_t kExpressPriority = 4;

  template <class Spi>
  static CANSEAL_INLINE void rank(Chip<Spi>& chip, uint8_t mailbox, uint8_t priority) {
    chip.write(mailboxFifo(mailbox) + kFifoPriority, priority);
  }

  template <class Spi>
  static CANSEAL_INLINE void rankSecond(Chip<Spi>& chip, uint8_t behind) {
    rank(chip, 1, kFirstPriority + 1 - 2 * behind);
  }

  template <class Spi>
  static CANSEAL_INLINE void rankThird(Chip<Spi>& chip, bool yields) {
    rank(chip, 2, yields ? kYieldingPriority : kExpressPriority);
  }
};

// Only an entry in the event FIFO proves that a frame was sent. An empty mailbox does not, since
// bus-off and a loss of power empty it too.
template <class Spi, class Clock>
class Transmitter : public MailboxSet<Clock, FifoRanks> {
  using Set = MailboxSet<Clock, FifoRanks>;
  using Set::kFirst;
  using Set::pending_;
  using Set::verdict_;
  using Set::watched_;

 public:
  // The chip is in configuration mode.
  static void configure(Chip<Spi>& chip) {
    chip.writeWord(kEventFifo, fifoDepth(kEventDepth) | kFlagNotEmpty);
    for (uint8_t mailbox = 0; mailbox != kMaxMailboxes; ++mailbox) {
      chip.writeWord(mailboxFifo(mailbox), kHolds64Bytes | fifoDepth(1) | kTransmits);
    }
    FifoRanks::rank(chip, 0, FifoRanks::kFirstPriority);
  }

  CANSEAL_INLINE Status post(Chip<Spi>& chip, BitClock<Clock>& clock, const FdFrame& frame,
                             bool yields, uint8_t& mailbox) {
    const uint8_t chosen = this->place(chip, frame.id, yields);
    if (chosen == Set::kNone) {
      return Status::Busy;
    }
    mailbox = chosen;
    this->fates_[chosen] = Status::Queued;
    start(chip, clock, frame, chosen);
    return Status::Queued;
  }

  // Unless it comes through post(), the frame leaves the mailbox's fate as it is.
  CANSEAL_OUTLINE void start(Chip<Spi>& chip, BitClock<Clock>& clock, const FdFrame& frame,
                             uint8_t mailbox) {
    const uint8_t bit = kFirst << mailbox;
    chip.writeObject(kMailboxRam + mailbox * kObjectBytes,
                     encodeId(frame.id.value, frame.id.extended), flagsOf(frame), bit, frame.data,
                     frame.remote ? 0 : frame.length);
    chip.write(mailboxFifo(mailbox) + kFifoAction, kAdvance | kRequestToSend);
    this->noteStart(clock, frame.id, mailbox, bit);
  }

  // Takes the oldest event out of a chip that has one, and adds its mailbox to `sent`.
  CANSEAL_INLINE void takeEvent(Chip<Spi>& chip, uint8_t& sent) const {
    uint8_t whose = pending_ & ~sent;
    if ((whose & (whose - 1)) != 0) {  // or there is no need to ask
      const int16_t offset = chip.readBits(kEventFifo + kFifoUserAddress, kAllBits);
      ObjectHeader event;
      if (offset < 0 ||
          !chip.read(kRam + offset + offsetof(ObjectHeader, flags), &event.flags, kWordBytes)) {
        return;
      }
      whose &= event.sequence;
    }
    sent |= whose;
    chip.write(kEventFifo + kFifoAction, kAdvance);
  }

  CANSEAL_INLINE void noteSent(uint8_t mailboxes) { this->finish(mailboxes, Status::Ok); }

  // Whether the time is up for the watched frames, or for their withdrawal.
  CANSEAL_INLINE bool isLate(const BitClock<Clock>& clock) const {
    return clock.expired(this->withdrawing() ? kLongestFrameBits : this->timeoutBits_);
  }

  bool watchesAny() const { return watched_ != 0; }
  using Set::watch;
  using Set::withdrawing;

  // A frame that is already on the wire goes on, so the result is known one frame time later.
  void withdraw(Chip<Spi>& chip, BitClock<Clock>& clock, Status reason) {
    verdict_ = reason;
    actOnWatched(chip, 0);
    clock.restart();
  }

  // Empties the mailboxes of the withdrawn frames, whose status may tell more than BusBusy. Only
  // the frame in front has been tried, and speaks for the others.
  void discard(Chip<Spi>& chip, BusCounts& counts) {
    const uint8_t seen = actOnWatched(chip, kResetFifo);
    if (verdict_ == Status::BusBusy && (seen & (kTransmitFifoEmpty | kTransmitError)) != 0) {
      verdict_ = (seen & kTransmitFifoEmpty) != 0 ? Status::BusOff : Status::NotAcknowledged;
    }
    this->giveUp(watched_, verdict_, counts);
  }

  void abort(Chip<Spi>& chip, BitClock<Clock>& clock) {
    if (this->mayAbort()) {
      watched_ = pending_;
      withdraw(chip, clock, Status::Aborted);
    }
  }

  // For when the chip is about to be reset.
  void forget(Status fate, BusCounts& counts) { this->giveUp(pending_, fate, counts); }

 private:
  // 64 bytes at the nominal rate, with stuff bits and an error frame.
  static constexpr uint16_t kLongestFrameBits = 800;

  // Returns the status bits that any of their FIFOs had before.
  CANSEAL_OUTLINE uint8_t actOnWatched(Chip<Spi>& chip, uint8_t action) const {
    uint8_t seen = 0;
    uint8_t fifo = mailboxFifo(0);
    for (uint8_t left = watched_ / kFirst; left != 0; left >>= 1, fifo += kFifoSpacing) {
      if ((left & 1) != 0) {
        const int16_t status = chip.readBits(fifo + kFifoStatus, kAllBits);
        seen |= status < 0 ? 0 : status;
        chip.write(fifo + kFifoAction, action);
      }
    }
    return seen;
  }
};

}  // namespace mcp2518
}  // namespace canseal
