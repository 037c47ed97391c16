// The settings of streams whose messages take one run of the cipher, whatever their length.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "../../base/frame.h"
#include "../stream_spec.h"

namespace canseal {

constexpr uint8_t kMaxWholeBytes = 64;
constexpr uint8_t kMaxInlineBytes = 59;  // beside the shortest tag and the counter byte
constexpr uint8_t kDefaultInlineTagBytes = 8;
constexpr uint8_t kMaxInlineTagBytes = 16;

// Neither is a StreamSpec, so that a stream which leaves out its layout does not compile.

// For Detached<> and FdDetached<>. Both identifiers are standard, or both extended.
struct DetachedSpec {
  constexpr DetachedSpec(CanId canId, CanId sealIdentifier, size_t payloadBytes = kMaxMessageBytes,
                         Mode protection = Mode::Aead)
      : id(canId),
        sealId(sealIdentifier),
        length(detail::saturated(payloadBytes)),
        mode(protection) {}

  constexpr StreamSpec stream() const { return StreamSpec(id, length, mode, kSealTagBytes); }

  CanId id;
  CanId sealId;
  uint8_t length;
  Mode mode;
};

// For FdInline<>. The tag has 4, 8, 12 or 16 bytes.
struct InlineSpec {
  constexpr InlineSpec(CanId canId, size_t payloadBytes, Mode protection = Mode::Aead,
                       size_t tagLength = kDefaultInlineTagBytes)
      : id(canId),
        length(detail::saturated(payloadBytes)),
        mode(protection),
        tagBytes(detail::saturated(tagLength)) {}

  constexpr StreamSpec stream() const { return StreamSpec(id, length, mode, tagBytes); }

  CanId id;
  uint8_t length;
  Mode mode;
  uint8_t tagBytes;
};

}  // namespace canseal
