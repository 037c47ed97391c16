#include "avr/spi.h"

#include <array>
#include <utility>

namespace canseal::sim {
namespace {

// SPCR
constexpr uint8_t kCpha = 0x04;
constexpr uint8_t kCpol = 0x08;
constexpr uint8_t kDord = 0x20;
// SPSR
constexpr uint8_t kSpi2x = 0x01;
constexpr uint8_t kWcol = 0x40;
constexpr uint8_t kSpif = 0x80;

}  // namespace

Spi::Spi(Registers& registers, Interrupts& interrupts, Exchange exchange)
    : registers_(registers),
      interrupts_(interrupts),
      exchange_(std::move(exchange)),
      io_(*peripherals<avr_spi_t>(registers.avr(), "spi").front()),
      byteEnd_(registers.avr(), [this] { finish(); }) {
  interrupts.requestByFlag(io_.spi);
  registers.onWrite(io_.r_spdr, [this](uint8_t value) { start(value); });
  registers.onRead(io_.r_spdr, [this] {
    accessData();
    return received_;
  });
  registers.onWrite(io_.r_spsr, [this](uint8_t value) {
    registers_[io_.r_spsr] = (registers_[io_.r_spsr] & ~kSpi2x) | (value & kSpi2x);
  });
  registers.onRead(io_.r_spsr, [this] {
    flagsSeen_ = registers_[io_.r_spsr] & (kSpif | kWcol);
    return registers_[io_.r_spsr];
  });
}

bool Spi::samplesOnRisingEdge() const {
  const uint8_t mode = registers_[io_.r_spcr] & (kCpol | kCpha);
  return mode == 0 || mode == (kCpol | kCpha);
}

void Spi::reset() {
  busy_ = false;
  flagsSeen_ = 0;
}

// A flag clears when SPDR is touched after SPSR has shown it.
void Spi::accessData() {
  registers_[io_.r_spsr] &= ~std::exchange(flagsSeen_, 0);
}

void Spi::start(uint8_t value) {
  accessData();
  if (busy_) {
    registers_[io_.r_spsr] |= kWcol;
  } else if (registers_.get(io_.spe) != 0 && registers_.get(io_.mstr) != 0) {
    constexpr std::array<uint32_t, 4> kDividers{4, 16, 64, 128};
    divider_ = kDividers[registers_[io_.r_spcr] & 3] >> (registers_[io_.r_spsr] & kSpi2x);
    busy_ = true;
    sending_ = value;
    byteEnd_.ringIn(Cycle{8} * divider_ + 1);
  }
}

void Spi::finish() {
  busy_ = false;
  received_ = inWireOrder(exchange_(inWireOrder(sending_)));
  registers_[io_.r_spsr] |= kSpif;
  if (registers_.get(io_.spi.enable) != 0) {
    interrupts_.recheck();
  }
}

uint8_t Spi::inWireOrder(uint8_t value) const {
  if ((registers_[io_.r_spcr] & kDord) == 0) {
    return value;
  }
  uint8_t reversed = 0;
  for (int bit = 0; bit < 8; ++bit) {
    reversed = reversed << 1 | (value >> bit & 1);
  }
  return reversed;
}

}  // namespace canseal::sim
