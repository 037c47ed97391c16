// An MCP2515 and its SPI instructions, with addresses and values taken from the datasheet rather
// than from the model's own constants.
#pragma once

#include <doctest/doctest.h>

#include <initializer_list>
#include <vector>

#include "can/bus.h"
#include "can/ideal_node.h"
#include "can/mcp2515.h"

namespace can_model {

using namespace canseal::sim;
using namespace std::chrono_literals;
using Bytes = std::vector<uint8_t>;

enum Address : uint8_t {
  Canstat = 0x0E,
  Canctrl = 0x0F,
  Tec = 0x1C,
  Rec = 0x1D,
  Rxm0 = 0x20,
  Rxm1 = 0x24,
  Cnf3 = 0x28,
  Caninte = 0x2B,
  Canintf = 0x2C,
  Eflg = 0x2D,
  Txb0 = 0x30,
  Txb1 = 0x40,
  Txb2 = 0x50,
  Rxb0 = 0x60,
  Rxb1 = 0x70,
};

enum Mode : uint8_t {
  Normal = 0x00,
  OneShot = 0x08,
  Sleep = 0x20,
  Loopback = 0x40,
  ListenOnly = 0x60,
  Configuration = 0x80,
};

constexpr Time kBit = 2us;

// 34 dominant bits, 6 stuff bits and 10 to end it.
constexpr Frame kEmptyFrame{};
constexpr int kEmptyFrameBits = 50;

inline Frame standard(uint32_t id, uint8_t first = 0, uint8_t second = 0) {
  return {id, false, false, 2, {first, second}};
}

inline Frame extended(uint32_t id) {
  return {id, true, false, 1, {0xEE}};
}

inline Bytes exchange(SpiController& chip, const Bytes& command, size_t answerLength) {
  chip.select();
  for (const uint8_t byte : command) {
    chip.transfer(byte);
  }
  Bytes answer(answerLength);
  for (uint8_t& byte : answer) {
    byte = chip.transfer(0);
  }
  chip.deselect();
  return answer;
}

// Starts configured for 500 kbit/s on a 16 MHz crystal, still in Configuration mode.
class Chip : public Mcp2515 {
 public:
  explicit Chip(Bus& bus, uint32_t crystalHz = 16'000'000) : Mcp2515(bus, crystalHz), clock_(bus) {
    bus.advanceBy(16us);
    write(Cnf3, {0x06, 0xF0, 0x00});
  }

  Bytes instruct(const Bytes& command, size_t answerLength = 0) {
    return exchange(*this, command, answerLength);
  }

  int get(uint8_t address) { return instruct({0x03, address}, 1)[0]; }
  int mode() { return get(Canstat) & 0xE0; }
  void modify(uint8_t address, uint8_t mask, uint8_t bits) {
    instruct({0x05, address, mask, bits});
  }

  void write(uint8_t address, std::initializer_list<uint8_t> values) {
    Bytes command{0x02, address};
    command.insert(command.end(), values);
    instruct(command);
  }

  // Enters the mode and waits for the 11 idle bits.
  void start(uint8_t mode = Normal) {
    write(Canctrl, {mode});
    clock_.advanceBy(11 * kBit);
  }

  // Queues a standard frame with no data.
  void send(uint16_t id, uint8_t buffer = 0) {
    instruct({static_cast<uint8_t>(0x40 + 2 * buffer), static_cast<uint8_t>(id >> 3),
              static_cast<uint8_t>(id << 5), 0, 0, 0});
    instruct({static_cast<uint8_t>(0x80 | 1 << buffer)});
  }

 private:
  Bus& clock_;
};

// A bus and the frames that it has carried.
struct Wires {
  Wires() {
    bus.observe([this](const CompletedFrame& completed) { seen.push_back(completed); });
  }

  std::vector<uint32_t> idsSeen() const {
    std::vector<uint32_t> ids;
    ids.reserve(seen.size());
    for (const CompletedFrame& completed : seen) {
      ids.push_back(completed.frame.id);
    }
    return ids;
  }

  template <typename Condition>
  void advanceUntil(Condition condition) {
    for (int bit = 0; bit < 20'000 && !condition(); ++bit) {
      bus.advanceBy(kBit);
    }
    REQUIRE(condition());
  }

  Bus bus;
  std::vector<CompletedFrame> seen;
};

// One chip, and an ideal node that acknowledges it.
struct Bench : Wires {
  void deliver(const Frame& frame) {
    peer.send(frame);
    bus.advanceBy(400us);
  }

  IdealNode peer{bus, 500'000};
  Chip chip{bus};
};

}  // namespace can_model
