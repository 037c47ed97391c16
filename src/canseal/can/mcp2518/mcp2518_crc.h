// Checks the CRC-16 that ends a read, in about the time that a byte takes on SPI and with no table.
#pragma once

#include <stdint.h>

#include "../../base/inlining.h"

namespace canseal {
namespace mcp2518 {

// The polynomial 0x8005 is (x + 1)(x^15 + x + 1), so a transfer is intact exactly if both factors
// divide it, CRC included. The first does if its bits have even parity. For the second, a remainder
// is kept in 16 bits by x^16 = x^2 + x.
class CrcCheck {
 public:
  // The CRC starts from 0xFFFF, which is the same as inverting the first two bytes.
  CANSEAL_INLINE CrcCheck(uint8_t first, uint8_t second)
      : high_(~first), low_(~second), sum_(first ^ second) {}

  CANSEAL_INLINE void add(uint8_t byte) {
    sum_ ^= byte;
#ifdef __AVR__
    // The compiler takes twice as long. The top two bits of high * (x^2 + x) come out as carries.
    uint8_t over;
    __asm__(
        "clr %[over]\n mov __tmp_reg__, %[high]\n"
        "lsl %[high]\n rol %[over]\n eor %[high], __tmp_reg__\n lsl %[high]\n rol %[over]\n"
        "eor %[over], %[low]\n mov %[low], %[byte]\n eor %[low], %[high]\n mov %[high], %[over]\n"
        : [high] "+&r"(high_), [low] "+&r"(low_), [over] "=&r"(over)
        : [byte] "r"(byte));
#else
    const unsigned folded = high_ << 2 ^ high_ << 1;
    high_ = static_cast<uint8_t>(low_ ^ folded >> 8);
    low_ = static_cast<uint8_t>(byte ^ folded);
#endif
  }

  CANSEAL_INLINE bool intact() const {
    uint8_t parity = sum_ ^ sum_ >> 4;
    parity ^= parity >> 2;
    parity ^= parity >> 1;
    return (parity & 1) == 0 && ((high_ | low_) == 0 || (high_ == 0x80 && low_ == 0x03));
  }

 private:
  uint8_t high_;
  uint8_t low_;
  uint8_t sum_;
};

}  // namespace mcp2518
}  // namespace canseal
