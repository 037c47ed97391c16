#pragma once

#include <stdint.h>

constexpr uint8_t MSBFIRST = 1;
constexpr uint8_t SPI_MODE0 = 0;

struct SPISettings {
  SPISettings(uint32_t clock, uint8_t /*order*/, uint8_t /*mode*/) : hertz(clock) {}

  uint32_t hertz;
};

struct SPIClass {
  void begin() {}
  void beginTransaction(SPISettings settings);
  void endTransaction() {}
  uint8_t transfer(uint8_t byte);
};

inline SPIClass SPI;
