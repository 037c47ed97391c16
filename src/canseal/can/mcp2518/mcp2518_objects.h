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

CANSEAL_INLINE uint32_t decodeId(const uint8_t (&bytes)[4], bool extended) {
  const uint16_t base = (static_cast<uint16_t>(bytes[1]) << 8 | bytes[0]) & kMaxStandardId;
  if (!extended) {
    return base;
  }
  const uint16_t upper = base << 5 | (bytes[3] & 0x1F);
  const uint16_t lower = static_cast<uint16_t>(bytes[2]) << 8 | bytes[1];
  return (static_cast<uint32_t>(upper) << 16 | lower) >> 3;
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

// All of the frame but its data. False, with a length of 0, for a classic frame with a DLC above 8.
CANSEAL_OUTLINE inline bool decodeHeader(const ObjectHeader& header, FdFrame& frame) {
  const uint8_t flags = header.flags;
  const uint8_t dlc = flags & kDlcBits;
  frame.id.extended = (flags & kExtended) != 0;
  frame.id.value = decodeId(header.id, frame.id.extended);
  frame.remote = (flags & (kFd | kRemote)) == kRemote;
  frame.fd = (flags & kFd) != 0;
  frame.fast = (flags & (kFd | kFast)) == (kFd | kFast);
  const bool legal = frame.fd || dlc <= kMaxFrameBytes;
  frame.length = legal ? fdLengthOf(dlc) : 0;
  return legal;
}

}  // namespace mcp2518
}  // namespace canseal
