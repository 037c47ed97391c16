// A stream's 48-bit frame counter, and SecOC's freshness value of up to 64 bits.
#pragma once

#include <stdint.h>
#include <string.h>

#include "../base/inlining.h"

namespace canseal {

constexpr uint8_t kCounterBytes = 6;

// Held as big-endian bytes: that is its form in the nonce, and it spares an 8-bit MCU the 64-bit
// helpers. One more byte in front catches the carry, so a counter runs out rather than wrapping.
// kPlaces counts down from the most significant byte to 0.
template <uint8_t... kPlaces>
class BasicCounter {
 public:
  static constexpr uint8_t kBytes = sizeof...(kPlaces);

  // Not explicit, so that a plain number serves. One that does not fit is exhausted.
  constexpr BasicCounter(uint64_t value = 0)
      : bytes_{static_cast<uint8_t>(value >> (8 * kBytes - 1) > 1),
               static_cast<uint8_t>(value >> 8 * kPlaces)...} {}

  // From a narrower one.
  template <uint8_t... kFewer>
  BasicCounter(const BasicCounter<kFewer...>& other) : bytes_{other.exhausted()} {
    static_assert(sizeof...(kFewer) < kBytes, "a Freshness does not fit in a Counter");
    memcpy(bytes_ + sizeof bytes_ - other.kBytes, other.bigEndian(), other.kBytes);
  }

  static BasicCounter fromBigEndian(const uint8_t* bytes) {
    BasicCounter counter;
    counter.setTop(bytes, kBytes);
    return counter;
  }

  // The `count` most significant bytes. The others stay.
  void setTop(const uint8_t* bytes, uint8_t count) { memcpy(bytes_ + 1, bytes, count); }

  uint64_t value() const {
    uint64_t result = 0;
    for (const uint8_t byte : bytes_) {
      result = result << 8 | byte;
    }
    return result;
  }

  bool exhausted() const { return bytes_[0] != 0; }
  uint8_t wireByte() const { return bytes_[kBytes]; }  // the low byte, which a frame carries
  const uint8_t* bigEndian() const { return bytes_ + 1; }
  const uint8_t* low48Bits() const { return bytes_ + sizeof bytes_ - kCounterBytes; }

  CANSEAL_INLINE void add(uint8_t steps) {
    bytes_[kBytes] += steps;
    if (bytes_[kBytes] < steps) {
      add256();
    }
  }

  CANSEAL_OUTLINE void add256() {
    for (uint8_t* byte = bytes_ + kBytes - 1; byte != bytes_; --byte) {
      if (++*byte != 0) {
        return;
      }
    }
    bytes_[0] = 1;
  }

  bool operator<(const BasicCounter& other) const {
    return memcmp(bytes_, other.bytes_, sizeof bytes_) < 0;
  }

 private:
  uint8_t bytes_[1 + kBytes];
};

using Counter = BasicCounter<5, 4, 3, 2, 1, 0>;
using Freshness = BasicCounter<7, 6, 5, 4, 3, 2, 1, 0>;

}  // namespace canseal
