// The settings of an AUTOSAR SecOC stream with 8 bits of freshness and 24 of MAC on the wire.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "../base/cipher_use.h"
#include "../base/status.h"
#include "algorithm.h"
#include "counter.h"
#include "stream_spec.h"

namespace canseal {

// Key<SecOc<Mac>>: its streams have SecOC's frames. With AES-128-CMAC that is profile 1.
template <class Mac>
struct SecOc : Mac {
  static_assert(IsMac<Mac>::kValue && Mac::kUse != CipherUse::BenchmarkOnly,
                "SecOC needs a plain MAC whose key may serve many messages: name SecOcProfile1.");
  static_assert(detail::LongestTag<Mac>::kValue == kDefaultTagBytes,
                "SecOC's frame has a 3-byte tag: name SecOcProfile1, without LongTags<>.");

  static constexpr bool kSecOcFrames = true;
};

struct SecOcSpec : StreamSpec {
  static constexpr uint8_t kFewestFreshnessBits = 8;
  static constexpr uint8_t kMostFreshnessBits = 64;

  // The MAC covers `dataIdentifier` and not the CAN identifier, so each stream of a key needs its
  // own. `freshnessLength` is that of the whole value, in bits.
  constexpr SecOcSpec(CanId canId, uint32_t dataIdentifier, size_t payloadBytes = kMaxBodyBytes,
                      size_t freshnessLength = kMostFreshnessBits)
      : StreamSpec(canId, payloadBytes, Mode::SecOc),
        dataId(dataIdentifier),
        freshnessBits(detail::saturated(freshnessLength)) {}

  Status check() const {
    if (!id.valid() || dataId > 0xFFFF) {
      return Status::BadId;
    }
    if (tagBytes != kDefaultTagBytes) {
      return Status::BadTagLength;
    }
    if (length == 0 || length > kMaxBodyBytes) {
      return Status::WrongLength;
    }
    const bool fits = freshnessBits >= kFewestFreshnessBits && freshnessBits <= kMostFreshnessBits;
    return fits ? Status::Ok : Status::BadFreshnessLength;
  }

  // For settings that pass check().
  bool holds(const Freshness& freshness) const {
    const uint8_t* byte = freshness.bigEndian();
    uint8_t excess = freshness.exhausted() ? 1 : 0;
    uint8_t unused = kMostFreshnessBits - freshnessBits;
    for (; unused >= 8; unused -= 8) {
      excess |= *byte++;
    }
    return (excess | (*byte & ~(0xFF >> unused))) == 0;
  }

  uint32_t dataId;  // of 16 bits; held wider, so that a CAN identifier is refused and not cut short
  uint8_t freshnessBits;
};

// For a Sealer or Opener that gets its settings from begin().
constexpr SecOcSpec noSecOcStream() {
  return SecOcSpec(standardId(0), 0, 0);
}

}  // namespace canseal
