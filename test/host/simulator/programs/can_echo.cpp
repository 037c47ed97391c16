// Answers each frame with the same one, whose identifier differs in its highest bit. It sleeps
// in between, which makes it cheap to simulate. With an 8 MHz crystal the bus has 250 kbit/s.
#include <avr/interrupt.h>
#include <avr/sleep.h>
#include <util/delay_basic.h>

#include "module.h"
#include "pins.h"

namespace {

constexpr uint8_t kFrameBytes = 13;

void echo() {
  uint8_t frame[kFrameBytes];
  PORTB &= ~kD10;
  exchange(0x90);
  for (uint8_t& byte : frame) {
    byte = exchange(0);
  }
  PORTB |= kD10;
  frame[0] ^= 0x80;
  if ((frame[1] & 0x18) == 0x10) {
    frame[4] |= 0x40;  // a standard remote frame is marked elsewhere when it is sent
  }
  PORTB &= ~kD10;
  exchange(0x40);
  for (const uint8_t byte : frame) {
    exchange(byte);
  }
  PORTB |= kD10;
  instruct(0x81);
}

}  // namespace

ISR(D2_VECTOR) {
  echo();
}

int main() {
  beginSpi();
  _delay_loop_1(0);  // for the module's oscillator
  joinBus(0x01);
  instruct(0x02, 0x60, 0x60);  // buffer 0 takes every frame
  D2_OUTPUT |= kD2;
  EIMSK = kD2Interrupt;
  sei();
  while (true) {
    sleep_mode();
  }
}
