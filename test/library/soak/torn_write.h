// What a power cut leaves in the cell that is being written.
#pragma once

#include "dice.h"
#include "node/fake_ports.h"

namespace soak {

// Any value, and often one of those that mean something.
inline uint8_t tornValue(const canseal::test::EepromChip& eeprom, Dice& dice) {
  const auto& write = eeprom.underWay;
  const uint8_t any = dice.byte();
  return write ? dice.among({any, any, 0, 0xFF, write->value, eeprom.cells[write->address]}) : 0;
}

}  // namespace soak
