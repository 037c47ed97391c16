// Identifiers and lengths, as the chip's message objects and filters hold them.
#pragma once

#include <stdint.h>

#include "../../base/fd_frame.h"
#include "../../base/inlining.h"
#include "mcp2518_registers.h"

namespace canseal {
namespace mcp2518 {

// An extended identifier's top 11 bits come first, and its other 18 above them. An AVR shifts a
// word one bit at a time, so these shift by 3 and move whole bytes.
CANSEAL_OUTLINE inline uint32_t encodeId(uint32_t value, bool extended) {
  if (!extended) {
    return value & kMaxStandardId;
  }
  value <<= 3;
  return (value & 0x1FFFFF) << 8 | static_cast<uint16_t>(value >> 16) >> 5;
}

CANSEAL_INLINE void decodeId(const ObjectHeader& header, CanId& id) {
  const uint16_t base = (header.id[1] << 8 | header.id[0]) & kMaxStandardId;
  id.extended = (header.flags & kExtended) != 0;
  id.value = base;
  if (id.extended) {
    const uint16_t upper = base << 5 | (header.id[3] & 0x1F);
    const uint16_t lower = static_cast<uint16_t>(header.id[2]) << 8 | header.id[1];
    id.value = (static_cast<uint32_t>(upper) << 16 | lower) >> 3;
  }
}

// The length is a legal one.
constexpr uint8_t dlcOf(uint8_t length) {
  return length <= kMaxFrameBytes ? length : length <= 24 ? length / 4 + 6 : length / 16 + 11;
}

constexpr uint8_t fdLengthOf(uint8_t dlc) {
  return dlc <= kMaxFrameBytes ? dlc : dlc <= 12 ? (dlc - 6) * 4 : (dlc - 11) * 16;
}

CANSEAL_INLINE uint8_t flagsOf(const FdFrame& frame) {
  uint8_t flags = dlcOf(frame.length);
  if (frame.id.extended) {
    flags |= kExtended;
  }
  if (frame.remote) {
    flags |= kRemote;
  }
  if (frame.fd) {
    flags |= frame.fast ? kFd | kFast : kFd;
  }
  return flags;
}

}  // namespace mcp2518
}  // namespace canseal
