// One run of the cipher for one message, and the part of it that can be done ahead.
#pragma once

#include <stdint.h>
#include <string.h>

#include "../../base/copy.h"
#include "../../base/id_bytes.h"
#include "../../base/inlining.h"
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

  static CANSEAL_INLINE void start(const Key<Cipher>& key, const StreamSpec& spec,
                                   const Counter& counter, State& state,
                                   NonceCache<Cipher>* cache) {
    typename Steps::Nonce nonce;
    format::writeNonce(spec.id, wholeKind<Cipher>(spec), spec.length, counter.bigEndian(), nonce);
    Steps::start(key, state, nonce, Steps::encrypts(spec), cache);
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
      memcpy(payload, body, spec.length);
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

  constexpr WholeCodec() : counter_(), state_() {}

  // Whether the last work, used up or not, was for this key and counter.
  CANSEAL_INLINE bool lastWorkedFor(const Key<Cipher>& key, const Counter& counter) const {
    return counter_.equals(counter) && sameWord(key.generation(), generation_);
  }

  CANSEAL_INLINE bool isPreparedFor(const Key<Cipher>& key, const Counter& counter) const {
    return prepared_ && lastWorkedFor(key, counter);
  }

  CANSEAL_OUTLINE void prepare(const Key<Cipher>& key, const StreamSpec& spec,
                               const Counter& counter) {
    if (!isPreparedFor(key, counter)) {
      prepared_ = true;
      generation_ = key.generation();
      copyQuickly(counter_, counter);
      Run::start(key, spec, counter, state_, this);
    }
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
    Run::open(key, spec, take(key, spec, counter), body, payload, tag);
  }

 private:
  // Prepared state serves once.
  CANSEAL_INLINE typename Run::State& take(const Key<Cipher>& key, const StreamSpec& spec,
                                           const Counter& counter) {
    prepare(key, spec, counter);
    prepared_ = false;
    return state_;
  }

  bool prepared_ = false;
  uint32_t generation_ = 0;
  Counter counter_;
  typename Run::State state_;
};

template <class Named, uint8_t kBytes>
class WholeCodec<Named, kBytes, true> {
  using Cipher = typename Keyed<Named>::Type;
  using Run = WholeRun<Cipher, kBytes>;

 public:
  static constexpr bool kWorksAhead = false;

  static bool lastWorkedFor(const Key<Cipher>& /*key*/, const Counter& /*counter*/) {
    return false;
  }
  static bool isPreparedFor(const Key<Cipher>& /*key*/, const Counter& /*counter*/) {
    return false;
  }
  static void prepare(const Key<Cipher>& /*key*/, const StreamSpec& /*spec*/,
                      const Counter& /*counter*/) {}

  static void sealBody(const Key<Cipher>& key, const StreamSpec& spec, const Counter& counter,
                       const uint8_t* payload, uint8_t* body, uint8_t* tag) {
    typename Run::State state;
    Run::start(key, spec, counter, state, nullptr);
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

  static void open(const Key<Cipher>& key, const StreamSpec& spec, const Counter& counter,
                   const uint8_t* body, uint8_t* payload, uint8_t* tag) {
    typename Run::State state;
    Run::start(key, spec, counter, state, nullptr);
    Run::open(key, spec, state, body, payload, tag);
  }
};

}  // namespace detail
}  // namespace canseal
