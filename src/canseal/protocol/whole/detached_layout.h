// A message's body in frames with no header, and then a seal on an identifier of its own.
#pragma once

#include <stdint.h>
#include <string.h>

#include "../../base/secret.h"
#include "latest_body.h"
#include "whole_format.h"

namespace canseal {
namespace detail {

// The bases put small members before the cipher's state: an AVR reaches an object's start sooner.
struct SealAddress {
  CanId id;
};

template <class Named, class FrameType, uint8_t kBytes>
class DetachedFormat : SealAddress, public WholeFormat<Named, FrameType, kBytes> {
  static_assert(kBytes >= 1 && kBytes <= kMaxWholeBytes, "A detached seal covers 1 to 64 bytes.");

 public:
  using Spec = DetachedSpec;

  static constexpr bool kHasSeal = true;

  constexpr explicit DetachedFormat(const Spec& spec) : SealAddress{spec.sealId} {}

  const CanId* sealId() const { return &this->id; }
  static const CanId* sealIdOf(const Spec& spec) { return &spec.sealId; }

  Status check(const StreamSpec& spec) const {
    const CanId& seal = *sealId();
    if (!seal.valid() || seal.extended != spec.id.extended || seal == spec.id) {
      return Status::BadSealId;
    }
    return this->checkMessage(spec);
  }

  CANSEAL_INLINE static uint8_t frames(const StreamSpec& spec) {
    return kBytes <= kFrameBytes ? 2 : 1 + (spec.length + kFrameBytes - 1) / kFrameBytes;
  }

 protected:
  static constexpr uint8_t kFrameBytes = sizeof(FrameType::data);
};

template <class Named, class FrameType, uint8_t kBytes>
class DetachedWriter : public DetachedFormat<Named, FrameType, kBytes> {
  using Format = DetachedFormat<Named, FrameType, kBytes>;
  using Cipher = typename Keyed<Named>::Type;
  using Format::codec_;
  using Format::kFrameBytes;

 public:
  using Format::Format;

  struct Sealing {
    Counter counter;
    uint8_t tag[kSealTagBytes];
    uint8_t body[kBytes];
  };

  CANSEAL_INLINE void start(const Key<Cipher>& key, const Stream& stream, const uint8_t* payload,
                            Sealing& sealing) {
    copyQuickly(sealing.counter, stream.next);
    codec_.sealBody(key, stream.spec, stream.next, payload, sealing.body, sealing.tag);
  }

  CANSEAL_INLINE void writeFrame(const Key<Cipher>& key, const StreamSpec& spec, Sealing& sealing,
                                 uint8_t index, FrameType& frame) {
    if (index + 1 != Format::frames(spec)) {
      const uint8_t offset = kBytes <= kFrameBytes ? 0 : index * kFrameBytes;
      const uint8_t left = spec.length - offset;
      const uint8_t content = left < kFrameBytes ? left : kFrameBytes;
      copyBytes<kFrameBytes>(frame.data, sealing.body + offset, content);
      writeEnvelope(frame, spec.id, content);
    } else {
      codec_.sealTag(key, spec, sealing.counter, sealing.body, sealing.tag);
      copyQuickly<kSealTagBytes>(frame.data, sealing.tag);
      frame.data[kSealTagBytes] = sealing.counter.wireByte();
      writeEnvelope(frame, *this->sealId(), kMaxFrameBytes);
    }
  }
};

// A member that takes no room unless it is used.
template <class Type, bool kUsed>
struct Optional {
  Type* get() { return &value; }

  Type value;
};

template <class Type>
struct Optional<Type, false> {
  static Type* get() { return nullptr; }
};

// Both are secret until a seal matches.
template <uint8_t kBytes>
struct Opened {
  uint8_t tag[kSealTagBytes];
  uint8_t payload[kBytes];
};

template <class FrameType, uint8_t kBytes, bool kWorksAhead>
class Unsealed {
 protected:
  constexpr Unsealed() : body_(), ahead_() {}

