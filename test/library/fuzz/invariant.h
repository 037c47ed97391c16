// What the fuzz targets share: a check that stops the run, and frames made from input.
#pragma once

#include <fuzzer/FuzzedDataProvider.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>

#include "canseal/base/fd_frame.h"

#define INVARIANT(condition) fuzz::require(condition, #condition, __FILE__, __LINE__)

namespace fuzz {

inline void require(bool holds, const char* condition, const char* file, int line) {
  if (!holds) {
    std::fprintf(stderr, "%s:%d: invariant broken: %s\n", file, line, condition);
    std::abort();
  }
}

template <class Object>
std::string bytesOf(const Object& object) {
  return {reinterpret_cast<const char*>(&object), sizeof object};
}

inline bool same(const canseal::Frame& left, const canseal::Frame& right) {
  return left.id == right.id && left.remote == right.remote && left.dlc == right.dlc &&
         std::memcmp(left.data, right.data, left.dlc) == 0;
}

// Any frame can come of this, and an input of zeros leaves a genuine one as it is.
inline canseal::Frame altered(canseal::Frame frame, FuzzedDataProvider& input) {
  const auto fields = input.ConsumeIntegral<uint8_t>();
  if ((fields & 1) != 0) {
    frame.data[input.ConsumeIntegral<uint8_t>() % 8] ^= input.ConsumeIntegral<uint8_t>();
  }
  if (fields % 16 == 2) {
    frame.id.value ^= input.ConsumeIntegral<uint16_t>();
  }
  if (fields >= 0xC0) {
    frame.remote = (fields & 4) != 0;
    frame.id.extended = frame.id.extended != ((fields & 8) != 0);
    frame.id.value ^= (fields & 16) != 0 ? input.ConsumeIntegral<uint32_t>() : 0;
    frame.dlc ^= input.ConsumeIntegral<uint8_t>() % 16;
    input.ConsumeData(frame.data, (fields & 32) != 0 ? sizeof frame.data : 0);
  }
  frame.id.value &= frame.id.extended ? canseal::kMaxExtendedId : canseal::kMaxStandardId;
  return frame;
}

// A receiver does not ask whether a frame came as a classic or an FD one.
inline bool same(const canseal::FdFrame& left, const canseal::FdFrame& right) {
  return left.id == right.id && left.remote == right.remote && left.length == right.length &&
         std::memcmp(left.data, right.data, left.length) == 0;
}

// Any frame that a driver can give.
inline canseal::FdFrame altered(canseal::FdFrame frame, FuzzedDataProvider& input) {
  canseal::Frame head = {frame.id, frame.remote, 0, {}};
  std::memcpy(head.data, frame.data, sizeof head.data);
  head = altered(head, input);
  frame.id = head.id;
  std::memcpy(frame.data, head.data, sizeof head.data);
  const auto place = input.ConsumeIntegral<uint8_t>();
  if (place >= 0xC0) {
    frame.data[place % sizeof frame.data] ^= input.ConsumeIntegral<uint8_t>();
  }
  if (head.dlc != 0 || head.remote) {
    frame.length = canseal::fdLengthFor(input.ConsumeIntegralInRange(0, head.remote ? 8 : 64));
    frame.remote = head.remote;
    frame.fd = frame.length > canseal::kMaxFrameBytes || (!head.remote && head.dlc % 2 != 0);
  }
  return frame;
}

}  // namespace fuzz
