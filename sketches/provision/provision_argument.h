// A command's argument, which is used only if it matches its checksum.
#pragma once

#include <CanSeal.h>
#include <bench_command.h>

namespace provision {

constexpr uint8_t kMaxChunkBytes = 16;

// CRC-32 as in zlib, with no branch on its input.
inline uint32_t checksumOf(const void* memory, uint16_t length) {
  uint32_t crc = 0xFFFFFFFF;
  for (uint16_t bit = 0; bit != 8 * length; ++bit) {
    const uint8_t input = static_cast<const uint8_t*>(memory)[bit / 8] >> bit % 8;
    crc = crc >> 1 ^ (0xEDB88320 & -((crc ^ input) & 1));
  }
  return ~crc;
}

// Every argument is some bytes and their checksum, in hex.
struct Argument {
  explicit Argument(const bench::Command& command) {
    uint32_t checksum = 0;
    const uint8_t count = command.readHex(bytes, sizeof bytes);
    if (count > sizeof checksum) {
      memcpy(&checksum, bytes + count - sizeof checksum, sizeof checksum);
      length = checksumOf(bytes, count - sizeof checksum) == checksum ? count - sizeof checksum : 0;
    }
  }
  ~Argument() { canseal::wipe(bytes, sizeof bytes); }

  template <class Number>
  bool read(Number& number) const {
    memcpy(&number, bytes, sizeof number);
    return length == sizeof number;
  }

  uint8_t bytes[sizeof(uint16_t) + kMaxChunkBytes + sizeof(uint32_t)] = {};
  uint8_t length = 0;  // 0 if it is garbled
};

}  // namespace provision
