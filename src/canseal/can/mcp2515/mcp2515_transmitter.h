// Follows frames from the three transmit buffers to their acknowledgement, or to their withdrawal.
#pragma once

#include <stdint.h>

#include "../../base/frame.h"
#include "../../base/inlining.h"
#include "../../base/status.h"
#include "../mailbox_set.h"
#include "bit_clock.h"
#include "bus_health.h"
#include "mcp2515_chip.h"
#include "mcp2515_modes.h"
#include "waiting_ids.h"

namespace canseal {
namespace mcp2515 {

using canseal::kDefaultSendTimeoutBits;

// The chip sends by each buffer's TXP bits, and then by the highest buffer number.
template <class WaitingIds>
struct BufferRanks : WaitingIds {
  static constexpr uint8_t kYieldingPriority = 0;
  static constexpr uint8_t kPairPriority = 2;
  static constexpr uint8_t kExpressPriority = 3;

  template <class Spi>
  static CANSEAL_INLINE void rankSecond(Chip<Spi>& chip, uint8_t behind) {
    chip.modify(kTxb1ctrl, kTxPriority, kPairPriority - behind);
  }

  template <class Spi>
  static CANSEAL_INLINE void rankThird(Chip<Spi>& chip, bool yields) {
    chip.write(kTxb2ctrl, yields ? kYieldingPriority : kExpressPriority);
  }
};

template <class Spi, class Clock, class WaitingIds>
class Transmitter : public MailboxSet<Clock, BufferRanks<WaitingIds>> {
  using Set = MailboxSet<Clock, BufferRanks<WaitingIds>>;
  using Set::kFirst;
  using Set::verdict_;
  using Set::watched_;
  static_assert(kFirst == kTx0Interrupt, "a set of mailboxes is also their interrupt flags");

 public:
  static void configure(Chip<Spi>& chip) {
    chip.write(kTxb0ctrl, BufferRanks<WaitingIds>::kPairPriority);
  }

  CANSEAL_INLINE Status post(Chip<Spi>& chip, BitClock<Clock>& clock, const Frame& frame,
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

  // Unless it comes through post(), the frame leaves the mailbox's fate as it is: a sketch's own
  // frames must not change what its node learns.
  CANSEAL_INLINE void start(Chip<Spi>& chip, BitClock<Clock>& clock, const Frame& frame,
                            uint8_t mailbox) {
    chip.load(frame, mailbox);
    const uint8_t request = mailbox == 0 ? 1 : 2 * mailbox;
    chip.instruct(kRequestToSend | request);  // setting TXREQ by a write can send twice (erratum 5)
    this->noteStart(clock, frame.id, mailbox, request * kFirst);
  }

  // Notes the frames that READ STATUS shows as sent.
  CANSEAL_OUTLINE void collect(Chip<Spi>& chip, uint8_t flags) {
    uint8_t sent = (flags & kSent0) != 0 ? kFirst : 0;
    if ((flags & kSent1) != 0) {
      sent |= Set::kSecond;
    }
    if ((flags & kSent2) != 0) {
      sent |= Set::kThird;
    }
    if (sent != 0 && flags != kLooseWire) {
      this->finish(sent, Status::Ok);
      chip.clearBits(kCanintf, sent);
    }
  }

  CANSEAL_INLINE void poll(Chip<Spi>& chip, BitClock<Clock>& clock, BusMode mode,
                           BusCounts& counts) {
    // The clock comes first: an interrupt in between must not look like a timeout.
    const bool late = clock.expired(this->withdrawing() ? kLongestFrameBits : this->timeoutBits_);
    collect(chip, chip.status());
    if (late && watched_ != 0) {
      if (this->withdrawing()) {
        this->giveUp(watched_, verdict_, counts);
      } else {
        const Status fault = faultOf(chip, mode);
        const bool refused = withdraw(chip, clock);
        verdict_ = fault == Status::BusBusy && refused ? Status::NotAcknowledged : fault;
      }
    }
    this->watch(clock);
  }

  void abort(Chip<Spi>& chip, BitClock<Clock>& clock) {
    if (this->mayAbort()) {
      watched_ = this->pending_;
      withdraw(chip, clock);
      verdict_ = Status::Aborted;
    }
  }

 private:
  static constexpr uint16_t kLongestFrameBits = 200;  // with stuff bits and an error frame

  // A frame that is already on the wire goes on, so the result is known one frame time later.
  // True if one met an error: only the frame in front has been tried, and speaks for the others.
  bool withdraw(Chip<Spi>& chip, BitClock<Clock>& clock) const {
    uint8_t seen = 0;
    uint8_t control = kTxb0ctrl;
    for (uint8_t left = watched_; left != 0; left >>= 1, control += kTxBufferSpacing) {
      if ((left & kFirst) != 0) {
        seen |= chip.read(control);
        chip.clearBits(control, kTxRequest);
      }
    }
    clock.restart();
    return (seen & kTxError) != 0;
  }

  static Status faultOf(Chip<Spi>& chip, BusMode mode) {
    // CNF2 is never 0 once set, while a dead MISO wire reads as Normal mode.
    if (static_cast<BusMode>(chip.read(kCanstat) & kModeBits) != mode || chip.read(kCnf2) == 0) {
      return Status::NoController;
    }
    return (chip.read(kEflg) & kBusOff) != 0 ? Status::BusOff : Status::BusBusy;
  }
};

}  // namespace mcp2515
}  // namespace canseal
