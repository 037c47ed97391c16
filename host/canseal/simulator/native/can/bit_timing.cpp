#include "can/bit_timing.h"

#include <algorithm>

namespace canseal::sim {

BitTiming BitTiming::ofBitrate(uint32_t bitsPerSecond, uint32_t dataBitsPerSecond) {
  BitTiming timing{clockCycles(1, bitsPerSecond)};
  if (dataBitsPerSecond != 0) {
    const Time dataBit = clockCycles(1, dataBitsPerSecond);
    timing.fd = FdTiming{timing.bit * 4 / 5, dataBit, dataBit * 4 / 5};
  }
  return timing;
}

BitTiming BitTiming::ofMcp2515(uint32_t crystalHz, uint8_t cnf1, uint8_t cnf2, uint8_t cnf3) {
  const int64_t cyclesPerQuantum = int64_t{2} * ((cnf1 & 0x3F) + 1);
  const int jumpWidth = (cnf1 >> 6) + 1;
  const int propagation = (cnf2 & 7) + 1;
  const int phase1 = (cnf2 >> 3 & 7) + 1;
  const bool phase2FromCnf3 = (cnf2 & 0x80) != 0;
  const int phase2 = phase2FromCnf3 ? (cnf3 & 7) + 1 : std::max(phase1, 2);

  // The jump width is at least 1, so this also demands two quanta of phase 2.
  const bool legal = phase2 > jumpWidth && propagation + phase1 >= phase2;
  return {clockCycles(cyclesPerQuantum * (1 + propagation + phase1 + phase2), crystalHz), legal};
}

}  // namespace canseal::sim
