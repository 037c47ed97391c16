// How a message lies in its frames. Without flags it is the study's single frame, of 4 + 3 + 1
// bytes. -DBENCH_LAYOUT= names another from `layouts` below, -DBENCH_TAG_BYTES= gives its tag's
// length where there is a choice, and -DBENCH_FD makes its frames CAN FD's. -DBENCH_LONGEST=8
// keeps room only for short messages, as a sketch that has no others would.
#pragma once

#include <CanSeal.h>

#include "bench_cipher.h"
#include "bench_restarts.h"

#ifndef BENCH_TAG_BYTES
#define BENCH_TAG_BYTES 0  // the layout's usual one
#endif

#ifndef BENCH_LONGEST
#define BENCH_LONGEST 64
#endif

namespace bench {

constexpr uint16_t kSecOcDataId = 0x123;

// The body outranks its seal, so the controller sends them in their order.
constexpr canseal::CanId sealIdOf(canseal::CanId body) {
  return canseal::CanId{body.value + 1, body.extended};
}

// The ways in which a Sealer hands out a message's frames.
struct OneFrame {};
struct BothAtOnce {};
struct OneByOne {};

namespace layouts {

#ifdef BENCH_FD
template <class Classic, class Fd>
using OnThisBus = Fd;
#else
template <class Classic, class Fd>
using OnThisBus = Classic;
#endif

using BusFrame = OnThisBus<canseal::Frame, canseal::FdFrame>;

constexpr uint8_t tagBytesOr(uint8_t usual) {
  return BENCH_TAG_BYTES != 0 ? BENCH_TAG_BYTES : usual;
}

constexpr uint8_t atMost(uint8_t bytes) {
  return bytes < BENCH_LONGEST ? bytes : BENCH_LONGEST;
}

// What a layout has unless it says otherwise.
template <class Algorithm>
struct Usual {
  using Keyed = Algorithm;  // as in Key<Keyed>
  using Frame = canseal::Frame;
  static constexpr uint8_t kUsualPayloadBytes = 4;
  static constexpr bool kOpensIntoBuffer = false;  // and not into a Message

  static constexpr bool has(canseal::Mode mode) {
    return kMayEncrypt || mode == canseal::Mode::Auth;
  }
  static constexpr uint8_t countersFor(uint8_t /*payloadBytes*/) { return 1; }
  static constexpr uint8_t framesFor(uint8_t /*payloadBytes*/) { return 1; }
};

template <class Algorithm>
struct Study : Usual<Algorithm> {
  using Sending = canseal::Sealer<Algorithm>;
  using Receiving = canseal::Opener<Algorithm>;
  using Sealing = OneFrame;
  static constexpr uint8_t kLongest = canseal::kMaxBodyBytes;

  using Spec = canseal::StreamSpec;
  static CANSEAL_INLINE Spec spec(const canseal::CanId& id, uint8_t length, canseal::Mode mode) {
    return Spec(id, length, mode);
  }
};

template <class Algorithm, bool kLongTags>
struct WithTags {
  using Type = canseal::LongTags<Algorithm>;
};

template <class Algorithm>
struct WithTags<Algorithm, false> {
  using Type = Algorithm;
};

// The study's frame with a longer tag, or two of them for a longer message.
template <class Algorithm>
struct Compact : Usual<Algorithm> {
  static constexpr uint8_t kTagBytes = tagBytesOr(canseal::kDefaultTagBytes);
  using Keyed = typename WithTags<Algorithm, kTagBytes != canseal::kDefaultTagBytes>::Type;
  using Sending = FromEvenCounter<canseal::Sealer<Keyed>>;
  using Receiving = canseal::Opener<Keyed>;
  using Sealing = BothAtOnce;
  static constexpr uint8_t kUsualPayloadBytes = canseal::kMaxFrameBytes - 1 - kTagBytes;
  static constexpr uint8_t kLongest = 2 * kUsualPayloadBytes;

  static constexpr const char* name() { return "compact"; }
  static constexpr uint8_t framesFor(uint8_t bytes) { return bytes > kUsualPayloadBytes ? 2 : 1; }
  static constexpr uint8_t countersFor(uint8_t bytes) { return framesFor(bytes); }

  using Spec = canseal::StreamSpec;
  static CANSEAL_INLINE Spec spec(const canseal::CanId& id, uint8_t length, canseal::Mode mode) {
    return Spec(id, length, mode, kTagBytes);
  }
};

// A message of any length in one run of the cipher. `Named` is as a sketch names the layout.
template <class Algorithm, class Named, class Self>
struct Whole : Usual<Algorithm> {
  using Frame = BusFrame;
  using Sending = Remade<canseal::Sealer<Named>, Self>;
  using Receiving = Remade<canseal::Opener<Named>, Self>;
  using Sealing = OneByOne;
  static constexpr bool kOpensIntoBuffer = true;

