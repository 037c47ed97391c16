// The SPI master. simavr's takes 100 µs a byte whatever the divider.
#pragma once

#include <functional>

#include "avr/alarm.h"
#include "avr/interrupts.h"
#include "avr/registers.h"

namespace canseal::sim {

class Spi {
 public:
  // Called as a byte ends, with the bytes as they are on the wires, first bit highest.
  using Exchange = std::function<uint8_t(uint8_t)>;

  Spi(Registers& registers, Interrupts& interrupts, Exchange exchange);

  // True in modes 0 and 3.
  bool samplesOnRisingEdge() const;
  // CPU cycles for each bit of the last byte.
  uint32_t divider() const { return divider_; }
  void reset();

 private:
  void accessData();
  void start(uint8_t value);
  void finish();
  uint8_t inWireOrder(uint8_t value) const;

  Registers& registers_;
  Interrupts& interrupts_;
  Exchange exchange_;
  avr_spi_t& io_;
  Alarm byteEnd_;
  uint32_t divider_ = 4;
  bool busy_ = false;
  uint8_t flagsSeen_ = 0;
  uint8_t sending_ = 0;
  uint8_t received_ = 0;
};

}  // namespace canseal::sim
