// Arduino's clock, as the drivers and the node read it.
#pragma once

#include <Arduino.h>

namespace canseal {

// micros() needs interrupts, so the driver's calls must be made with them enabled.
struct ArduinoClock {
  uint32_t micros() const { return ::micros(); }
  uint32_t millis() const { return ::millis(); }
};

}  // namespace canseal
