// Measures how deep a call's stack goes, by painting the free memory first.
#pragma once

#include <Arduino.h>

extern "C" uint8_t freeMemoryStart __asm__("__heap_start");

namespace bench {

// Includes the return address. Interrupts are off, so that no handler's frame counts.
__attribute__((noinline)) inline size_t stackUnder(uint8_t paint, void (*call)()) {
  cli();
  volatile uint8_t* const top = reinterpret_cast<uint8_t*>(SP) + 1;
  volatile uint8_t* byte = &freeMemoryStart;
  for (; byte != top; ++byte) {
    *byte = paint;
  }
  call();
  for (byte = &freeMemoryStart; *byte == paint && byte != top; ++byte) {
  }
  sei();
  return top - byte;
}

inline size_t larger(size_t left, size_t right) {
  return left > right ? left : right;
}

inline void nothing() {}

// Two paints, because the deepest byte may happen to equal one of them.
template <class BeforeEach>
size_t peakStack(BeforeEach beforeEach, void (*call)()) {
  beforeEach();
  const size_t first = stackUnder(0xA5, call);
  beforeEach();
  const size_t second = stackUnder(0x3C, call);
  return larger(first, second);
}

}  // namespace bench
