// A polled MCP2515 driver: frames keep their order both ways, and every wait has a limit.
#pragma once

#include <stdint.h>

#include "../../base/frame.h"
#include "../../base/inlining.h"
#include "../../base/status.h"
#include "bit_clock.h"
#include "bit_timing.h"
#include "bus_health.h"
#include "loopback_meter.h"
#include "mcp2515_chip.h"
#include "mcp2515_modes.h"
#include "mcp2515_receiver.h"
#include "mcp2515_transmitter.h"

namespace canseal {
namespace mcp2515 {

// Spi is described at Chip, Clock at BitClock. Not for use in an interrupt handler. By default INT
// is low exactly while a frame waits: the driver polls, but a sketch may sleep on it.
template <class Spi, class Clock, uint8_t kInterrupts = kRxInterrupts, class WaitingIds = IdsInChip>
class Driver {
 public:
  // Touches no hardware.
  constexpr Driver(const Spi& spi, const Clock& clock, Crystal crystal)
      : chip_(spi), clock_(clock), transmitter_(), receiver_(), crystal_(crystal) {}
  Driver(const Driver&) = delete;
  Driver& operator=(const Driver&) = delete;

  // Resets the chip, measures its bit rate in loopback and only then joins the bus. It may be
  // called again at any time; filters and counts are kept. An impossible rate changes nothing.
  CANSEAL_MUST_CHECK CANSEAL_INLINE Status begin(uint32_t bitsPerSecond,
                                                 BusMode mode = BusMode::Normal) {
    const Status status = prepare(bitsPerSecond, mode);
    return status == Status::Ok ? joinBus(mode) : status;
  }

  // For a sketch that tries each crystal in turn. It takes effect at the next begin().
  void setCrystal(Crystal crystal) { crystal_ = crystal; }

  // What begin() measured, also after WrongCrystal. 0 if it did not get that far.
  uint32_t measuredBitRate() const { return bitRateOf(probeMicros_, clock_.bitMicros()); }

  // Receives only these identifiers; a count of 0 receives everything. The list is not copied and
  // must stay in place. Best called before begin(): afterwards the chip leaves the bus for a
  // moment, and the call answers Busy while a frame is queued.
  CANSEAL_MUST_CHECK Status receiveOnly(const CanId* ids, uint8_t count) {
    if (!allValid(ids, count)) {
      return Status::BadId;
    }
    if (pollSend() == Status::Queued) {
      return Status::Busy;
    }
    receiver_.want(ids, count);
    return applyFilters();
  }

  // Like receiveOnly(), for two patterns and in hardware alone: some other frames may pass too.
  CANSEAL_MUST_CHECK Status receiveMatching(const IdPattern& first, const IdPattern& second) {
    awaitSend();
    receiver_.want(first, second);
    return applyFilters();
  }

  // Hands the frame to the chip and returns at once: Queued, or Busy while any frame still is.
  CANSEAL_MUST_CHECK Status startSend(const Frame& frame) {
    pollSend();
    return startIfFree(frame);
  }

  // Like startSend(), beside up to two other frames: see Transmitter. A mailbox is free again
  // after the pollSend() that made its fate known.
  CANSEAL_MUST_CHECK Status post(const Frame& frame, bool yields, uint8_t& mailbox) {
    const Status refusal = screen(frame);
    return refusal == Status::Ok ? transmitter_.post(chip_, clock_, frame, yields, mailbox)
                                 : refusal;
  }

  // Of the last frame that post() put there; NoFrame if there was none.
  Status fateOf(uint8_t mailbox) const { return transmitter_.fateOf(mailbox); }

  // Queued while any frame is, and then the last one's fate: Ok once acknowledged, or why it was
  // given up after the timeout (NotAcknowledged, BusBusy, BusOff, NoController). Never waits. A
  // node may have taken a frame that failed here, so its counter stays spent.
  CANSEAL_INLINE Status pollSend() {
    if (!transmitter_.allFree()) {
      followAndFree();
    }
    return transmitter_.result();
  }

  // Waits until pollSend() has a result: for one frame, at most the timeout and a frame time.
  Status awaitSend() {
    Status status = Status::Queued;
    while (status == Status::Queued) {
      status = pollSend();
    }
    return status;
  }

  // Waits for a frame that is still queued, then sends this one and waits for its result.
  CANSEAL_MUST_CHECK Status send(const Frame& frame) {
    awaitSend();
    const Status status = startSend(frame);
    return status == Status::Queued ? awaitSend() : status;
  }

  // Withdraws the queued frames, waiting at most one frame time. Aborted, or Ok if it was too late.
  Status abortSend() {
    transmitter_.abort(chip_, clock_);
    return awaitSend();
  }

  void setSendTimeout(uint16_t bitTimes) { transmitter_.setTimeout(bitTimes); }

  // The oldest waiting frame: Ok, or NoFrame if there is none that is wanted. Never waits.
  // Remote and empty frames are frames too; one with a DLC above 8 is taken out of the chip and
  // answered with WrongLength. Now and then it also checks that the chip has not lost power, and
  // sets it up again if it has.
  CANSEAL_MUST_CHECK Status receive(Frame& frame) {
    if (!running()) {
      return Status::NotStarted;
    }
    // An unwanted frame in one buffer must not hide a wanted one in the other.
    for (uint8_t buffers = 2; buffers != 0; --buffers) {
      const uint8_t flags = chip_.status();
      if ((flags & kRxInterrupts) == 0) {
        break;
      }
      if (flags == kLooseWire) {
        return Status::NoController;
      }
      if (receiver_.take(chip_, flags, frame)) {
        return receiver_.tidy(frame);
      }
    }
    return checkIsDue() ? rejoinIfReset() : Status::NoFrame;
  }

