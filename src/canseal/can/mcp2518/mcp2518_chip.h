// The MCP2518FD's SPI instructions as calls, each one burst.
#pragma once

#include <stdint.h>

#include "../../base/inlining.h"
#include "mcp2518_crc.h"
#include "mcp2518_registers.h"

namespace canseal {
namespace mcp2518 {

// SPI above 0.85 of half the chip's clock corrupts its RAM (erratum). That clock is 20 or 40 MHz
// once it is set up, and may be a bare 4 MHz crystal until then.
constexpr uint32_t kMaxSpiHz = 8500000;
constexpr uint32_t kMaxSlowSpiHz = 1700000;

// Spi is a port as mcp2515::Chip describes it, of at most kMaxSpiHz. It needs no reselect(), but:
//   void setSlow(bool slow);  // at most kMaxSlowSpiHz from the next select()
template <class Spi>
class Chip {
 public:
  constexpr explicit Chip(const Spi& spi) : spi_(spi) {}

  Spi& port() { return spi_; }
  const Spi& port() const { return spi_; }
  uint16_t badReads() const { return badReads_; }

  void reset() {
    spi_.select(kReset);
    spi_.put(0);
    spi_.deselect();
  }

  // A read can be wrong (erratum), so each has a CRC and is repeated if that fails. False if it
  // never holds, as when no chip answers. `count` is not 0, and in RAM it is whole words.
  CANSEAL_OUTLINE bool read(uint16_t address, void* out, uint8_t count) {
    const uint8_t command = kReadWithCrc | address >> 8;
    const uint8_t length =
        static_cast<uint16_t>(address - kRam) < kRamBytes ? count / kWordBytes : count;
    for (uint8_t attempts = kReadAttempts; attempts != 0; --attempts) {
      spi_.select(command);
      CrcCheck crc(command, static_cast<uint8_t>(address));
      spi_.put(static_cast<uint8_t>(address));
      crc.add(length);
      spi_.put(length);
      uint8_t* byte = static_cast<uint8_t*>(out);
      uint8_t left = count;
      spi_.put(0);
      do {
        const uint8_t value = spi_.next(0);
        *byte++ = value;
        crc.add(value);
      } while (--left != 0);
      crc.add(spi_.next(0));
      crc.add(spi_.deselect());
      if (crc.intact()) {
        return true;
      }
      ++badReads_;
    }
    return false;
  }

  // These bits of a register's byte, or -1 if it cannot be read.
  CANSEAL_OUTLINE int16_t readBits(uint16_t address, uint8_t mask) {
    uint8_t value = 0;
    return read(address, &value, 1) ? value & mask : -1;
  }

  CANSEAL_OUTLINE void write(uint16_t address, uint8_t value) {
    startWrite(address);
    spi_.put(value);
    spi_.deselect();
  }

  CANSEAL_OUTLINE void writeWord(uint16_t address, uint32_t word) {
    startWrite(address);
    for (uint8_t left = kWordBytes; left != 0; --left, word >>= 8) {
      spi_.put(static_cast<uint8_t>(word));
    }
    spi_.deselect();
  }

  // A word of RAM that has never been written fails its ECC check.
  void clearRam() {
    startWrite(kRam);
    for (uint16_t left = kRamBytes; left != 0; --left) {
      spi_.put(0);
    }
    spi_.deselect();
  }

  // `bytes` of data are rounded up to whole words.
  CANSEAL_INLINE void writeObject(uint16_t address, uint32_t id, uint8_t flags, uint8_t sequence,
                                  const uint8_t* data, uint8_t bytes) {
    startWrite(address);
    spi_.put(static_cast<uint8_t>(id));
    spi_.put(static_cast<uint8_t>(id >> 8));
    spi_.put(static_cast<uint8_t>(id >> 16));
    spi_.put(static_cast<uint8_t>(id >> 24));
    spi_.put(flags);
    spi_.put(sequence);
    spi_.put(0);
    spi_.put(0);
    uint8_t left = (bytes + kWordBytes - 1) & -kWordBytes;
    if (left != 0) {
      do {  // as a for loop, it would miss the end of each byte by two cycles
        spi_.put(*data++);
      } while (--left != 0);
    }
    spi_.deselect();
  }

 private:
  static constexpr uint8_t kReadAttempts = 4;

  CANSEAL_INLINE void startWrite(uint16_t address) {
    spi_.select(kWrite | address >> 8);
    spi_.put(static_cast<uint8_t>(address));
  }

  Spi spi_;
  uint16_t badReads_ = 0;
};

}  // namespace mcp2518
}  // namespace canseal
