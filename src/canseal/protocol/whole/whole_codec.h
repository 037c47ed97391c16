// One run of the cipher for one message, and the part of it that can be done ahead.
#pragma once

#include <stdint.h>
#include <string.h>

#include "../../base/copy.h"
#include "../../base/id_bytes.h"
#include "../../base/inlining.h"
#include "../../base/secret.h"
#include "../counter.h"
#include "../unprepared.h"
#include "whole_steps.h"

namespace canseal {
namespace detail {

// The whole run, on a State that the caller keeps.
template <class Cipher, uint8_t kBytes>
struct WholeRun {
  using Steps = WholeSteps<Cipher>;
  using State = typename Steps::State;

  static CANSEAL_OUTLINE void writeNonce(const StreamSpec& spec, const Counter& counter,
                                         typename Steps::Nonce& nonce) {
    format::writeNonce(spec.id, wholeKind<Cipher>(spec), spec.length, counter.bigEndian(), nonce);
  }

  static void start(const Key<Cipher>& key, const StreamSpec& spec, const Counter& counter,
                    State& state) {
    typename Steps::Nonce nonce;
    writeNonce(spec, counter, nonce);
    Steps::start(key, state, nonce, Steps::encrypts(spec), nullptr);
  }

  static CANSEAL_OUTLINE void authenticate(const Key<Cipher>& key, const StreamSpec& spec,
                                           State& state, const uint8_t* body, uint8_t* tag) {
    Steps::template authenticate<kBytes>(key.cipher(), state, body, spec.length, tag,
                                         spec.tagBytes);
  }

  static CANSEAL_INLINE void open(const Key<Cipher>& key, const StreamSpec& spec, State& state,
                                  const uint8_t* body, uint8_t* payload, uint8_t* tag) {
    if (Steps::encrypts(spec)) {
      Steps::decrypt(key.cipher(), state, spec, body, payload, tag);
    } else {
      copyBytes<kBytes>(payload, body, spec.length);
      authenticate(key, spec, state, body, tag);
    }
  }
};

// Sealing takes sealBody() and then sealTag(), with the same arguments and no other call between.
// The body may leave after the first. open() does not verify: its payload and tag are secret.
template <class Named, uint8_t kBytes, bool = IsUnprepared<Named>::kValue>
class WholeCodec : NonceCache<typename Keyed<Named>::Type> {
  using Cipher = typename Keyed<Named>::Type;
  using Run = WholeRun<Cipher, kBytes>;

 public:
  static constexpr bool kWorksAhead = true;

  constexpr WholeCodec() : nonce_(), state_() {}

  // Whether the last work, used up or not, was done with this key.
  CANSEAL_INLINE bool lastWorkedWith(const Key<Cipher>& key) const {
    return sameWord(key.generation(), generation_);
  }

  CANSEAL_INLINE bool isPreparedFor(const Key<Cipher>& key, const Counter& counter) const {
    return prepared_ && lastWorkedWith(key) &&
           memcmp(nonce_ + kCounterInNonce, counter.bigEndian(), Counter::kBytes) == 0;
  }

  // A stream's settings never change, so the rest of its nonce is written only for a new key.
  CANSEAL_OUTLINE void prepare(const Key<Cipher>& key, const StreamSpec& spec,
                               const Counter& counter) {
    uint8_t* const counterInNonce = nonce_ + kCounterInNonce;
    if (!lastWorkedWith(key)) {
      generation_ = key.generation();
      Run::writeNonce(spec, counter, nonce_);
    } else if (prepared_ && equalQuickly<Counter::kBytes>(counterInNonce, counter.bigEndian())) {
      return;
    } else {
      copyQuickly<Counter::kBytes>(counterInNonce, counter.bigEndian());
    }
    prepared_ = true;
    Run::Steps::start(key, state_, nonce_, Run::Steps::encrypts(spec), this);
  }

