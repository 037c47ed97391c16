// The fuses as a program reads them, with the values of a new board. simavr reads the flash
// instead.
#pragma once

#include <array>

#include "avr/alarm.h"
#include "avr/chip.h"
#include "avr/registers.h"

namespace canseal::sim {

// simavr's LPM has no hook, so for the few cycles of a read the fuses change places with the first
// bytes of the flash.
class Fuses {
 public:
  Fuses(const Chip& chip, Registers& registers);

  void endRead();

 private:
  void beginRead();
  void changePlaces();

  Registers& registers_;
  std::array<uint8_t, 4> hidden_;
  Alarm readEnd_;
  bool reading_ = false;
};

}  // namespace canseal::sim
