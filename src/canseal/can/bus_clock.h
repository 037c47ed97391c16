// A stopwatch whose limits are bit times, so that one limit suits every bit rate.
#pragma once

#include <stdint.h>

#include "../base/inlining.h"

namespace canseal {

// Clock has `uint32_t micros() const`, which may wrap around, and for tick() also millis(). The
// driver waits for one thing at a time, so one stopwatch serves it all.
template <class Clock>
class BitClock : private Clock {  // as a base, an empty clock takes no RAM
 public:
  constexpr explicit BitClock(const Clock& clock) : Clock(clock) {}

  void setBitRate(uint32_t bitsPerSecond) {
    bitMicros_ = static_cast<uint16_t>((999999 + bitsPerSecond) / bitsPerSecond);
  }

  uint16_t tick() const { return static_cast<uint16_t>(Clock::millis()); }

  bool hasBitRate() const { return bitMicros_ != 0; }
  uint16_t bitMicros() const { return bitMicros_; }

  CANSEAL_OUTLINE void restart() { startMicros_ = Clock::micros(); }
  CANSEAL_OUTLINE uint32_t elapsedMicros() const { return Clock::micros() - startMicros_; }

  // Ask the chip once more after this: an interrupt in between must not look like a timeout.
  CANSEAL_OUTLINE bool expired(uint16_t bitTimes) const {
    return elapsedMicros() > static_cast<uint32_t>(bitTimes) * bitMicros_;
  }

 private:
  uint16_t bitMicros_ = 0;  // rounded up
  uint32_t startMicros_ = 0;
};

}  // namespace canseal