  CANSEAL_INLINE void sealBody(const Key<Cipher>& key, const StreamSpec& spec,
                               const Counter& counter, const uint8_t* payload, uint8_t* body,
                               uint8_t* tag) {
    if (Run::Steps::encrypts(spec)) {
      Run::Steps::writeBody(key.cipher(), take(key, spec, counter), spec, payload, body, tag);
    } else {
      memmove(body, payload, spec.length);
    }
  }

  CANSEAL_INLINE void sealTag(const Key<Cipher>& key, const StreamSpec& spec,
                              const Counter& counter, const uint8_t* body, uint8_t* tag) {
    if (Run::Steps::encrypts(spec)) {
      Run::Steps::writeTag(key.cipher(), state_, spec, tag);
    } else {
      Run::authenticate(key, spec, take(key, spec, counter), body, tag);
    }
  }

  CANSEAL_INLINE void open(const Key<Cipher>& key, const StreamSpec& spec, const Counter& counter,
                           const uint8_t* body, uint8_t* payload, uint8_t* tag) {
    prepare(key, spec, counter);
    openPrepared(key, spec, body, payload, tag);
  }

  // The second half of open(), straight after prepare().
  CANSEAL_INLINE void openPrepared(const Key<Cipher>& key, const StreamSpec& spec,
                                   const uint8_t* body, uint8_t* payload, uint8_t* tag) {
    prepared_ = false;
    Run::open(key, spec, state_, body, payload, tag);
  }

 private:
  static constexpr uint8_t kCounterInNonce = format::kNonceBytes - Counter::kBytes;

  // Prepared state serves once.
  CANSEAL_INLINE typename Run::State& take(const Key<Cipher>& key, const StreamSpec& spec,
                                           const Counter& counter) {
    prepare(key, spec, counter);
    prepared_ = false;
    return state_;
  }

  bool prepared_ = false;
  uint32_t generation_ = 0;  // which no key has once it is set
  typename Run::Steps::Nonce nonce_;
  typename Run::State state_;
};

template <class Named, uint8_t kBytes>
class WholeCodec<Named, kBytes, true> {
  using Cipher = typename Keyed<Named>::Type;
  using Run = WholeRun<Cipher, kBytes>;

 public:
  static constexpr bool kWorksAhead = false;

  static bool lastWorkedWith(const Key<Cipher>& /*key*/) { return false; }
  static bool isPreparedFor(const Key<Cipher>& /*key*/, const Counter& /*counter*/) {
    return false;
  }
  static void prepare(const Key<Cipher>& /*key*/, const StreamSpec& /*spec*/,
                      const Counter& /*counter*/) {}

  static void sealBody(const Key<Cipher>& key, const StreamSpec& spec, const Counter& counter,
                       const uint8_t* payload, uint8_t* body, uint8_t* tag) {
    typename Run::State state;
    Run::start(key, spec, counter, state);
    if (Run::Steps::encrypts(spec)) {
      Run::Steps::writeBody(key.cipher(), state, spec, payload, body, tag);
      Run::Steps::writeTag(key.cipher(), state, spec, tag);
    } else {
      memmove(body, payload, spec.length);
      Run::authenticate(key, spec, state, body, tag);
    }
  }

  static void sealTag(const Key<Cipher>& /*key*/, const StreamSpec& /*spec*/,
                      const Counter& /*counter*/, const uint8_t* /*body*/, uint8_t* /*tag*/) {}

  static void openPrepared(const Key<Cipher>& /*key*/, const StreamSpec& /*spec*/,
                           const uint8_t* /*body*/, uint8_t* /*payload*/, uint8_t* /*tag*/) {}

  static void open(const Key<Cipher>& key, const StreamSpec& spec, const Counter& counter,
                   const uint8_t* body, uint8_t* payload, uint8_t* tag) {
    typename Run::State state;
    Run::start(key, spec, counter, state);
    Run::open(key, spec, state, body, payload, tag);
  }
};

}  // namespace detail
}  // namespace canseal
