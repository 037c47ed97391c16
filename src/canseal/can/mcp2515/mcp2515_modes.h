// Reset and mode changes, each confirmed by the chip within a time limit.
#pragma once

#include <stdint.h>

#include "../../base/inlining.h"
#include "../bus_state.h"
#include "bit_clock.h"
#include "bit_timing.h"
#include "mcp2515_chip.h"

namespace canseal {
namespace mcp2515 {

constexpr uint8_t kResetMicros = 32;         // no SPI for 128 oscillator cycles
constexpr uint16_t kAnswerLimitBits = 5000;  // at any bit rate, ample for the oscillator to start

// Waits, from the clock's last restart, for these bits of a register.
template <class Spi, class Clock>
CANSEAL_OUTLINE bool awaitBits(Chip<Spi>& chip, const BitClock<Clock>& clock, uint8_t address,
                               uint8_t mask, uint8_t value) {
  for (;;) {
    const bool late = clock.expired(kAnswerLimitBits);
    // The clock is slow to read, and the loopback meter needs a quick answer.
    for (uint8_t looks = 64; looks != 0; --looks) {
      if ((chip.read(address) & mask) == value) {
        return true;
      }
    }
    if (late) {
      return false;
    }
  }
}

template <class Spi, class Clock>
CANSEAL_OUTLINE bool enterMode(Chip<Spi>& chip, BitClock<Clock>& clock, uint8_t mode) {
  clock.restart();
  chip.modify(kCanctrl, kModeBits, mode);  // CLKOUT may be clocking something
  return awaitBits(chip, clock, kCanstat, kModeBits, mode);
}

// Resetting the MCU does not reset the chip, which may still be retrying an old frame.
template <class Spi, class Clock>
bool resetChip(Chip<Spi>& chip, BitClock<Clock>& clock, Divider divider) {
  const uint8_t control = chip.read(kCanctrl);
  chip.instruct(kReset);
  clock.restart();
  while (static_cast<uint16_t>(clock.elapsedMicros()) < kResetMicros) {
  }
  if (!enterMode(chip, clock, kConfigurationMode)) {
    return false;
  }
  chip.modify(kCanctrl, kClockOutBits, control);
  const BitTiming timing = splitBit(divider);
  chip.write(kCnf1, timing.cnf1);
  chip.write(kCnf2, timing.cnf2);
  chip.write(kCnf3, timing.cnf3);
  return chip.read(kCnf2) == timing.cnf2;
}

}  // namespace mcp2515
}  // namespace canseal
