// The settings of an AUTOSAR SecOC stream with 8 bits of freshness and 24 of MAC on the wire.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "../stream_spec.h"
#include "secoc_key.h"

namespace canseal {

struct SecOcSpec : StreamSpec {
  static constexpr uint8_t kFewestFreshnessBits = detail::secoc::kFewestFreshnessBits;
  static constexpr uint8_t kMostFreshnessBits = detail::secoc::kMostFreshnessBits;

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
    return detail::secoc::fits(freshness, freshnessBits);
  }

  uint32_t dataId;  // of 16 bits; held wider, so that a CAN identifier is refused and not cut short
  uint8_t freshnessBits;
};

// For a Sealer or Opener that gets its settings from begin().
constexpr SecOcSpec noSecOcStream() {
  return SecOcSpec(standardId(0), 0, 0);
}

namespace detail {

struct Profile1Layout {
  using Spec = SecOcSpec;

  static constexpr Spec noStream() { return noSecOcStream(); }
  static Status check(const Spec& spec) { return spec.check(); }
};

}  // namespace detail
}  // namespace canseal