  static constexpr bool has(canseal::Mode mode) {
    return mode != canseal::Mode::NoAd && Usual<Algorithm>::has(mode);
  }
};

template <class Algorithm>
struct Detached : Whole<Algorithm,
                        OnThisBus<canseal::Detached<Algorithm, atMost(canseal::kMaxWholeBytes)>,
                                  canseal::FdDetached<Algorithm, atMost(canseal::kMaxWholeBytes)>>,
                        Detached<Algorithm>> {
  static constexpr uint8_t kTagBytes = canseal::kSealTagBytes;
  static constexpr uint8_t kLongest = atMost(canseal::kMaxWholeBytes);

  static constexpr const char* name() { return "detached"; }
  static constexpr uint8_t framesFor(uint8_t bytes) {
    return (bytes - 1) / sizeof(BusFrame::data) + 2;
  }

  using Spec = canseal::DetachedSpec;
  static constexpr Spec spec(const canseal::CanId& id, uint8_t length, canseal::Mode mode) {
    return Spec(id, sealIdOf(id), length, mode);
  }
};

template <class Algorithm>
struct Inline : Whole<Algorithm, canseal::FdInline<Algorithm, atMost(canseal::kMaxInlineBytes)>,
                      Inline<Algorithm>> {
  static constexpr uint8_t kTagBytes = tagBytesOr(canseal::kDefaultInlineTagBytes);
  static constexpr uint8_t kLongest = atMost(canseal::kMaxFdFrameBytes - 1 - kTagBytes);

  using Frame = canseal::FdFrame;

  static constexpr const char* name() { return "inline"; }

  using Spec = canseal::InlineSpec;
  static constexpr Spec spec(const canseal::CanId& id, uint8_t length, canseal::Mode mode) {
    return Spec(id, length, mode, kTagBytes);
  }
};

template <class Algorithm>
struct ClassicSecOc1 : Usual<Algorithm> {
  using Keyed = canseal::SecOc<ciphers::Chosen>;
  using Sending = canseal::Sealer<Keyed>;
  using Receiving = canseal::Opener<Keyed>;
  using Sealing = OneFrame;
  static constexpr uint8_t kTagBytes = canseal::kDefaultTagBytes;
  static constexpr uint8_t kLongest = canseal::kMaxBodyBytes;

  static constexpr const char* name() { return "secoc-1"; }

  using Spec = canseal::SecOcSpec;
  static CANSEAL_INLINE Spec spec(const canseal::CanId& id, uint8_t length,
                                  canseal::Mode /*mode*/) {
    return Spec(id, kSecOcDataId, length);
  }
};

// Every other frame of SecOC's.
template <class Algorithm, uint8_t kProfile>
struct SecOcPdu : Usual<Algorithm> {
  static constexpr uint8_t kTagBytes = canseal::kDefaultTagBytes;  // profile 3 has 4 bits more
  static constexpr uint8_t kLongest = atMost(sizeof(BusFrame::data) - (kProfile == 2 ? 3 : 4));

  using Keyed = canseal::SecOc<ciphers::Chosen>;
  using Frame = BusFrame;
  using Named = OnThisBus<canseal::SecOcPdu<Keyed>, canseal::FdSecOcPdu<Keyed, kLongest>>;
  using Sending = canseal::Sealer<Named>;
  using Receiving = canseal::Opener<Named>;
  using Sealing = OneFrame;
  static constexpr bool kOpensIntoBuffer = true;

  static constexpr const char* name() {
    return kProfile == 1 ? "secoc-1" : kProfile == 2 ? "secoc-2" : "secoc-3";
  }

  using Spec = canseal::SecOcPduSpec;
  static Spec spec(const canseal::CanId& id, uint8_t length, canseal::Mode /*mode*/) {
    return Spec(id, kSecOcDataId, length,
                kProfile == 1   ? canseal::secOcProfile1()
                : kProfile == 2 ? canseal::secOcProfile2(canseal::AcceptReplays())
                                : canseal::secOcProfile3());
  }
};

template <class Algorithm>
using SecOc1 = OnThisBus<ClassicSecOc1<Algorithm>, SecOcPdu<Algorithm, 1>>;

template <class Algorithm>
struct SecOc2 : SecOcPdu<Algorithm, 2> {
  using Sending = WithoutCounter<typename SecOcPdu<Algorithm, 2>::Sending>;

  static constexpr uint8_t countersFor(uint8_t /*payloadBytes*/) { return 0; }
};

template <class Algorithm>
using SecOc3 = SecOcPdu<Algorithm, 3>;

}  // namespace layouts

#ifdef BENCH_LAYOUT
using Layout = layouts::BENCH_LAYOUT<Cipher>;
#else
using Layout = layouts::Study<Cipher>;
#endif

static_assert(sizeof(Layout::Frame) == sizeof(layouts::BusFrame),
              "The layout Inline needs -DBENCH_FD, and only it, Detached and SecOC can have that.");

}  // namespace bench
