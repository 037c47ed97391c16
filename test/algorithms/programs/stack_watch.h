// Compares what two calls have left on the stack.
#pragma once

#include <avr/io.h>
#include <stdint.h>

template <uint16_t kBytes>
class StackWatch {
 public:
  // Returns how many bytes under `step` differ from the last call's.
  __attribute__((noinline)) uint16_t changedBy(void (*step)()) {
    volatile uint8_t* const stack = reinterpret_cast<uint8_t*>(SP + 1 - kBytes);
    for (uint16_t i = 0; i != kBytes; ++i) {
      stack[i] = 0;
    }
    step();
    uint16_t count = 0;
    for (uint16_t i = 0; i != kBytes; ++i) {
      count += stack[i] != earlier_[i] ? 1 : 0;
      earlier_[i] = stack[i];
      if (stack[i] != 0 && kBytes - i > depth_) {
        depth_ = kBytes - i;
      }
    }
    return count;
  }

  // The watched bytes that no step has reached.
  uint16_t unreached() const { return kBytes - depth_; }

 private:
  uint8_t earlier_[kBytes];
  uint16_t depth_;
};
