#include "avr/fuses.h"

#include <algorithm>
#include <utility>

namespace canseal::sim {
namespace {

constexpr avr_io_addr_t kSpmcsr = 0x57;
constexpr uint8_t kCommandBits = 0x3F;
constexpr uint8_t kReadFuses = 0x09;  // BLBSET and SPMEN
constexpr Cycle kReadCycles = 4;      // the write's own, and three in which the LPM may begin

}  // namespace

Fuses::Fuses(const Chip& chip, Registers& registers)
    : registers_(registers), hidden_(chip.fuses), readEnd_(registers.avr(), [this] { endRead(); }) {
  registers_.afterWrite(kSpmcsr, [this] {
    if ((registers_[kSpmcsr] & kCommandBits) == kReadFuses) {
      beginRead();
    }
  });
}

void Fuses::beginRead() {
  if (!std::exchange(reading_, true)) {
    changePlaces();
  }
  readEnd_.ringIn(kReadCycles);
}

void Fuses::endRead() {
  if (std::exchange(reading_, false)) {
    changePlaces();
    registers_[kSpmcsr] &= ~kReadFuses;
  }
}

void Fuses::changePlaces() {
  std::swap_ranges(hidden_.begin(), hidden_.end(), registers_.avr().flash);
}

}  // namespace canseal::sim
