// What the layouts of whole messages share, and what a node, Sealer and Opener ask of each.
//
// A wrapper such as Detached<> names its layout as `MessageLayout`, which has two class templates
// on the name that the sketch gave. Both are built from a Spec, and have:
//   using Spec; using FrameType;                // Frame or FdFrame
//   static constexpr uint8_t kLongestMessage;
//   static constexpr bool kHasSeal;
//   Status check(const StreamSpec&) const;
//   const CanId* sealId() const;                // or null
//   static const CanId* sealIdOf(const Spec&);  // the same
//   uint8_t frames(const StreamSpec&) const;
//   bool needsGuessLimit(const StreamSpec&) const;
//   void writeControlTag(key, spec, challenge, counter, tag) const;
//   void prepare(key, const Stream&);           // for the stream's next counter; may repeat
//   bool isPrepared(key, const Stream&) const;
//
// Writer:
//   struct Sealing;                             // one message on its way
//   void start(key, const Stream&, payload, Sealing&);  // the caller then spends the counter
//   void writeFrame(key, spec, Sealing&, index, FrameType&);  // each index in turn
//
// Reader, for frames on the stream's identifiers that are not remote:
//   bool isBody(spec, frame) const;             // else it has a tag
//   Status keepBody(spec, frame);               // BodyKept, or why not
//   bool awaitsSeal() const;
//   void passOver();                            // in place of verify()
//   void noteNewCounter();                      // whenever the counter moves outside verify()
//   Status verify(key, Stream&, frame, payload);  // only Ok moves the counter or writes a byte
//   const uint8_t* tagOf(spec, frame) const;
//   uint8_t counterByteOf(spec, frame) const;
#pragma once

#include <stdint.h>
#include <string.h>

#include "../../base/fd_frame.h"
#include "../../base/inlining.h"
#include "../../base/status.h"
#include "../stream.h"
#include "whole_codec.h"

namespace canseal {
namespace detail {

template <class Named, class = void>
struct IsWhole {
  static constexpr bool kValue = false;
};

template <class Named>
struct IsWhole<Named, decltype(void(sizeof(typename Named::MessageLayout)))> {
  static constexpr bool kValue = true;
};

template <class Cipher, class = void>
struct TakesWholeMessages {
  static constexpr bool kValue = true;
};

template <class Cipher>
struct TakesWholeMessages<Cipher, decltype(void(Cipher::kCompactOnly))> {
  static constexpr bool kValue = false;
};

CANSEAL_INLINE uint8_t lengthOf(const Frame& frame) {
  return frame.dlc;
}

CANSEAL_INLINE uint8_t lengthOf(const FdFrame& frame) {
  return frame.length;
}

// Sets all but the first `content` bytes of data.
CANSEAL_INLINE void writeEnvelope(Frame& frame, const CanId& id, uint8_t content) {
  copyQuickly(frame.id, id);
  frame.remote = false;
  frame.dlc = content;
  for (; content != kMaxFrameBytes; ++content) {
    frame.data[content] = 0;
  }
}

inline void writeEnvelope(FdFrame& frame, const CanId& id, uint8_t content) {
  frame.id = id;
  frame.remote = false;
  frame.fd = frame.fast = true;
  frame.length = fdLengthFor(content);
  memset(frame.data + content, 0, frame.length - content);
}

// Whether the frame is what writeEnvelope() makes of so much content.
CANSEAL_INLINE Status checkEnvelope(const Frame& frame, uint8_t content) {
  return frame.dlc == content ? Status::Ok : Status::WrongLength;
}

inline Status checkEnvelope(const FdFrame& frame, uint8_t content) {
  if (frame.length != fdLengthFor(content)) {
    return Status::WrongLength;
  }
  uint8_t padding = 0;
  for (; content != frame.length; ++content) {
    padding |= frame.data[content];
  }
  return padding == 0 ? Status::Ok : Status::BadPadding;
}

// The one counter that a frame's low byte allows.
CANSEAL_INLINE Status findCounter(const Counter& next, uint8_t lowByte, Counter& counter) {
  const uint8_t lost = lowByte - next.wireByte();
  if (lost == 0xFF) {
    return Status::Duplicate;
  }
  copyQuickly(counter, next);
  counter.add(lost);
  return counter.exhausted() ? Status::CounterExhausted : Status::Ok;
}

template <class Named, class Carrier, uint8_t kBytes>
class WholeFormat {
 protected:
  using Cipher = typename Keyed<Named>::Type;

  static_assert(Cipher::kUse != CipherUse::BenchmarkOnly,
                "This cipher's tag is easy to forge once it is cut short, so it cannot have a "
                "detached seal or CAN FD frames. Choose another.");
  static_assert(!IsSecOc<Cipher>::kValue, "A SecOC key has only SecOC's frames.");
  static_assert(TakesWholeMessages<Cipher>::kValue,
                "Another library's cipher takes 4 bytes at a time. For a detached seal or CAN FD "
                "frames, name one of CanSeal's own.");
  static_assert(Cipher::kNonceBytes >= format::kNonceBytes,
                "CanSeal needs a cipher with a nonce of at least 12 bytes");

 public:
  using FrameType = Carrier;

  static constexpr uint8_t kLongestMessage = kBytes;

  static bool needsGuessLimit(const StreamSpec& spec) { return spec.tagBytes < kSealTagBytes; }

  static void writeControlTag(const Key<Cipher>& key, const StreamSpec& spec,
                              const control::Challenge& challenge, const uint8_t* counter,
                              uint8_t* tag) {
    control::writeTag<Cipher, WholeControlTag<Cipher>>(key, spec, challenge, counter, tag);
  }

  CANSEAL_INLINE void prepare(const Key<Cipher>& key, const Stream& stream) {
    codec_.prepare(key, stream.spec, stream.next);
  }

  bool isPrepared(const Key<Cipher>& key, const Stream& stream) const {
    return codec_.isPreparedFor(key, stream.next);
  }

 protected:
  constexpr WholeFormat() : codec_() {}

  static Status checkMessage(const StreamSpec& spec) {
    if (!spec.id.valid()) {
      return Status::BadId;
    }
    if (spec.tagBytes > Cipher::kTagBytes) {
      return Status::BadTagLength;
    }
    if (spec.length == 0 || spec.length > kBytes) {
      return Status::WrongLength;
    }
    const bool encrypts = spec.mode == Mode::Aead && Consent<Named>::kMayEncrypt;
    return encrypts || spec.mode == Mode::Auth ? Status::Ok : Status::BadMode;
  }

  WholeCodec<Named, kBytes> codec_;
};

}  // namespace detail
}  // namespace canseal
