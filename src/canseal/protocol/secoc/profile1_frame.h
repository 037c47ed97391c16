// Profile 1's classic frame, under a freshness value that the caller supplies. It is whole bytes
// and one block of the MAC, so this code is smaller and faster than pdu_frame.h's.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "../../base/frame.h"
#include "../../base/id_bytes.h"
#include "../../base/inlining.h"
#include "../../base/secret.h"
#include "../../base/status.h"
#include "../counter.h"
#include "../frame_format.h"
#include "../key.h"
#include "../message.h"
#include "profile1_spec.h"

namespace canseal {
namespace detail {
namespace secoc {

constexpr uint8_t kLongestInput = sizeof(uint16_t) + kMaxBodyBytes + Freshness::kBytes;

// Data identifier, payload, and the whole freshness value, left-aligned. Returns the length.
inline uint8_t writeInput(const SecOcSpec& spec, const Freshness& freshness, const uint8_t* payload,
                          uint8_t (&input)[kLongestInput]) {
  input[0] = static_cast<uint8_t>(spec.dataId >> 8);
  input[1] = static_cast<uint8_t>(spec.dataId);
  memcpy(input + 2, payload, spec.length);
  uint8_t* const value = input + 2 + spec.length;
  const uint8_t bytes = static_cast<uint8_t>(spec.freshnessBits + 7) / 8;
  memcpy(value, freshness.bigEndian() + Freshness::kBytes - bytes, bytes);
  for (uint8_t bits = spec.freshnessBits; bits % 8 != 0; ++bits) {
    for (uint8_t i = 0; i != bytes; ++i) {
      value[i] = static_cast<uint8_t>(value[i] << 1 | (i + 1 != bytes ? value[i + 1] >> 7 : 0));
    }
  }
  return 2 + spec.length + bytes;
}

template <class Mac>
CANSEAL_OUTLINE bool computeTag(const Key<SecOc<Mac>>& key, const SecOcSpec& spec,
                                const Freshness& freshness, const uint8_t* payload, uint8_t* tag) {
  uint8_t input[kLongestInput];
  const uint8_t length = writeInput(spec, freshness, payload, input);
  return key.cipher().authenticate(input, length, tag, kDefaultTagBytes);
}

// What needs no cryptography.
inline Status screen(const SecOcSpec& spec, const Frame& frame) {
  if (!sameId(frame.id, spec.id)) {
    return Status::WrongId;
  }
  if (frame.remote) {
    return Status::RemoteFrame;
  }
  return frame.dlc == spec.length + format::kTrailerBytes ? Status::Ok : Status::WrongLength;
}

// The frame has passed screen(), and `message` is all zeros.
template <class Mac>
bool verify(const Key<SecOc<Mac>>& key, const SecOcSpec& spec, const Freshness& freshness,
            const Frame& frame, Message& message) {
  const uint8_t* const trailer = frame.data + spec.length;
  uint8_t expected[kDefaultTagBytes];
  const bool authentic = trailer[0] == freshness.wireByte() &&
                         computeTag(key, spec, freshness, frame.data, expected) &&
                         tagMatches(expected, trailer + 1, sizeof expected);
  if (authentic) {
    memcpy(message.data, frame.data, spec.length);
    message.length = spec.length;
  }
  return authentic;
}

}  // namespace secoc
}  // namespace detail

// On failure `frame` is left empty. The payload may be the frame's own `data`.
template <class Mac>
CANSEAL_MUST_CHECK Status sealSecOc(const Key<SecOc<Mac>>& key, const SecOcSpec& spec,
                                    const Freshness& freshness, const void* payload, size_t length,
                                    Frame& frame) {
  Frame sealed = {};
  Status status = detail::secoc::readiness<detail::Profile1Layout>(key, spec, freshness);
  if (status == Status::Ok) {
    const uint8_t* const bytes = static_cast<const uint8_t*>(payload);
    if (length == spec.length && bytes != nullptr &&
        detail::secoc::computeTag(key, spec, freshness, bytes, sealed.data + length + 1)) {
      sealed.id = spec.id;
      sealed.dlc = spec.length + format::kTrailerBytes;
      memcpy(sealed.data, bytes, length);
      sealed.data[length] = freshness.wireByte();
    } else {
      status = Status::WrongLength;
    }
  }
  copyQuickly(frame, sealed);
  return status;
}

// Verifies one tag, under exactly this value, whose low byte is frame.data[spec.length]. Only the
// caller's choice of value stops a replay. Unless the result is Ok, `message` is all zeros.
template <class Mac>
CANSEAL_MUST_CHECK Status openSecOc(const Key<SecOc<Mac>>& key, const SecOcSpec& spec,
                                    const Freshness& freshness, const Frame& frame,
                                    Message& message) {
  message = Message();
  Status status = detail::secoc::readiness<detail::Profile1Layout>(key, spec, freshness);
  if (status == Status::Ok) {
    status = detail::secoc::screen(spec, frame);
  }
  if (status == Status::Ok && !detail::secoc::verify(key, spec, freshness, frame, message)) {
    status = Status::BadTag;
  }
  return status;
}

}  // namespace canseal
