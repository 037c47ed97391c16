// Joins a bus of 500 kbit/s and 2 Mbit/s through an MCP2518FD on D10 and D2. It reports the DLC of
// each frame that it receives, and sends an FD frame back.
#include <avr/interrupt.h>

#include "console.h"
#include "module.h"
#include "pins.h"

ISR(D2_VECTOR) {
  const uint8_t dlc = instruct(0x34, 0x18, 0) & 0x0F;
  instruct(0x20, 0x69, 0x01);
  instruct(0x24, 0x00, 0x23, 0x01, 0, 0, 0xC9, 0, 0, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12);
  instruct(0x20, 0x5D, 0x03);
  report("dlc", dlc);
}

int main() {
  beginConsole();
  beginSpi();
  instruct(0x20, 0x5C, 0x80, 0, 0x60, 0x20);  // FIFO 1 sends one frame of 12 bytes
  instruct(0x20, 0x68, 0x01, 0, 0, 0xE0);     // FIFO 2 receives one of 64
  instruct(0x21, 0xD0, 0x82);
  instruct(0x20, 0x1E, 0x02);
  instruct(0x20, 0x02, 0, 0);
  EIMSK = kD2Interrupt;
  sei();
  while (true) {
    get();
  }
}
