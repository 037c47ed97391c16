// What a whole message feeds its cipher or plain MAC, as docs/reference/layouts.md has it.
#pragma once

#include <stdint.h>
#include <string.h>

#include "../../base/copy.h"
#include "../../base/declared.h"
#include "../../base/inlining.h"
#include "../control_tags.h"
#include "../frame_format.h"
#include "../key.h"
#include "../nonce_cache.h"
#include "whole_spec.h"

namespace canseal {
namespace detail {

constexpr uint8_t kWholeKind = 0x40;

template <class Cipher>
CANSEAL_INLINE uint8_t wholeKind(const StreamSpec& spec) {
  const uint8_t mode = IsMac<Cipher>::kValue ? format::kMacKind : static_cast<uint8_t>(spec.mode);
  return kWholeKind + (spec.tagBytes == kSealTagBytes ? 0 : spec.tagBytes) + mode;
}

// Most ciphers give the ciphertext and the tag in one step.
template <class Cipher, class = void>
struct Encryption {
  using State = typename Cipher::State;

  static void writeBody(const Cipher& cipher, State& state, const StreamSpec& spec,
                        const uint8_t* payload, uint8_t* body, uint8_t* tag) {
    cipher.encrypt(state, payload, body, spec.length, tag, spec.tagBytes);
  }

  static void writeTag(const Cipher& /*cipher*/, State& /*state*/, const StreamSpec& /*spec*/,
                       uint8_t* /*tag*/) {}
};

template <class Cipher>
struct Encryption<Cipher, decltype(declared<const Cipher>().finishTag(
                              declared<typename Cipher::State>(), nullptr, 0))> {
  using State = typename Cipher::State;

  static void writeBody(const Cipher& cipher, State& state, const StreamSpec& spec,
                        const uint8_t* payload, uint8_t* body, uint8_t* /*tag*/) {
    cipher.encryptBody(state, payload, body, spec.length);
  }

  static void writeTag(const Cipher& cipher, State& state, const StreamSpec& spec, uint8_t* tag) {
    cipher.finishTag(state, tag, spec.tagBytes);
  }
};

// After start(), a message in Mode::Aead takes decrypt(), or writeBody() and then writeTag().
// One in Mode::Auth takes authenticate(), with at most kBytes.
template <class Cipher, bool = IsMac<Cipher>::kValue>
struct WholeSteps : Encryption<Cipher> {
  using State = typename Cipher::State;
  using Nonce = uint8_t[Cipher::kNonceBytes];

  static CANSEAL_INLINE bool encrypts(const StreamSpec& spec) { return spec.mode == Mode::Aead; }

  static CANSEAL_INLINE void start(const Key<Cipher>& key, State& state, const Nonce& nonce,
                                   bool encrypting, NonceCache<Cipher>* cache) {
    if (NonceCache<Cipher>::kUsed && cache != nullptr) {
      cache->refreshCache(key, nonce);
      cache->startCipher(key, state, nonce);
    } else {
      key.cipher().start(state, nonce);
    }
    if (encrypting) {
      key.cipher().absorb(state, nonce, 0, true);
    }
  }

  static CANSEAL_INLINE void decrypt(const Cipher& cipher, State& state, const StreamSpec& spec,
                                     const uint8_t* body, uint8_t* payload, uint8_t* tag) {
    cipher.decrypt(state, body, payload, spec.length, tag, spec.tagBytes);
  }

  template <uint8_t kBytes>
  static void authenticate(const Cipher& cipher, State& state, const uint8_t* data, uint8_t length,
                           uint8_t* tag, uint8_t tagBytes) {
    cipher.absorb(state, data, length, false);
    cipher.encrypt(state, tag, tag, 0, tag, tagBytes);
  }
};

// A MAC's own start() and finish() take only one block.
template <class Mac>
struct WholeSteps<Mac, true> {
  static_assert(Mac::kLongestMessage >= format::kNonceBytes + kMaxWholeBytes,
                "This MAC's input is too short for a detached seal or a CAN FD frame.");

  using Nonce = uint8_t[format::kNonceBytes];

  struct State {
    Nonce nonce;
  };

  static constexpr bool encrypts(const StreamSpec& /*spec*/) { return false; }

  static void start(const Key<Mac>& /*key*/, State& state, const Nonce& nonce, bool /*encrypting*/,
                    NonceCache<Mac>* /*cache*/) {
    copyQuickly(state.nonce, nonce);
  }

  template <class... Unused>
  static void writeBody(const Unused&... /*arguments*/) {}
  template <class... Unused>
  static void writeTag(const Unused&... /*arguments*/) {}
  template <class... Unused>
  static void decrypt(const Unused&... /*arguments*/) {}

  template <uint8_t kBytes>
  static void authenticate(const Mac& mac, State& state, const uint8_t* data, uint8_t length,
                           uint8_t* tag, uint8_t tagBytes) {
    uint8_t input[sizeof state.nonce + kBytes];
    copyQuickly<sizeof state.nonce>(input, state.nonce);
    memcpy(input + sizeof state.nonce, data, length);
    mac.authenticate(input, sizeof state.nonce + length, tag, tagBytes);
  }
};

// For control::writeTag(). A request covers the stream's kind and length, as a sync does.
template <class Cipher>
struct WholeControlTag {
  static void compute(const Key<Cipher>& key, const StreamSpec& spec, uint8_t kind,
                      const uint8_t* counter, const control::Challenge& challenge, uint8_t* tag) {
    using Steps = WholeSteps<Cipher>;
    typename Steps::Nonce nonce;
    format::writeNonce(spec.id, kind, kMaxFrameBytes, counter, nonce);
    typename Steps::State state;
    Steps::start(key, state, nonce, false, nullptr);
    const struct {
      control::Challenge challenge;
      uint8_t kind;
      uint8_t length;
    } associated = {challenge, wholeKind<Cipher>(spec), spec.length};
    Steps::template authenticate<sizeof associated>(
        key.cipher(), state, reinterpret_cast<const uint8_t*>(&associated), sizeof associated, tag,
        kind == control::kRequestKind ? control::kRequestTagBytes : control::kSyncTagBytes);
  }
};

}  // namespace detail
}  // namespace canseal
