// What the Arduino calls in arduino/ are wired to: one module, on a bus with one ideal peer.
#pragma once

#include <chrono>
#include <functional>
#include <optional>

#include "can/ideal_node.h"
#include "can/mcp2515.h"
#include "can/mcp2518.h"

namespace canseal::test {

struct Wires {
  static constexpr uint32_t kBitRate = 500000;
  static constexpr uint32_t kDataBitRate = 2000000;

  Wires() { current = this; }
  ~Wires() { current = nullptr; }

  static inline Wires* current = nullptr;

  sim::Bus bus;
  sim::SpiController* selectable = nullptr;
  uint32_t spiHz = 0;
  std::optional<uint8_t> stuckMiso;
  std::function<void()> onYield = [] {};
  std::function<void()> onMicros = [] {};
  std::function<void(uint8_t)> onByte = [](uint8_t /*mosi*/) {};
  std::function<void()> onSelect = [] {};
};

struct Wiring : Wires {
  Wiring() { selectable = &chip; }

  sim::Mcp2515 chip{bus, 16000000};
  sim::IdealNode peer{bus, kBitRate};
};

struct FdWiring : Wires {
  explicit FdWiring(uint32_t crystalHz = 40000000,
                    sim::Mcp2518::Variant variant = sim::Mcp2518::Variant::Mcp2518fd,
                    uint32_t bitRate = kBitRate, uint32_t dataBitRate = kDataBitRate)
      : chip(bus, crystalHz, variant), peer(bus, bitRate, dataBitRate) {
    selectable = &chip;
  }

  sim::Mcp2518 chip;
  sim::IdealNode peer;
};

}  // namespace canseal::test
