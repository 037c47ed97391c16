// The store's ports on a PC.
#pragma once

#include <stdint.h>

#include <chrono>

namespace bridge {

struct MemoryEeprom {
  uint16_t size() const { return length; }
  bool ready() { return true; }
  uint8_t read(uint16_t address) { return bytes[address]; }
  void startWrite(uint16_t address, uint8_t value) { bytes[address] = value; }

  uint8_t* bytes;
  uint16_t length;
};

struct SteadyClock {
  uint32_t millis() const {
    const auto now = std::chrono::steady_clock::now().time_since_epoch();
    return static_cast<uint32_t>(now / std::chrono::milliseconds(1));
  }
};

}  // namespace bridge
