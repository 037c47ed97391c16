// The settings of a SecOC stream of any profile. AUTOSAR calls its frame a secured PDU.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "../../base/fd_frame.h"
#include "../stream_spec.h"
#include "../unprepared.h"
#include "secoc_key.h"

namespace canseal {

// How a sketch says that it knows what a stream without freshness is: any recorded frame stays
// valid for as long as the key does.
struct AcceptReplays {
  constexpr explicit AcceptReplays() {}  // so that a bare {} is no consent
};

// Both ends must have the same.
struct SecOcBits {
  enum class Kind : uint8_t { Counter, None, Toyota };  // of the freshness value

  static constexpr uint8_t kFewestMacBits = 24;
  static constexpr uint8_t kMostMacBits = 128;

  // The MAC covers `freshnessBits`, and a frame carries the low `sentFreshnessBits` of them.
  constexpr SecOcBits(size_t freshnessBits, size_t sentFreshnessBits, size_t macBits)
      : SecOcBits(Kind::Counter, freshnessBits, sentFreshnessBits, macBits) {}
  constexpr SecOcBits(AcceptReplays /*consent*/, size_t macBits)
      : SecOcBits(Kind::None, 0, 0, macBits) {}

  constexpr bool hasFreshness() const { return kind != Kind::None; }
  // What follows the payload.
  constexpr uint8_t trailerBytes() const { return (sentFreshness + mac + 7) / 8; }

  Status check() const {
    if (mac < kFewestMacBits || mac > kMostMacBits) {
      return Status::BadTagLength;
    }
    const bool fits = hasFreshness() ? freshness >= detail::secoc::kFewestFreshnessBits &&
                                           freshness <= detail::secoc::kMostFreshnessBits
                                     : freshness == 0;
    return fits && sentFreshness <= freshness ? Status::Ok : Status::BadFreshnessLength;
  }

  Kind kind;
  uint8_t freshness;
  uint8_t sentFreshness;
  uint8_t mac;

 private:
  friend constexpr SecOcBits secOcToyota();

  constexpr SecOcBits(Kind valueKind, size_t freshnessBits, size_t sentFreshnessBits,
                      size_t macBits)
      : kind(valueKind),
        freshness(detail::saturated(freshnessBits)),
        sentFreshness(detail::saturated(sentFreshnessBits)),
        mac(detail::saturated(macBits)) {}
};

constexpr SecOcBits secOcProfile1(size_t freshnessBits = detail::secoc::kMostFreshnessBits) {
  return SecOcBits(freshnessBits, 8, 24);
}

constexpr SecOcBits secOcProfile2(AcceptReplays consent) {
  return SecOcBits(consent, 24);
}

constexpr SecOcBits secOcProfile3(size_t freshnessBits = detail::secoc::kMostFreshnessBits) {
  return SecOcBits(freshnessBits, 4, 28);
}

// Profile 3, with the values of toyotaFreshness().
constexpr SecOcBits secOcToyota() {
  return SecOcBits(SecOcBits::Kind::Toyota, 46, 4, 28);
}

// The reset counter has 20 bits, and its low two come again at the end. A larger one gives a value
// that no call takes.
constexpr uint64_t toyotaFreshness(uint16_t trip, uint32_t reset, uint8_t message) {
  return reset >> 20 != 0
             ? ~uint64_t{0}
             : uint64_t{trip} << 30 | reset << 10 | uint32_t{message} << 2 | (reset & 3);
}

struct SecOcPduSpec : StreamSpec {
  // The MAC covers `dataIdentifier` and not the CAN identifier, so each stream of a key needs its
  // own.
  constexpr SecOcPduSpec(CanId canId, uint32_t dataIdentifier, size_t payloadBytes,
                         SecOcBits lengths)
      : StreamSpec(canId, payloadBytes,
                   lengths.hasFreshness() ? Mode::SecOc : Mode::SecOcWithoutFreshness,
                   lengths.mac / 8),
        dataId(dataIdentifier),
        bits(lengths) {}

  Status check(uint8_t frameBytes = kMaxFdFrameBytes) const {
    if (!id.valid() || dataId > 0xFFFF) {
      return Status::BadId;
    }
    const Status status = bits.check();
    if (status != Status::Ok) {
      return status;
    }
    return length == 0 || contentBytes() > frameBytes ? Status::WrongLength : Status::Ok;
  }

  constexpr StreamSpec stream() const { return StreamSpec(id, length, mode, tagBytes); }

  // Of a frame, before CAN FD's padding.
  constexpr unsigned contentBytes() const { return length + bits.trailerBytes(); }

  // For settings that pass check(). Without freshness the only value is 0.
  bool holds(const Freshness& value) const {
    return bits.hasFreshness() ? detail::secoc::fits(value, bits.freshness)
                               : !(Freshness() < value);
  }

  uint32_t dataId;  // of 16 bits; held wider, so that a CAN identifier is refused and not cut short
  SecOcBits bits;
};

namespace detail {
namespace secoc {

constexpr uint8_t kShortestTrailerBytes = SecOcBits::kFewestMacBits / 8;
constexpr uint8_t kLongestTrailerBytes = (kMostFreshnessBits + SecOcBits::kMostMacBits) / 8;

template <class Carrier>
constexpr uint8_t longestPayload() {
  return sizeof(Carrier::data) - kShortestTrailerBytes;
}

}  // namespace secoc

template <class Layout>
class PduWriter;
template <class Layout>
class PduReader;

// Cipher is the key's, such as SecOcAes. kBytes is the longest message that there is room for.
template <class Cipher, class Carrier, uint8_t kBytes>
struct PduLayout {
  static_assert(IsSecOc<Cipher>::kValue, "SecOC's frames need SecOC's key: name SecOcAes.");
  static_assert(Cipher::kLongestMessage >= 2 + kBytes + Freshness::kBytes,
                "this MAC cannot take SecOC's input");
  static_assert(kBytes != 0 && kBytes <= secoc::longestPayload<Carrier>(),
                "A SecOC message has 1 to 5 bytes in a classic frame, and up to 61 in CAN FD's.");

  using Spec = SecOcPduSpec;
  using FrameType = Carrier;

  using MessageLayout = PduLayout;
  template <class Named>
  using Writer = PduWriter<PduLayout>;
  template <class Named>
  using Reader = PduReader<PduLayout>;

  static constexpr uint8_t kLongestPayload = kBytes;

  static constexpr Spec noStream() { return Spec(standardId(0), 0, 0, secOcProfile1()); }

  static Status check(const Spec& spec) {
    if (spec.bits.mac > 8 * Cipher::kTagBytes) {
      return Status::BadTagLength;
    }
    return spec.length > kBytes ? Status::WrongLength : spec.check(sizeof(Carrier::data));
  }
};

template <class Cipher, class Carrier, uint8_t kBytes>
struct Keyed<PduLayout<Cipher, Carrier, kBytes>> : Keyed<Cipher> {};

}  // namespace detail

template <class Cipher, uint8_t kBytes = detail::secoc::longestPayload<Frame>()>
using SecOcPdu = detail::PduLayout<Cipher, Frame, kBytes>;

template <class Cipher, uint8_t kBytes = detail::secoc::longestPayload<FdFrame>()>
using FdSecOcPdu = detail::PduLayout<Cipher, FdFrame, kBytes>;

}  // namespace canseal
