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
      : rest_(~(static_cast<uint16_t>(first) << 8 | second)), sum_(first ^ second) {}

  CANSEAL_INLINE void add(uint8_t byte) {
    sum_ ^= byte;
#ifdef __AVR__
    // The compiler takes twice as long. The top two bits of the product come out as carries.
    uint8_t over;
    __asm__(
        "clr %[over]\n mov __tmp_reg__, %B[rest]\n lsl __tmp_reg__\n rol %[over]\n"
        "eor __tmp_reg__, %B[rest]\n lsl __tmp_reg__\n rol %[over]\n eor __tmp_reg__, %[byte]\n"
        "mov %B[rest], %A[rest]\n eor %B[rest], %[over]\n mov %A[rest], __tmp_reg__\n"
        : [rest] "+r"(rest_), [over] "=&r"(over)
        : [byte] "r"(byte));
#else
    const unsigned high = rest_ >> 8;
    rest_ = static_cast<uint16_t>((rest_ << 8 | byte) ^ high << 2 ^ high << 1);
#endif
  }

  CANSEAL_INLINE bool intact() const {
    uint8_t parity = sum_ ^ sum_ >> 4;
    parity ^= parity >> 2;
    parity ^= parity >> 1;
    return (parity & 1) == 0 && (rest_ == 0 || rest_ == kSecondFactor);
  }

 private:
  static constexpr uint16_t kSecondFactor = 0x8003;

  uint16_t rest_;
  uint8_t sum_;
};

}  // namespace mcp2518
}  // namespace canseal
