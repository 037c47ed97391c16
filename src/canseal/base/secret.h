// Handling of bytes that an attacker must not learn.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "copy.h"
#include "inlining.h"

namespace canseal {

// Zeroes memory through a volatile pointer, so that the compiler cannot drop the stores.
inline void wipe(void* memory, size_t size) {
  volatile uint8_t* byte = static_cast<volatile uint8_t*>(memory);
  for (; size != 0; --size) {
    *byte++ = 0;
  }
}

// The compiler cannot see through this, and so cannot leave a comparison early.
CANSEAL_INLINE uint8_t opaque(uint8_t value) {
  __asm__ volatile("" : "+r"(value));
  return value;
}

// Takes the same time wherever the first difference lies.
inline bool equalInConstantTime(const uint8_t* left, const uint8_t* right, uint8_t size) {
  uint8_t difference = 0;
  for (; size != 0; --size) {
    difference = opaque(difference | (*left++ ^ *right++));
  }
  return difference == 0;
}

// The same two without a loop, for a few bytes on the timed path of a frame.
template <size_t kBytes>
CANSEAL_INLINE void wipeQuickly(void* memory) {
#ifdef __AVR__
  if (kBytes <= 16) {
    __asm__ volatile(".rept %1\n st Z+, __zero_reg__\n .endr" CANSEAL_ASM_ROOM
                     : "+z"(memory)
                     : "n"(kBytes)
                     : "memory");
    return;
  }
#endif
  wipe(memory, kBytes);
}

template <uint8_t kBytes>
CANSEAL_INLINE bool equalQuickly(const uint8_t* left, const uint8_t* right) {
#ifdef __AVR__
  static_assert(kBytes <= 7, "more would need more CANSEAL_ASM_ROOM");
  uint8_t difference = 0;
  uint8_t byte;
  __asm__ volatile(
      ".rept %[size]\n ld %[byte], X+\n ld __tmp_reg__, Z+\n"
      "eor %[byte], __tmp_reg__\n or %[difference], %[byte]\n .endr\n"
      "clr %[byte]\n" CANSEAL_ASM_ROOM
      : "+x"(left), "+z"(right), [difference] "+r"(difference), [byte] "=&r"(byte)
      : [size] "n"(kBytes)
      : "memory");
  return difference == 0;
#else
  return equalInConstantTime(left, right, kBytes);
#endif
}

// Wipes the expected tag, which is all that a forger lacks.
inline bool tagMatches(uint8_t* expected, const uint8_t* received, uint8_t bytes) {
  const bool matches = equalInConstantTime(expected, received, bytes);
  wipe(expected, bytes);
  return matches;
}

}  // namespace canseal
