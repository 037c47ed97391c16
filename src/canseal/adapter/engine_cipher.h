// A stream's cipher, made of anything that does a whole message in one call: another library, or
// a hardware engine.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "../base/cipher_use.h"
#include "../base/secret.h"
#include "../cipher/cipher_id.h"
#include "../protocol/algorithm.h"
#include "../protocol/frame_format.h"

namespace canseal {

// Describes an algorithm from outside the catalogue; one from inside is described by its class.
// Derive a type from it, and give that a cipherName() as in cipher_id.h.
template <uint8_t kKey, uint8_t kNonce, uint8_t kTag, CipherUse kItsUse>
struct Algorithm {
  static constexpr uint8_t kKeyBytes = kKey;
  static constexpr uint8_t kNonceBytes = kNonce;
  static constexpr uint8_t kTagBytes = kTag;
  static constexpr CipherUse kUse = kItsUse;
};

// One message. `out` may be `in`, and either length may be 0.
struct EngineJob {
  const uint8_t* nonce;
  const uint8_t* associated;
  uint8_t associatedLength;
  const uint8_t* in;
  uint8_t* out;
  uint8_t length;  // up to kMaxBodyBytes
  uint8_t* tag;    // takes the start of the computed tag, in both directions
  uint8_t tagLength;
};

// Engine has:
//   using Algorithm = ...;
//   bool setKey(const uint8_t* key);  // false if it cannot do the algorithm as described
//   bool encrypt(const EngineJob&);
//   bool decrypt(const EngineJob&);   // does not verify
// A false halts the MCU. There is no tag that could stand for "failed": a forger would send it.
template <class Engine>
class EngineCipher {
 public:
  using Described = typename Engine::Algorithm;
  static constexpr uint8_t kKeyBytes = Described::kKeyBytes;
  static constexpr uint8_t kNonceBytes = Described::kNonceBytes;
  static constexpr uint8_t kTagBytes = Described::kTagBytes;
  static constexpr CipherUse kUse = Described::kUse;
  static constexpr bool kCompactOnly = true;  // an EngineJob has at most kMaxBodyBytes

  static_assert(kKeyBytes >= 16 && kKeyBytes <= 32, "CanSeal needs a key of 16 to 32 bytes");
  static_assert(kNonceBytes >= format::kNonceBytes, "CanSeal needs a nonce of at least 12 bytes");
  static_assert(kTagBytes >= 7, "CanSeal needs a tag of at least 7 bytes, for its syncs");
  static_assert(!IsMac<Described>::kValue,
                "An engine is an AEAD cipher, and would not make a plain MAC's frames. "
                "For a MAC of your own, write a class as in cipher/mac_catalogue.h.");

  // The engine starts only when the payload is there, so prepare() gains next to nothing.
  struct State {
    uint8_t nonce[kNonceBytes];
    uint8_t associated[kMaxBodyBytes + format::kMaxHeaderBytes];
    uint8_t associatedLength;
  };

  // False if setting a key would halt. Ask it first, and say so.
  static bool fits() {
    Engine engine;
    const uint8_t zeros[kKeyBytes] = {};
    return engine.setKey(zeros);
  }

  void setKey(const uint8_t* key) { require(engine_.setKey(key)); }

  void start(State& state, const uint8_t* nonce) const { memcpy(state.nonce, nonce, kNonceBytes); }

  void absorb(State& state, const uint8_t* associated, size_t length,
              bool /*payloadFollows*/) const {
    require(length <= sizeof state.associated);
    state.associatedLength = static_cast<uint8_t>(length);
    if (length != 0) {
      memcpy(state.associated, associated, length);
    }
  }

  void encrypt(State& state, const uint8_t* in, uint8_t* out, size_t length, uint8_t* tag,
               uint8_t tagLength) const {
    require(engine_.encrypt(job(state, in, out, length, tag, tagLength)));
  }

  void decrypt(State& state, const uint8_t* in, uint8_t* out, size_t length, uint8_t* tag,
               uint8_t tagLength) const {
    require(engine_.decrypt(job(state, in, out, length, tag, tagLength)));
  }

 private:
  static void require(bool condition) {
    if (!condition) {
      abort();
    }
  }

  static EngineJob job(const State& state, const uint8_t* in, uint8_t* out, size_t length,
                       uint8_t* tag, uint8_t tagLength) {
    require(length <= kMaxBodyBytes && tagLength <= kTagBytes);
    return EngineJob{state.nonce,
                     state.associated,
                     state.associatedLength,
                     in,
                     out,
                     static_cast<uint8_t>(length),
                     tag,
                     tagLength};
  }

  mutable Engine engine_ = {};
};

// So a key that was stored for an algorithm serves every implementation of it.
template <class Engine>
constexpr const char* cipherName(const EngineCipher<Engine>* /*cipher*/) {
  return cipherName(static_cast<const typename Engine::Algorithm*>(nullptr));
}

// decrypt() for an engine that will not give a tag away, at twice the cost: zeros encrypt to the
// keystream, and the payload to its tag. The ciphertext must be the payload XOR that keystream.
template <class Engine>
bool decryptByEncrypting(Engine& engine, const EngineJob& job) {
  uint8_t scratch[kMaxBodyBytes] = {};
  EngineJob pass = job;
  pass.in = pass.out = scratch;
  bool done = job.length == 0 || engine.encrypt(pass);
  for (uint8_t i = 0; i < job.length; ++i) {
    job.out[i] = scratch[i] ^= job.in[i];
  }
  done = done && engine.encrypt(pass);
  wipe(scratch, sizeof scratch);
  return done;
}

}  // namespace canseal
