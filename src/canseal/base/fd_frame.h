// A frame on a CAN FD bus. It is a type of its own, so that a classic sketch's frames stay small.
#pragma once

#include <stdint.h>
#include <string.h>

#include "frame.h"

namespace canseal {

constexpr uint8_t kMaxFdFrameBytes = 64;

// The least of 0 to 8, 12, 16, 20, 24, 32, 48 and 64 that holds `bytes`, which is at most 64.
constexpr uint8_t fdLengthFor(uint8_t bytes) {
  return bytes <= kMaxFrameBytes ? bytes : bytes <= 24 ? (bytes + 3) & ~3 : (bytes + 15) & ~15;
}

// An FD bus carries classic frames too, and this holds either kind.
struct FdFrame {
  CanId id;
  bool remote;     // only a classic frame can be
  bool fd;         // false for a classic frame
  bool fast;       // its data goes at the data bit rate (BRS)
  uint8_t length;  // in bytes, and not as the DLC codes it
  uint8_t data[kMaxFdFrameBytes];

  bool hasLegalLength() const {
    return fd ? !remote && length <= kMaxFdFrameBytes && length == fdLengthFor(length)
              : length <= kMaxFrameBytes;
  }
};

inline void copyFrame(FdFrame& to, const Frame& from) {
  to.id = from.id;
  to.remote = from.remote;
  to.fd = to.fast = false;
  to.length = from.dlc;
  memcpy(to.data, from.data, sizeof from.data);
}

// Of a longer frame it copies the first 8 bytes, and the whole length.
inline void copyFrame(Frame& to, const FdFrame& from) {
  to.id = from.id;
  to.remote = from.remote;
  to.dlc = from.length;
  memcpy(to.data, from.data, sizeof to.data);
}

}  // namespace canseal
