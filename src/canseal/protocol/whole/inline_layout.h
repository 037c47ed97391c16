// A message in one CAN FD frame: body, tag, the counter's low byte, and zeros.
#pragma once

#include <stdint.h>
#include <string.h>

#include "../../base/secret.h"
#include "whole_format.h"

namespace canseal {
namespace detail {

template <class Named, uint8_t kBytes>
class InlineFormat : public WholeFormat<Named, FdFrame, kBytes> {
  static_assert(kBytes >= 1 && kBytes <= kMaxInlineBytes,
                "One CAN FD frame holds 1 to 59 bytes beside its tag. FdDetached<> holds 64.");

 public:
  using Spec = InlineSpec;

  static constexpr bool kHasSeal = false;

  constexpr explicit InlineFormat(const Spec& /*spec*/) {}

  static const CanId* sealId() { return nullptr; }
  static const CanId* sealIdOf(const Spec& /*spec*/) { return nullptr; }
  static uint8_t frames(const StreamSpec& /*spec*/) { return 1; }

  Status check(const StreamSpec& spec) const {
    if (spec.tagBytes == 0 || spec.tagBytes % 4 != 0 || spec.tagBytes > kMaxInlineTagBytes) {
      return Status::BadTagLength;
    }
    const Status status = this->checkMessage(spec);
    return status == Status::Ok && content(spec) > kMaxFdFrameBytes ? Status::WrongLength : status;
  }

 protected:
  static uint8_t content(const StreamSpec& spec) { return spec.length + spec.tagBytes + 1; }
};

template <class Named, uint8_t kBytes>
class InlineWriter : public InlineFormat<Named, kBytes> {
  using Format = InlineFormat<Named, kBytes>;
  using Cipher = typename Keyed<Named>::Type;

 public:
  using Format::Format;

  struct Sealing {
    uint8_t content[kBytes + kMaxInlineTagBytes < kMaxFdFrameBytes ? kBytes + kMaxInlineTagBytes + 1
                                                                   : kMaxFdFrameBytes];
  };

  void start(const Key<Cipher>& key, const Stream& stream, const uint8_t* payload,
             Sealing& sealing) {
    const StreamSpec& spec = stream.spec;
    uint8_t* const tag = sealing.content + spec.length;
    this->codec_.sealBody(key, spec, stream.next, payload, sealing.content, tag);
    this->codec_.sealTag(key, spec, stream.next, sealing.content, tag);
    tag[spec.tagBytes] = stream.next.wireByte();
  }

  static void writeFrame(const Key<Cipher>& /*key*/, const StreamSpec& spec, const Sealing& sealing,
                         uint8_t /*index*/, FdFrame& frame) {
    memcpy(frame.data, sealing.content, Format::content(spec));
    writeEnvelope(frame, spec.id, Format::content(spec));
  }
};

template <class Named, uint8_t kBytes>
class InlineReader : public InlineFormat<Named, kBytes> {
  using Format = InlineFormat<Named, kBytes>;
  using Cipher = typename Keyed<Named>::Type;

 public:
  using Format::Format;

  static bool isBody(const StreamSpec& /*spec*/, const FdFrame& /*frame*/) { return false; }
  static Status keepBody(const StreamSpec& /*spec*/, const FdFrame& /*frame*/) {
    return Status::WrongLength;
  }
  static bool awaitsSeal() { return false; }
  static void noteNewCounter() {}
  static void passOver() {}

  Status verify(const Key<Cipher>& key, Stream& stream, const FdFrame& frame, uint8_t* payload) {
    const StreamSpec& spec = stream.spec;
    Counter counter;
    Status status = checkEnvelope(frame, Format::content(spec));
    if (status == Status::Ok) {
      status = findCounter(stream.next, counterByteOf(spec, frame), counter);
    }
    if (status != Status::Ok) {
      return status;
    }
    uint8_t opened[kBytes];
    uint8_t expected[kMaxInlineTagBytes];
    this->codec_.open(key, spec, counter, frame.data, opened, expected);
    const bool authentic = tagMatches(expected, tagOf(spec, frame), spec.tagBytes);
    if (authentic) {
      memcpy(payload, opened, spec.length);
      stream.next = counter;
      stream.next.add(1);
    }
    wipe(opened, spec.length);
    return authentic ? Status::Ok : Status::BadTag;
  }

  static const uint8_t* tagOf(const StreamSpec& spec, const FdFrame& frame) {
    return frame.data + spec.length;
  }

  static uint8_t counterByteOf(const StreamSpec& spec, const FdFrame& frame) {
    return tagOf(spec, frame)[spec.tagBytes];
  }
};

template <uint8_t kBytes>
struct InlineLayout {
  template <class Named>
  using Writer = InlineWriter<Named, kBytes>;
  template <class Named>
  using Reader = InlineReader<Named, kBytes>;
};

}  // namespace detail
}  // namespace canseal
