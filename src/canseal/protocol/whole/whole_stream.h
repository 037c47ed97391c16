// Sealer and Opener for whole messages, for sketches that keep their own counters. They do no I/O,
// and are not for use in an interrupt handler.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "../message.h"
#include "../opener.h"
#include "../sealer.h"
#include "../tuned/recent_frames.h"
#include "layouts.h"

namespace canseal {
namespace detail {

// Half is a layout's Writer or Reader.
template <class Named, class Half>
class WholeEnd {
 public:
  using Spec = typename Half::Spec;
  using FrameType = typename Half::FrameType;
  using NextCounter = Counter;
  using KeyType = Key<typename Keyed<Named>::Type>;

  // The key must outlive this object.
  constexpr WholeEnd(const KeyType& key, const Spec& spec)
      : key_(key), stream_(spec.stream()), half_(spec) {}
  WholeEnd(const KeyType&&, const Spec&) = delete;
  // A copy would go through the same counters again.
  WholeEnd(const WholeEnd&) = delete;
  WholeEnd& operator=(const WholeEnd&) = delete;

  // `first` must lie above every counter that this key has sealed or accepted on this identifier,
  // before a reset too. It never moves back (CounterReused). A failed call changes nothing.
  CANSEAL_MUST_CHECK Status begin(const Counter& first) {
    const Status status = half_.check(stream_.spec);
    if (status != Status::Ok) {
      return status;
    }
    if (!key_.isSet()) {
      return Status::NoKey;
    }
    if (first.exhausted()) {
      return Status::CounterExhausted;
    }
    if (first < stream_.next) {
      return Status::CounterReused;
    }
    stream_.next = first;
    started_ = true;
    return Status::Ok;
  }

  bool started() const { return started_; }
  bool isPrepared() const { return half_.isPrepared(key_, stream_); }

  // The counter of the next message.
  const Counter& nextCounter() const { return stream_.next; }
  const StreamSpec& spec() const { return stream_.spec; }

 protected:
  CANSEAL_INLINE Status readiness() const {
    if (!started_) {
      return Status::NotStarted;
    }
    if (!key_.isSet()) {
      return Status::NoKey;
    }
    return stream_.next.exhausted() ? Status::CounterExhausted : Status::Ok;
  }

  const KeyType& key_;
  bool started_ = false;
  Stream stream_;
  Half half_;
};

template <class Named>
class WholeSealer : public WholeEnd<Named, WriterOf<Named>> {
  using End = WholeEnd<Named, WriterOf<Named>>;
  using End::half_;
  using End::key_;
  using End::stream_;

 public:
  using End::End;

  // Does the part of the next message that needs no payload. Call it while idle, or never.
  void prepare() {
    if (framesLeft_ == 0 && this->readiness() == Status::Ok) {
      half_.prepare(key_, stream_);
    }
  }

  // Spends one counter, whether or not the frames are ever sent; on failure it spends none. Frames
  // of the last message that nextFrame() has not given yet are gone either way.
  CANSEAL_MUST_CHECK Status seal(const void* payload, size_t length) {
    framesLeft_ = 0;
    const Status status = this->readiness();
    if (status != Status::Ok) {
      return status;
    }
    if (length != stream_.spec.length || payload == nullptr) {
      return Status::WrongLength;
    }
    half_.start(key_, stream_, static_cast<const uint8_t*>(payload), sealing_);
    stream_.next.add(1);
    framesLeft_ = half_.frames(stream_.spec);
    generation_ = key_.generation();
    return Status::Ok;
  }

  // The message's frames in the order in which they must leave, and then false. Start each on its
  // way before asking for the next: a seal's tag is computed here. A new key ends the message.
  CANSEAL_MUST_CHECK bool nextFrame(typename End::FrameType& frame) {
    if (framesLeft_ == 0 || !sameWord(key_.generation(), generation_)) {
      framesLeft_ = 0;
      return false;
    }
    const uint8_t index = half_.frames(stream_.spec) - framesLeft_--;
    half_.writeFrame(key_, stream_.spec, sealing_, index, frame);
    return true;
  }

 private:
  uint8_t framesLeft_ = 0;
  uint32_t generation_ = 0;
  typename WriterOf<Named>::Sealing sealing_ = {};
};

template <class Named, uint8_t kRemembered>
class WholeOpener : public WholeEnd<Named, ReaderOf<Named>> {
  using Reader = ReaderOf<Named>;
  using End = WholeEnd<Named, Reader>;
  using End::half_;
  using End::key_;
  using End::stream_;

 public:
  using End::End;
  using FrameType = typename End::FrameType;

  // It drops a body that waits for its seal.
  CANSEAL_MUST_CHECK Status begin(const Counter& first) {
    const Status status = End::begin(first);
    if (status == Status::Ok) {
      half_.passOver();
    }
    return status;
  }

