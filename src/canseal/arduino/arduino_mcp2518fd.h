// The MCP2518FD driver on Arduino's SPI bus and clock.
#pragma once

#include <Arduino.h>
#include <SPI.h>

#include "../can/mcp2518/mcp2518_driver.h"
#include "arduino_clock.h"
#include "spi_port.h"

namespace canseal {

// As SpiTransaction, and slow while the chip's clock may be.
template <uint32_t kClockHz>
class TwoSpeedTransaction : public SpiTransaction<kClockHz> {
 public:
  void setSlow(bool slow) { slow_ = slow; }

  CANSEAL_INLINE void claimBus() const {
    slow_ ? SpiTransaction<kSlowHz>::claimBus() : SpiTransaction<kClockHz>::claimBus();
  }

 private:
  // Some cores round a rate up, so this keeps well below mcp2518::kMaxSlowSpiHz.
  static constexpr uint32_t kSlowHz = kClockHz < 1000000 ? kClockHz : 1000000;

  bool slow_ = false;
};

// Long wires may need less than the default.
template <uint32_t kClockHz = 8000000>
class FdSpiPort : public SpiPort<kClockHz, TwoSpeedTransaction<kClockHz>> {
  static_assert(kClockHz <= mcp2518::kMaxSpiHz, "SPI above 8.5 MHz can corrupt the chip's RAM.");

 public:
  constexpr explicit FdSpiPort(uint8_t csPin)
      : SpiPort<kClockHz, TwoSpeedTransaction<kClockHz>>(csPin) {}

  using TwoSpeedTransaction<kClockHz>::setSlow;
};

class Mcp2518fd : public mcp2518::Driver<FdSpiPort<>, ArduinoClock> {
 public:
  // The crystal has no default: modules are sold with each.
  constexpr Mcp2518fd(uint8_t csPin, FdCrystal crystal)
      : Driver(FdSpiPort<>(csPin), ArduinoClock(), crystal) {}
};

using Mcp2517fd = Mcp2518fd;

}  // namespace canseal
