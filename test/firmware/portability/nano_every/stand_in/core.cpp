// Enough of a core to run a sketch on ../board.cpp, where only D10 and D2 have anything on them.
#ifdef __AVR_ATmega4809__

#include <Arduino.h>
#include <SPI.h>
#include <stdlib.h>
#include <util/atomic.h>

namespace {

constexpr uint8_t kCyclesPerMicrosecond = F_CPU / 1000000;
constexpr uint8_t kChipSelectPin = 10;
constexpr uint8_t kIntPin = 2;
constexpr int kPinInterrupts = 47;

volatile uint32_t elapsedMillis = 0;
void (*volatile intHandler)() = nullptr;
bool spiDisablesInterrupts = false;

}  // namespace

Uart Serial;
SPIClass SPI;

ISR(TCB3_INT_vect) {
  TCB3.INTFLAGS = TCB_CAPT_bm;
  ++elapsedMillis;
}

unsigned long millis() {
  unsigned long now = 0;
  ATOMIC_BLOCK(ATOMIC_RESTORESTATE) {
    now = elapsedMillis;
  }
  return now;
}

unsigned long micros() {
  for (;;) {
    const uint32_t before = millis();
    const uint16_t cycles = TCB3.CNT;
    if (before == millis()) {
      return before * 1000 + cycles / kCyclesPerMicrosecond;
    }
  }
}

void delay(unsigned long milliseconds) {
  for (; milliseconds != 0; --milliseconds) {
    delayMicroseconds(1000);
  }
}

void delayMicroseconds(unsigned int microseconds) {
  for (const uint32_t start = micros(); micros() - start < microseconds;) {
  }
}

uint8_t digitalPinToPort(uint8_t pin) {
  return pin == kIntPin ? 0 : 1;
}
uint8_t digitalPinToBitMask(uint8_t pin) {
  if (pin == kIntPin) {
    return PIN0_bm;
  }
  return pin == kChipSelectPin ? PIN1_bm : 0;
}
volatile uint8_t* portOutputRegister(uint8_t port) {
  return &(&PORTA)[port].OUT;
}
volatile uint8_t* portInputRegister(uint8_t port) {
  return &(&PORTA)[port].IN;
}

void pinMode(uint8_t pin, PinMode mode) {
  PORTB.DIRSET = mode == OUTPUT ? digitalPinToBitMask(pin) : 0;
}

void digitalWrite(uint8_t pin, PinStatus level) {
  const uint8_t mask = digitalPinToBitMask(pin);
  PORTB.OUT = level == HIGH ? PORTB.OUT | mask : PORTB.OUT & ~mask;
}

void attachInterrupt(uint8_t pin, void (*handler)(), PinStatus mode) {
  if (pin == kIntPin && mode == FALLING) {
    intHandler = handler;
    PORTA.PIN0CTRL = PORT_ISC_FALLING_gc;
  }
}

ISR(PORTA_PORT_vect) {
  intHandler();
  PORTA.INTFLAGS = PIN0_bm;
}

void Uart::begin(unsigned long /*baud*/) {}
// The emulated console always has a byte: what was typed, and after that 0xFF.
int Uart::available() {
  return 1;
}
int Uart::read() {
  return USART3.RXDATAL;
}
void Uart::flush() {}
size_t Uart::println() {
  return print("\r\n");
}
size_t Uart::print(const char* text) {
  return write(reinterpret_cast<const uint8_t*>(text), strlen(text));
}

size_t Uart::write(uint8_t byte) {
  USART3.TXDATAL = byte;
  return 1;
}

size_t Uart::write(const uint8_t* bytes, size_t count) {
  for (size_t i = 0; i != count; ++i) {
    write(bytes[i]);
  }
  return count;
}

size_t Uart::print(const __FlashStringHelper* text) {
  const char* const bytes = reinterpret_cast<const char*>(text);
  size_t count = 0;
  for (uint8_t byte; (byte = pgm_read_byte(bytes + count)) != 0; ++count) {
    write(byte);
  }
  return count;
}

size_t Uart::print(unsigned long number, int base) {
  char digits[33];
  return print(ultoa(number, digits, base));
}

SPISettings::SPISettings(uint32_t /*clock*/, BitOrder /*order*/, uint8_t /*mode*/) {}
void SPIClass::begin() {
  SPI0.CTRLA = SPI_MASTER_bm | SPI_ENABLE_bm;
}

// Arduino's core takes a lower number for a port bit's, which leaves the pin of that number live.
void SPIClass::usingInterrupt(int number) {
  spiDisablesInterrupts |= number >= kPinInterrupts && number != NOT_AN_INTERRUPT;
}

void SPIClass::beginTransaction(SPISettings /*settings*/) {
  if (spiDisablesInterrupts) {
    cli();
  }
}

void SPIClass::endTransaction() {
  if (spiDisablesInterrupts) {
    sei();
  }
}

uint8_t SPIClass::transfer(uint8_t byte) {
  SPI0.DATA = byte;
  while ((SPI0.INTFLAGS & SPI_IF_bm) == 0) {
  }
  return SPI0.DATA;
}

int main() {
  TCB3.CCMP = F_CPU / 1000 - 1;
  TCB3.INTCTRL = TCB_CAPT_bm;
  TCB3.CTRLA = TCB_ENABLE_bm;
  sei();
  setup();
  for (;;) {
    loop();
  }
}

#endif
