// One set of calls for classic and CAN FD frames.
#pragma once

#include <algorithm>
#include <string>

#include "canseal/base/fd_frame.h"

namespace soak {

inline uint8_t lengthOf(const canseal::Frame& frame) {
  return frame.dlc;
}

inline uint8_t lengthOf(const canseal::FdFrame& frame) {
  return frame.length;
}

// As if these bits of its DLC were flipped.
inline void changeLength(canseal::Frame& frame, uint8_t bits) {
  frame.dlc ^= bits;
}

// To another that a driver can give.
inline void changeLength(canseal::FdFrame& frame, uint8_t bits) {
  frame.length = canseal::fdLengthFor((frame.length ^ bits) % (canseal::kMaxFdFrameBytes + 1));
  frame.fd = frame.length > canseal::kMaxFrameBytes || frame.fd != (bits % 3 == 1);
}

// A classic frame whose DLC is above 8 gives 9 bytes, and so equals no genuine one.
template <class AnyFrame>
std::string bytesOf(const AnyFrame& frame) {
  const size_t length = lengthOf(frame);
  std::string bytes(frame.data, frame.data + std::min(length, sizeof frame.data));
  return length > sizeof frame.data ? bytes + '+' : bytes;
}

}  // namespace soak
