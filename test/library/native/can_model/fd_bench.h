// An MCP2518FD and its SPI commands, with addresses and values taken from the datasheet rather
// than from the model's own constants.
#pragma once

#include "can/mcp2518.h"
#include "can_model/bench.h"

namespace can_model::fd {

enum Register : uint16_t {
  Con = 0x000,
  Nbtcfg = 0x004,
  Dbtcfg = 0x008,
  Tdc = 0x00C,
  Tbc = 0x010,
  Tscon = 0x014,
  Vec = 0x018,
  Int = 0x01C,
  Txreq = 0x030,
  Trec = 0x034,
  Bdiag1 = 0x03C,
  Tef = 0x040,
  Txq = 0x050,
  Fifo1 = 0x05C,
  Fifo2 = 0x068,
  Fifo3 = 0x074,
  Fltcon = 0x1D0,
  Fltobj = 0x1F0,
  Ram = 0x400,
  Osc = 0xE00,
  Iocon = 0xE04,
  Crc = 0xE08,
  Ecccon = 0xE0C,
  Eccstat = 0xE10,
};

enum Opmod : uint8_t {
  Mixed,
  Asleep,
  Looped,
  Listening,
  Configuring,
  LoopedOut,
  Classic,
  Restricted
};

constexpr uint32_t kFdFlag = 0x80;
constexpr uint32_t kFastFlags = 0xC0;

// Its bytes count up from `first`.
inline Frame fastFrame(uint32_t id, uint8_t dlc = 8, uint8_t first = 1) {
  Frame frame{id, false, false, dlc, {}, true, true};
  for (size_t i = 0; i < frame.dataLength(); ++i) {
    frame.data[i] = first + i;
  }
  return frame;
}

// Starts in Configuration mode, set for 500 kbit/s and 2 Mbit/s. FIFO 1 sends and FIFO 2 takes
// every frame. Each has four places of 64 bytes, behind a TEF and a TXQ of four small places.
struct FdBench : Wires {
  explicit FdBench(Mcp2518::Variant variant = Mcp2518::Variant::Mcp2518fd)
      : chip(bus, 40'000'000, variant) {
    bus.advanceBy(3ms);
    set(Tef, 0x03000000);
    set(Txq, 0x03600000);
    set(Fifo1, 0xE3600080);
    set(Fifo2, 0xE3000000);
    set(Fltcon, 0x82, 1);
  }

  Bytes instruct(const Bytes& command, size_t answerLength = 0) {
    return exchange(chip, command, answerLength);
  }

  static Bytes header(uint8_t code, uint16_t address) {
    return {static_cast<uint8_t>(code << 4 | address >> 8), static_cast<uint8_t>(address)};
  }

  uint32_t get(uint16_t address) {
    const Bytes bytes = instruct(header(3, address), 4);
    return bytes[0] | bytes[1] << 8 | bytes[2] << 16 | uint32_t{bytes[3]} << 24;
  }

  void set(uint16_t address, uint32_t value, int length = 4) {
    Bytes command = header(2, address);
    for (int i = 0; i < length; ++i) {
      command.push_back(value >> 8 * i);
    }
    instruct(command);
  }

  int mode() { return static_cast<int>(get(Con) >> 21 & 7); }
  uint32_t status(uint16_t queue) { return get(queue + 4); }
  uint16_t next(uint16_t queue) { return Ram + get(queue + 8); }

  void start(uint8_t mode = Mixed) {
    set(Con + 3, mode, 1);
    bus.advanceBy(11 * kBit);
  }

  // Eight bytes that count up from 1, under a standard identifier.
  void load(uint16_t queue, uint32_t id, uint32_t flags = kFastFlags | 8, bool request = true) {
    const uint16_t object = next(queue);
    set(object, id);
    set(object + 4, flags);
    set(object + 8, 0x04030201);
    set(object + 12, 0x08070605);
    set(queue + 1, request ? 3 : 1, 1);
  }

  void deliver(const Frame& frame) {
    peer.send(frame);
    bus.advanceBy(500us);
  }

  IdealNode peer{bus, 500'000, 2'000'000};
  Mcp2518 chip;
};

}  // namespace can_model::fd
