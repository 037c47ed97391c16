// What the two ends of a stream must agree on, beside the key.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "../base/frame.h"
#include "../base/status.h"

namespace canseal {

// For a cipher, the first three numbers are the nonce's kind byte.
enum class Mode : uint8_t {
  Aead = 0,                   // encrypted; identifier, DLC and RTR as associated data
  NoAd = 1,                   // encrypted; no associated data
  Auth = 2,                   // readable by anyone, authenticated with identifier, DLC and RTR
  SecOc = 4,                  // that of a SecOcSpec; no other stream has it
  SecOcWithoutFreshness = 5,  // the same for profile 2
};

constexpr uint8_t kMaxBodyBytes = 4;     // in one frame
constexpr uint8_t kMaxMessageBytes = 8;  // in two

constexpr uint8_t kDefaultTagBytes = 3;
constexpr uint8_t kMaxTagBytes = 6;
constexpr uint8_t kSealTagBytes = 7;  // only a detached seal has so many

namespace detail {

// A number that does not fit a byte must not wrap around into a valid one.
constexpr uint8_t saturated(size_t number) {
  return static_cast<uint8_t>(number < 0xFF ? number : 0xFF);
}

}  // namespace detail

struct StreamSpec {
  // A tag of more than 3 bytes needs LongTags<Cipher>, and takes its room from the body.
  constexpr explicit StreamSpec(CanId canId, size_t payloadBytes = kMaxBodyBytes,
                                Mode protection = Mode::Aead, size_t tagLength = kDefaultTagBytes)
      : id(canId),
        length(detail::saturated(payloadBytes)),
        mode(protection),
        tagBytes(detail::saturated(tagLength)) {}

  Status check(uint8_t longestTag = kMaxTagBytes) const {
    if (!id.valid()) {
      return Status::BadId;
    }
    if (tagBytes < kDefaultTagBytes || tagBytes > longestTag) {
      return Status::BadTagLength;
    }
    if (length == 0 || length > 2 * fullBodyBytes()) {
      return Status::WrongLength;
    }
    return mode > Mode::Auth ? Status::BadMode : Status::Ok;
  }

  // The most that one frame carries.
  constexpr uint8_t fullBodyBytes() const { return kMaxFrameBytes - 1 - tagBytes; }
  constexpr uint8_t framesPerMessage() const { return length > fullBodyBytes() ? 2 : 1; }

  CanId id;
  uint8_t length;
  Mode mode;
  uint8_t tagBytes;
};

// For a Sealer or Opener that gets its settings from begin().
constexpr StreamSpec noStream() {
  return StreamSpec(standardId(0), 0);
}

}  // namespace canseal
