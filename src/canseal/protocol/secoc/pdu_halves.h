// The Writer and Reader of ../whole/whole_format.h, by which a Node runs SecOcPdu and FdSecOcPdu.
// The freshness value is then the stream's counter.
#pragma once

#include <stdint.h>
#include <string.h>

#include "../control_tags.h"
#include "../stream.h"
#include "../tuned/recent_frames.h"
#include "pdu_frame.h"

namespace canseal {
namespace detail {

template <class Layout>
class PduHalf {
 protected:
  using Cipher = typename Keyed<Layout>::Type;

 public:
  using Spec = SecOcPduSpec;
  using FrameType = typename Layout::FrameType;

  static constexpr uint8_t kLongestMessage = Layout::kLongestPayload;
  static constexpr bool kHasSeal = false;

  constexpr explicit PduHalf(const Spec& spec) : spec_(spec) {}

  static const CanId* sealId() { return nullptr; }
  static const CanId* sealIdOf(const Spec& /*spec*/) { return nullptr; }
  static uint8_t frames(const StreamSpec& /*spec*/) { return 1; }
  static bool needsGuessLimit(const StreamSpec& spec) { return spec.tagBytes < kSealTagBytes; }

  Status check(const StreamSpec& /*spec*/) const {
    const SecOcBits bits = spec_.bits;
    const bool suitsNode = bits.freshness >= kCounterBits && bits.sentFreshness >= kFewestSentBits;
    return suitsNode || !bits.hasFreshness() ? Layout::check(spec_) : Status::BadFreshnessLength;
  }

  uint16_t dataId() const { return static_cast<uint16_t>(spec_.dataId); }

  // A control frame's tag is the MAC of one block that begins with its stream's identifier, low
  // byte first. True if one of this stream's inputs could be such a block.
  bool mimicsControlOf(const CanId& id) const {
    const uint8_t inputBytes = 2 + spec_.length + (spec_.bits.freshness + 7) / 8;
    return inputBytes == format::kNonceBytes + sizeof(control::Challenge) &&
           dataId() == __builtin_bswap16(static_cast<uint16_t>(id.value));
  }

  // Those of profile 1's own layout, so that the two work together.
  static void writeControlTag(const Key<Cipher>& key, const StreamSpec& spec,
                              const control::Challenge& challenge, const uint8_t* counter,
                              uint8_t* tag) {
    control::writeTag(key, spec, challenge, counter, tag);
  }

  // The payload is in the MAC's first block, so nothing can be done ahead.
  static void prepare(const Key<Cipher>& /*key*/, const Stream& /*stream*/) {}

 protected:
  static constexpr uint8_t kCounterBits = 8 * Counter::kBytes;
  // With fewer, the frames that overtake a sync on the bus would put it out of reach.
  static constexpr uint8_t kFewestSentBits = 4;

  Spec spec_;
};

template <class Layout>
class PduWriter : public PduHalf<Layout> {
  using Cipher = typename Keyed<Layout>::Type;

 public:
  using PduHalf<Layout>::PduHalf;

  // A Node asks for the frame before send() returns.
  struct Sealing {
    const uint8_t* payload;
    Freshness freshness;
  };

  static void start(const Key<Cipher>& /*key*/, const Stream& stream, const uint8_t* payload,
                    Sealing& sealing) {
    sealing = {payload, stream.next};
  }

  void writeFrame(const Key<Cipher>& key, const StreamSpec& /*spec*/, const Sealing& sealing,
                  uint8_t /*index*/, typename Layout::FrameType& frame) const {
    secoc::writeFrame(key, this->spec_, sealing.freshness, sealing.payload, frame);
  }
};

template <class Layout>
class PduReader : public PduHalf<Layout> {
  using Cipher = typename Keyed<Layout>::Type;
  using Carrier = typename Layout::FrameType;

 public:
  using PduHalf<Layout>::PduHalf;

  static bool isBody(const StreamSpec& /*spec*/, const Carrier& /*frame*/) { return false; }
  static Status keepBody(const StreamSpec& /*spec*/, const Carrier& /*frame*/) {
    return Status::WrongLength;
  }
  static bool awaitsSeal() { return false; }
  static void noteNewCounter() {}
  static void passOver() {}

  Status verify(const Key<Cipher>& key, Stream& stream, const Carrier& frame, uint8_t* payload) {
    const SecOcPduSpec& spec = this->spec_;
    if (!secoc::hasShape(frame, spec.contentBytes())) {
      return Status::WrongLength;
    }
    const uint8_t* const trailer = frame.data + spec.length;
    const uint8_t* const print = secoc::printOf(spec, frame);
    Freshness value;
    const bool exists = secoc::reconstruct(stream.next, trailer, spec.bits.sentFreshness, value);
    const uint8_t lowByte = secoc::lowSentByte(value, spec.bits.sentFreshness);
    // The bus repeats a frame by itself after some errors, and that must not cost a guess.
    if (spec.bits.hasFreshness() && last_.holds(print, lowByte)) {
      return Status::Duplicate;
    }
    if (!exists || !secoc::fits(value, this->kCounterBits) ||
        !secoc::isAuthentic(key, spec, value, frame)) {
      return Status::BadTag;
    }
    if (spec.bits.hasFreshness()) {
      last_.remember(print, lowByte);
      stream.next.setTop(value.low48Bits(), Counter::kBytes);
      stream.next.add(1);
    }
    memcpy(payload, frame.data, spec.length);
    return Status::Ok;
  }

 private:
  RecentFrames<1> last_;
};

}  // namespace detail
}  // namespace canseal