  // For a caller that receives seldom: the next receive() that finds no frame checks the chip.
  void checkChipSoon() { idlePolls_ = kPollsPerCheck - 1; }

  // As health().counts.overflows, without asking the chip.
  uint16_t overflows() const { return receiver_.counts().overflows; }

  uint8_t chipSelect() const { return chip_.port().chipSelect(); }

  // The chip's error state and timing registers, and the driver's counts.
  BusHealth health() {
    BusHealth health = {};
    if (clock_.hasBitRate()) {  // the SPI port has been started
      health.errorFlags = receiver_.checkErrorFlags(chip_);
      health.transmitErrors = chip_.read(kTec);
      health.receiveErrors = chip_.read(kRec);
      health.timing = BitTiming{chip_.read(kCnf1), chip_.read(kCnf2), chip_.read(kCnf3)};
    }
    health.state = errorState(health.errorFlags);
    health.counts = receiver_.counts();
    return health;
  }

 protected:
  // All of begin() but joining the bus. It leaves the chip in loopback, with no interrupt enabled.
  CANSEAL_INLINE Status prepare(uint32_t bitsPerSecond, BusMode mode) {
    if (mode == BusMode::ListenOnly) {
      receiver_.filterInSoftware();
    }
    // With a constant rate, the compiler does the divisions.
    const Divider divider = findDivider(crystal_, bitsPerSecond);
    if (divider.quanta == 0) {
      return Status::BitRateImpossible;
    }
    if (!chip_.begin()) {
      return Status::BadPin;
    }
    divider_ = divider;
    clock_.setBitRate(bitsPerSecond);
    return resetAndMeasure(static_cast<uint16_t>(kProbeMicrosAtOneBitPerSecond / bitsPerSecond));
  }

  CANSEAL_INLINE Status startIfFree(const Frame& frame) {
    const Status refusal = screen(frame);
    if (refusal != Status::Ok) {
      return refusal;
    }
    if (!transmitter_.allFree()) {
      return Status::Busy;
    }
    transmitter_.start(chip_, clock_, frame, 0);
    return Status::Queued;
  }

  CANSEAL_INLINE void followFrames() {
    transmitter_.poll(chip_, clock_, mode_, receiver_.counts());
  }

  bool checkIsDue() { return ++idlePolls_ % kPollsPerCheck == 0; }

  // A chip that has been without power wakes in configuration mode, deaf but with no other sign.
  CANSEAL_OUTLINE Status rejoinIfReset() {
    if ((chip_.read(kCanstat) & kModeBits) != kConfigurationMode) {
      return Status::NoFrame;
    }
    ++receiver_.counts().restarts;
    const BusMode mode = mode_;
    const bool joined = reset() && joinBus(mode) == Status::Ok;
    mode_ = mode;  // so that a failure is tried again
    return joined ? Status::NoFrame : Status::NoController;
  }

  CANSEAL_OUTLINE Status joinBus(BusMode mode) {
    mode_ = kStopped;
    if (enterMode(chip_, clock_, kConfigurationMode)) {
      receiver_.configure(chip_);
      transmitter_.configure(chip_);
      chip_.write(kCaninte, kInterrupts);
      if (enterMode(chip_, clock_, static_cast<uint8_t>(mode))) {
        mode_ = mode;
        return Status::Ok;
      }
    }
    return Status::NoController;
  }

  bool running() const { return mode_ != kStopped; }
  Status applyFilters() { return running() ? joinBus(mode_) : Status::Ok; }

  Chip<Spi> chip_;
  BitClock<Clock> clock_;
  Transmitter<Spi, Clock, WaitingIds> transmitter_;
  Receiver<Spi> receiver_;

 private:
  static constexpr uint8_t kPollsPerCheck = 32;
  static constexpr BusMode kStopped = static_cast<BusMode>(kConfigurationMode);

  Status resetAndMeasure(uint16_t expectedMicros) {
    mode_ = kStopped;
    probeMicros_ = 0;
    return reset() ? checkBitRate(chip_, clock_, expectedMicros, probeMicros_)
                   : Status::NoController;
  }

  CANSEAL_OUTLINE void followAndFree() {
    followFrames();
    transmitter_.freeMailboxes();
  }

  CANSEAL_OUTLINE bool reset() {
    transmitter_.forget(receiver_.counts());
    receiver_.forget();
    return resetChip(chip_, clock_, divider_);
  }

  CANSEAL_INLINE Status screen(const Frame& frame) const {
    if (!running()) {
      return Status::NotStarted;
    }
    if (mode_ == BusMode::ListenOnly) {
      return Status::ListenOnly;
    }
    if (!frame.id.valid()) {
      return Status::BadId;
    }
    return frame.dlc > kMaxFrameBytes ? Status::WrongLength : Status::Ok;
  }

  Crystal crystal_;
  BusMode mode_ = kStopped;
  Divider divider_ = {};
  uint8_t idlePolls_ = 0;
  uint16_t probeMicros_ = 0;
};

}  // namespace mcp2515
}  // namespace canseal
