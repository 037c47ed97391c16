// A CAN controller as a board sees it. Every call acts at the bus's present time.
#pragma once

#include <cstdint>

#include "can/controller.h"

namespace canseal::sim {

class SpiController : public Controller {
 public:
  // What a master reads while nothing drives MISO.
  static constexpr uint8_t kUndriven = 0xFF;

  using Controller::Controller;

  virtual void select() = 0;
  // To be called as the byte ends.
  virtual uint8_t transfer(uint8_t mosi) = 0;
  virtual void deselect() = 0;
  // The rate of SCK for the bytes that follow.
  virtual void setSpiClock(uint32_t /*hertz*/) {}

  // True while the INT pin is low.
  virtual bool interruptAsserted() const = 0;
};

}  // namespace canseal::sim
