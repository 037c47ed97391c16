// CRC-16/CCITT-FALSE, against accidents. It is no defence against an attacker.
#pragma once

#include <stdint.h>

namespace canseal {

constexpr uint16_t kCrc16Start = 0xFFFF;

// Written for the compiler to work out; it branches on its input.
constexpr uint16_t crc16Shift(uint16_t crc, uint8_t bits) {
  return bits == 0
             ? crc
             : crc16Shift(static_cast<uint16_t>(crc << 1 ^ ((crc & 0x8000) != 0 ? 0x1021 : 0)),
                          static_cast<uint8_t>(bits - 1));
}

constexpr uint16_t crc16OfText(const char* text, uint16_t crc = kCrc16Start) {
  return *text == 0 ? crc
                    : crc16OfText(text + 1,
                                  crc16Shift(crc ^ static_cast<uint16_t>((*text & 0xFFU) << 8), 8));
}

// Without a branch, since it runs over a key.
inline uint16_t crc16Add(uint16_t crc, uint8_t byte) {
  uint8_t folded = static_cast<uint8_t>(crc >> 8) ^ byte;
  folded ^= folded >> 4;
  const uint16_t wide = folded;
  return static_cast<uint16_t>(crc << 8 ^ wide << 12 ^ wide << 5 ^ wide);
}

}  // namespace canseal