  bool awaitsSeal_ = false;
  bool failedOnce_ = false;
  bool opened_ = false;
  LatestBody<FrameType, kBytes> body_;
  Optional<Opened<kBytes>, kWorksAhead> ahead_;
};

template <class Named, class FrameType, uint8_t kBytes,
          bool kWorksAhead = WholeCodec<Named, kBytes>::kWorksAhead>
class DetachedReader : Unsealed<FrameType, kBytes, kWorksAhead>,
                       public DetachedFormat<Named, FrameType, kBytes> {
  using Format = DetachedFormat<Named, FrameType, kBytes>;
  using Kept = Unsealed<FrameType, kBytes, kWorksAhead>;
  using Cipher = typename Keyed<Named>::Type;
  using Format::codec_;
  using Kept::ahead_;
  using Kept::awaitsSeal_;
  using Kept::body_;
  using Kept::failedOnce_;
  using Kept::opened_;

 public:
  constexpr explicit DetachedReader(const DetachedSpec& spec) : Kept(), Format(spec) {}

  static CANSEAL_INLINE bool isBody(const StreamSpec& spec, const FrameType& frame) {
    return sameId(frame.id, spec.id);
  }

  CANSEAL_INLINE Status keepBody(const StreamSpec& spec, const FrameType& frame) {
    bool ends = false;
    const Status status = body_.add(frame, spec.length, ends);
    if (status != Status::Ok) {
      return status;
    }
    if (awaitsSeal_) {
      body_.noteMissedSeal();
    }
    awaitsSeal_ = ends;
    failedOnce_ = false;
    forgetOpened();
    return Status::BodyKept;
  }

  bool awaitsSeal() const { return awaitsSeal_; }

  // The body stays, since a sync may come between it and its seal.
  void noteNewCounter() { forgetOpened(); }

  void passOver() {
    body_.noteSeal();
    body_.clear();
    awaitsSeal_ = false;
    forgetOpened();
  }

  // While a seal is on its way, this opens the body as if no message had been lost.
  CANSEAL_INLINE void prepare(const Key<Cipher>& key, const Stream& stream) {
    if (!awaitsSeal_ || !hasOpened(key)) {
      forgetOpened();
      prepareCipher(key, stream);
      if (mayOpenAhead() && !stream.next.exhausted()) {
        openPrepared(key, stream.spec);
      }
    }
  }

  bool mayOpenAhead() const { return kWorksAhead && awaitsSeal_ && body_.isInStep(); }

  // The two halves of prepare(), for a caller that has just kept a body which it may open.
  CANSEAL_INLINE void prepareCipher(const Key<Cipher>& key, const Stream& stream) {
    Format::prepare(key, stream);
  }

  CANSEAL_INLINE void openPrepared(const Key<Cipher>& key, const StreamSpec& spec) {
    if (kWorksAhead) {
      opened_ = true;
      codec_.openPrepared(key, spec, body_.bytes(), ahead_.get()->payload, ahead_.get()->tag);
    }
  }

  CANSEAL_INLINE Status verify(const Key<Cipher>& key, Stream& stream, const FrameType& seal,
                               uint8_t* payload) {
    if (lengthOf(seal) != kMaxFrameBytes) {
      return Status::WrongLength;
    }
    body_.noteSeal();
    if (seal.data[kSealTagBytes] != stream.next.wireByte() || !hasOpened(key)) {
      return verifyAfresh(key, stream, seal.data, payload);
    }
    opened_ = false;
    return conclude(*ahead_.get(), stream, seal.data, 1, payload);
  }

  static const uint8_t* tagOf(const StreamSpec& /*spec*/, const FrameType& seal) {
    return seal.data;
  }

  static uint8_t counterByteOf(const StreamSpec& /*spec*/, const FrameType& seal) {
    return seal.data[kSealTagBytes];
  }

 private:
  CANSEAL_INLINE bool hasOpened(const Key<Cipher>& key) const {
    return kWorksAhead && opened_ && codec_.lastWorkedWith(key);
  }

  CANSEAL_INLINE void forgetOpened() {
    if (kWorksAhead && opened_) {
      opened_ = false;
      wipeQuickly<sizeof(Opened<kBytes>)>(ahead_.get());
    }
  }

  CANSEAL_OUTLINE Status verifyAfresh(const Key<Cipher>& key, Stream& stream, const uint8_t* seal,
                                      uint8_t* payload) {
    Counter counter;
    const Status status = findCounter(stream.next, seal[kSealTagBytes], counter);
    if (status != Status::Ok || !body_.complete(stream.spec.length)) {
      return status != Status::Ok ? status : Status::BodyMissing;
    }
    forgetOpened();
    Opened<kBytes> opened;
    codec_.open(key, stream.spec, counter, body_.bytes(), opened.payload, opened.tag);
    return conclude(opened, stream, seal, counter.wireByte() - stream.next.wireByte() + 1, payload);
  }

  CANSEAL_INLINE Status conclude(Opened<kBytes>& opened, Stream& stream, const uint8_t* seal,
                                 uint8_t steps, uint8_t* payload) {
    const bool authentic = equalQuickly<kSealTagBytes>(opened.tag, seal);
    if (authentic) {
      copyBytes<kBytes>(payload, opened.payload, stream.spec.length);
      stream.next.add(steps);
    }
    if (kBytes <= kMaxMessageBytes) {
      wipeQuickly<sizeof opened>(&opened);
    } else {
      wipe(&opened, kSealTagBytes + stream.spec.length);
    }
    // A body outlives one false seal. More would let each of them cost a run of the cipher.
    if (authentic || failedOnce_) {
      body_.clear();
    }
    failedOnce_ = true;
    awaitsSeal_ = false;
    return authentic ? Status::Ok : Status::BadTag;
  }
};

template <class FrameType, uint8_t kBytes>
struct DetachedLayout {
  template <class Named>
  using Writer = DetachedWriter<Named, FrameType, kBytes>;
  template <class Named>
  using Reader = DetachedReader<Named, FrameType, kBytes>;
};

}  // namespace detail
}  // namespace canseal