  // Does the part of the next message that needs no frame. Call it while idle, or never.
  CANSEAL_OUTLINE void prepare() {
    if (this->readiness() == Status::Ok) {
      half_.prepare(key_, stream_);
    }
  }

  // For the frames of both identifiers, in the order of their arrival. A body's frames give
  // BodyKept, and the last of them computes the tag that its seal should have. Ok puts the message
  // at the start of the buffer. Any other result leaves the buffer as it was.
  CANSEAL_MUST_CHECK CANSEAL_INLINE Status open(const FrameType& frame, void* buffer, size_t size) {
    const bool fits = size >= stream_.spec.length && buffer != nullptr;
    return fits ? take(frame, static_cast<uint8_t*>(buffer)) : Status::WrongLength;
  }

  // Unless the result is Ok, `message` is all zeros.
  CANSEAL_MUST_CHECK CANSEAL_INLINE Status open(const FrameType& frame, Message& message) {
    static_assert(Reader::kLongestMessage <= kMaxMessageBytes,
                  "A Message holds 8 bytes: call open(frame, buffer, sizeof buffer).");
    wipeQuickly<sizeof message>(&message);
    const Status status = take(frame, message.data);
    if (status == Status::Ok) {
      message.length = stream_.spec.length;
    }
    return status;
  }

 private:
  CANSEAL_OUTLINE Status take(const FrameType& frame, uint8_t* payload) {
    const Status status = this->readiness();
    if (status != Status::Ok) {
      return status;
    }
    const bool isBody = half_.isBody(stream_.spec, frame);
    if (!isBody && !sameId(frame.id, Reader::kHasSeal ? *half_.sealId() : stream_.spec.id)) {
      return Status::WrongId;
    }
    if (frame.remote) {
      return Status::RemoteFrame;
    }
    if (!isBody) {
      return takeTag(frame, payload);
    }
    const Status kept = half_.keepBody(stream_.spec, frame);
    return kept == Status::BodyKept ? openAhead(HasSeal<Reader::kHasSeal>()) : kept;
  }

  template <bool>
  struct HasSeal {};

  static Status openAhead(HasSeal<false> /*layout*/) { return Status::BodyKept; }

  CANSEAL_INLINE Status openAhead(HasSeal<true> /*layout*/) {
    return half_.mayOpenAhead() ? prepareAndOpen() : Status::BodyKept;
  }

  // Two small functions save fewer registers between them than one that does both.
  CANSEAL_OUTLINE Status prepareAndOpen() {
    half_.prepareCipher(key_, stream_);
    return openPrepared();
  }

  CANSEAL_OUTLINE Status openPrepared() {
    half_.openPrepared(key_, stream_.spec);
    return Status::BodyKept;
  }

  CANSEAL_OUTLINE Status takeTag(const FrameType& frame, uint8_t* payload) {
    const StreamSpec& spec = stream_.spec;
    const Status status = half_.verify(key_, stream_, frame, payload);
    if (status != Status::Ok) {
      return nameRefusal(status, frame);
    }
    recent_.remember(half_.tagOf(spec, frame), half_.counterByteOf(spec, frame));
    return status;
  }

  CANSEAL_OUTLINE Status nameRefusal(Status status, const FrameType& frame) const {
    const StreamSpec& spec = stream_.spec;
    const bool seen = status == Status::BadTag &&
                      recent_.holds(half_.tagOf(spec, frame), half_.counterByteOf(spec, frame));
    return seen ? Status::Replay : status;
  }

  RecentFrames<kRemembered> recent_;
};

}  // namespace detail

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a template's name
#define CANSEAL_WHOLE_ENDS(Layout)                                                            \
  template <class Cipher, uint8_t kBytes>                                                     \
  class Sealer<Layout<Cipher, kBytes>> : public detail::WholeSealer<Layout<Cipher, kBytes>> { \
   public:                                                                                    \
    using detail::WholeSealer<Layout<Cipher, kBytes>>::WholeSealer;                           \
  };                                                                                          \
  template <class Cipher, uint8_t kBytes, uint8_t kRemembered>                                \
  class Opener<Layout<Cipher, kBytes>, kRemembered>                                           \
      : public detail::WholeOpener<Layout<Cipher, kBytes>, kRemembered> {                     \
   public:                                                                                    \
    using detail::WholeOpener<Layout<Cipher, kBytes>, kRemembered>::WholeOpener;              \
  }
// NOLINTEND(bugprone-macro-parentheses)
CANSEAL_WHOLE_ENDS(Detached);
CANSEAL_WHOLE_ENDS(FdDetached);
CANSEAL_WHOLE_ENDS(FdInline);
#undef CANSEAL_WHOLE_ENDS

}  // namespace canseal
