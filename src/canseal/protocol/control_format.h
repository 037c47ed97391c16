// Requests and syncs, by which a receiver learns a stream's counter. docs/reference/protocol.md has
// the bytes.
#pragma once

#include <stdint.h>

#include "../base/frame.h"
#include "../base/id_bytes.h"
#include "counter.h"

namespace canseal {

constexpr uint8_t kDefaultControlPrefix = 0xFE;
constexpr uint16_t kMaxChannel = 0x7FF;

namespace control {

enum class Type : uint8_t { Request = 0, SyncHead = 1, SyncTail = 2, Order = 3 };

constexpr uint8_t kUnsolicited = 0;  // in place of a node number
constexpr uint8_t kChallengeBytes = 3;
constexpr uint8_t kRequestTagBytes = 5;
constexpr uint8_t kSyncTagBytes = 7;

// An extended identifier: prefix (8 bits), channel (11), type (2), requesting node (8).
struct Address {
  uint8_t prefix;
  uint16_t channel;
  Type type;
  uint8_t node;

  // Byte by byte, as base/id_bytes.h explains. The channel's top 5 bits share byte 2 with the
  // prefix, and its other 6 share byte 1 with the type.
  static CANSEAL_INLINE Address of(const CanId& id) {
    const uint8_t high = byteOf(id.value, 2);
    const uint8_t middle = byteOf(id.value, 1);
    return Address{static_cast<uint8_t>(byteOf(id.value, 3) << 3 | high >> 5),
                   static_cast<uint16_t>(((high & 0x1FU) << 8 | middle) >> 2),
                   static_cast<Type>(middle & 3), byteOf(id.value, 0)};
  }

  void writeTo(CanId& id) const {
    const uint16_t shifted = static_cast<uint16_t>(channel << 2);
    byteOf(id.value, 3) = prefix >> 3;
    byteOf(id.value, 2) = static_cast<uint8_t>(prefix << 5 | shifted >> 8);
    byteOf(id.value, 1) = static_cast<uint8_t>(shifted) | static_cast<uint8_t>(type);
    byteOf(id.value, 0) = node;
    id.extended = true;
  }
};

// The bits of a control identifier that vary within one stream.
constexpr uint32_t kTypeAndNodeBits = 0x3FF;

// Who asks, and the epoch of its start, which it never uses for another.
struct Challenge {
  uint8_t node;
  uint8_t epoch[kChallengeBytes];
};

// One frame.
struct Request {
  uint8_t epoch[kChallengeBytes];
  uint8_t tag[kRequestTagBytes];
};

// Two frames.
struct Sync {
  uint8_t counter[Counter::kBytes];  // of the stream's next frame
  uint8_t epoch[kChallengeBytes];
  uint8_t tag[kSyncTagBytes];
};

}  // namespace control
}  // namespace canseal
