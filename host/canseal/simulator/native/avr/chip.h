// What differs between the simulated boards and is not in simavr's own tables.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace canseal::sim {

struct Pin {
  char port;
  uint8_t bit;

  uint8_t mask() const { return 1 << bit; }
  bool operator==(Pin other) const { return port == other.port && bit == other.bit; }
};

std::vector<Pin> pinsOf(std::string_view list);

struct Chip {
  std::string_view name;
  std::string_view pins;  // port letter and bit of each Arduino pin, three characters apart
  uint32_t flashBytes;
  uint16_t ramEnd;
  uint8_t elfArchitecture;
  Pin mosi;
  Pin sck;
  // The pins of PCMSK0 to PCMSK2 from bit 0 on, spelled as in `pins`.
  std::array<std::string_view, 3> pinChangeGroups;
  uint8_t firstPinChangeVector;
  uint8_t unclockedEdgeInterrupts;  // the bits of EIMSK that see edges without the I/O clock
  std::array<uint8_t, 4> fuses;     // low, lock, extended and high, as the board is sold

  static const Chip& named(const std::string& name);
  Pin arduinoPin(int number) const;
};

}  // namespace canseal::sim
