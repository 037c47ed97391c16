#pragma once

#include <cstdint>
#include <optional>
#include <utility>

#include "can/time.h"

namespace canseal::sim {

// The nominal rate and that of the data phase, which is 0 for classic CAN.
using Bitrates = std::pair<uint32_t, uint32_t>;

// Whether resynchronisation can bridge the difference, which is taken to be 1%.
inline bool closeEnough(Time bit, Time otherBit) {
  return std::chrono::abs(bit - otherBit) * 100 <= otherBit;
}

// What a node needs for CAN FD. Sample points count from the start of their bit.
struct FdTiming {
  Time nominalSample{0};
  Time dataBit{1};
  Time dataSample{0};
  bool iso = true;
  bool readsOwnBits = true;  // in the data phase, where they come back late from the transceiver
};

struct BitTiming {
  Time bit{1};
  bool legal = true;
  std::optional<FdTiming> fd = std::nullopt;  // none in a node that knows only classic frames

  // A data bit rate of 0 means classic CAN.
  static BitTiming ofBitrate(uint32_t bitsPerSecond, uint32_t dataBitsPerSecond = 0);
  static BitTiming ofMcp2515(uint32_t crystalHz, uint8_t cnf1, uint8_t cnf2, uint8_t cnf3);

  bool canFollow(Time otherBit) const { return legal && closeEnough(bit, otherBit); }
};

}  // namespace canseal::sim
