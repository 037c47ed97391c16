// Handling of bytes that an attacker must not learn.
#pragma once

#include <stddef.h>
#include <stdint.h>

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

// Wipes the expected tag, which is all that a forger lacks.
inline bool tagMatches(uint8_t* expected, const uint8_t* received, uint8_t bytes) {
  const bool matches = equalInConstantTime(expected, received, bytes);
  wipe(expected, bytes);
  return matches;
}

}  // namespace canseal
