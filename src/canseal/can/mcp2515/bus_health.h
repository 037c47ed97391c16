// What a controller knows about its bus.
#pragma once

#include <stdint.h>

#include "../bus_state.h"
#include "bit_timing.h"
#include "mcp2515_registers.h"

namespace canseal {

struct BusHealth {
  ErrorState state;
  uint8_t transmitErrors;  // TEC
  uint8_t receiveErrors;   // REC
  uint8_t errorFlags;      // EFLG
  mcp2515::BitTiming timing;
  BusCounts counts;
};

namespace mcp2515 {

inline ErrorState errorState(uint8_t errorFlags) {
  if ((errorFlags & kBusOff) != 0) {
    return ErrorState::BusOff;
  }
  if ((errorFlags & kErrorPassive) != 0) {
    return ErrorState::Passive;
  }
  return (errorFlags & kErrorWarning) != 0 ? ErrorState::Warning : ErrorState::Active;
}

}  // namespace mcp2515
}  // namespace canseal
