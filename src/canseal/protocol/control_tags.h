// The tags of requests and syncs. docs/reference/protocol.md has their inputs.
#pragma once

#include <stdint.h>
#include <string.h>

#include "../base/inlining.h"
#include "algorithm.h"
#include "control_format.h"
#include "frame_format.h"
#include "frame_layout.h"
#include "key.h"

namespace canseal {
namespace control {

// An unsolicited sync spends no counter: under its nonce there is only ever one input.
constexpr uint8_t kUnsolicitedKind = 0x80;
constexpr uint8_t kRequestKind = 0x81;
constexpr uint8_t kAnswerKind = 0x82;

// The nonce carries the data stream's identifier, since a node's streams share counter values.
template <class Cipher, bool = IsMac<Cipher>::kValue>
struct Tag {
  static void compute(const Key<Cipher>& key, const StreamSpec& spec, uint8_t kind,
                      const uint8_t* counter, const Challenge& challenge, uint8_t* tag) {
    uint8_t bytes[Cipher::kNonceBytes];
    format::writeNonce(spec.id, kind, kMaxFrameBytes, counter, bytes);
    typename Cipher::State state;
    key.cipher().start(state, bytes);
    memcpy(bytes, &challenge, sizeof challenge);
    bytes[sizeof challenge] = format::Layout<Cipher>::kind(spec);
    bytes[sizeof challenge + 1] = spec.length;
    const bool isRequest = kind == kRequestKind;
    key.cipher().absorb(state, bytes, isRequest ? 0 : sizeof challenge + 2, false);
    key.cipher().encrypt(state, bytes, bytes, 0, tag, isRequest ? kRequestTagBytes : kSyncTagBytes);
  }
};

// Ascon-PRFshort takes only 16 bytes, so the stream's settings stand in the DLC's place. The input
// always has all 16, which no SecOC frame's has.
template <class Mac>
struct Tag<Mac, true> {
  static void compute(const Key<Mac>& key, const StreamSpec& spec, uint8_t kind,
                      const uint8_t* counter, const Challenge& challenge, uint8_t* tag) {
    uint8_t nonce[Mac::kNonceBytes];
    const uint8_t settings = spec.length + format::Layout<Mac>::tagMark(spec);
    format::writeNonce(spec.id, kind, settings, counter, nonce);
    typename Mac::State state;
    key.cipher().start(state, nonce);
    key.cipher().finish(state, reinterpret_cast<const uint8_t*>(&challenge), sizeof challenge, tag,
                        kind == kRequestKind ? kRequestTagBytes : kSyncTagBytes);
  }
};

// A sync's tag, or with no counter a request's.
template <class Cipher, class Form = Tag<Cipher>>
void writeTag(const Key<Cipher>& key, const StreamSpec& spec, const Challenge& challenge,
              const uint8_t* counter, uint8_t* tag) {
  uint8_t kind = challenge.node == kUnsolicited ? kUnsolicitedKind : kAnswerKind;
  struct {
    uint8_t zeros[Counter::kBytes - sizeof(Challenge)];
    Challenge challenge;
  } const inPlaceOfCounter = {{}, challenge};
  if (counter == nullptr) {
    kind = kRequestKind;
    counter = reinterpret_cast<const uint8_t*>(&inPlaceOfCounter);
  }
  Form::compute(key, spec, kind, counter, challenge, tag);
}

}  // namespace control
}  // namespace canseal
