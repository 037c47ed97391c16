// Counts its starts in the first byte of the EEPROM, prints the count, and sleeps.
#include <avr/eeprom.h>
#include <avr/interrupt.h>
#include <avr/sleep.h>

#include "console.h"

int main() {
  beginConsole();
  const uint8_t starts = eeprom_read_byte(nullptr) + 1;
  eeprom_write_byte(nullptr, starts);
  eeprom_busy_wait();
  report("start", starts);
  sei();
  while (true) {
    sleep_mode();
  }
}
