// The cipher under test: -DBENCH_CIPHER=<class in the catalogue>, or NoCipher. For another
// library's implementation of it, see bench_implementation.h.
#pragma once

#include <Arduino.h>
#include <CanSeal.h>

#include "bench_implementation.h"

#ifndef BENCH_CIPHER
#define BENCH_CIPHER AsconAead128
#endif

namespace bench {

// The baseline, which sizes are counted from. It protects nothing, which is why it is not part of
// the library.
struct NoCipher {
  static constexpr uint8_t kKeyBytes = 16;
  static constexpr uint8_t kNonceBytes = 12;
  static constexpr uint8_t kTagBytes = 16;
  static constexpr canseal::CipherUse kUse = canseal::CipherUse::Streams;
  struct State {};

  void setKey(const uint8_t* /*key*/) {}
  void start(State& /*state*/, const uint8_t* /*nonce*/) const {}
  void absorb(State& /*state*/, const uint8_t* /*associated*/, size_t /*length*/,
              bool /*payloadFollows*/) const {}

  void encrypt(State& /*state*/, const uint8_t* in, uint8_t* out, size_t length, uint8_t* tag,
               uint8_t tagLength) const {
    memmove(out, in, length);
    memset(tag, 0, tagLength);
  }

  void decrypt(State& state, const uint8_t* in, uint8_t* out, size_t length, uint8_t* tag,
               uint8_t tagLength) const {
    encrypt(state, in, out, length, tag, tagLength);
  }
};

namespace ciphers {

template <class Type>
struct Name;

#define BENCH_NAME_CIPHER(Type, name, ...)               \
  template <>                                            \
  struct Name<Type> {                                    \
    static constexpr const char* text() { return name; } \
  };

// One by one, since CryptoLW has a global Ascon128.
#define BENCH_USE_CIPHER(Type, ...) using canseal::Type;
CANSEAL_CIPHERS(BENCH_USE_CIPHER)
CANSEAL_MACS(BENCH_USE_CIPHER)
CANSEAL_CIPHERS(BENCH_NAME_CIPHER)
CANSEAL_MACS(BENCH_NAME_CIPHER)
BENCH_NAME_CIPHER(NoCipher, "none", 16)
using Chosen = BENCH_CIPHER;

}  // namespace ciphers

// The benchmark runs every cipher, whatever its tag is worth at three bytes.
using Cipher = canseal::AcceptWeakTag<Implemented<ciphers::Chosen>>;

constexpr bool kMayEncrypt =
    Cipher::kUse != canseal::CipherUse::AuthModeOnly && !canseal::IsMac<Cipher>::kValue;
constexpr canseal::Mode kDefaultMode = kMayEncrypt ? canseal::Mode::Aead : canseal::Mode::Auth;

constexpr const char* cipherName() {
  return ciphers::Name<ciphers::Chosen>::text();
}

}  // namespace bench
