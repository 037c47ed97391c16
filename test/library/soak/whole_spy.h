// Ascon-AEAD128 for messages of up to 64 bytes, telling SpyCipher's listeners what it is asked to
// do. Associated data and plaintext reach them as hashes.
#pragma once

#include <cstring>
#include <string_view>

#include "node/spy_cipher.h"

namespace soak {

class WholeSpy : public canseal::AsconAead128 {
  using Real = canseal::AsconAead128;
  using Spy = canseal::test::SpyCipher;

 public:
  struct State {
    Real::State real;
    canseal::test::CipherInput input;
  };

  void setKey(const uint8_t* bytes) {
    std::copy_n(bytes, key_.size(), key_.begin());
    Real::setKey(bytes);
  }

  void start(State& state, const uint8_t* nonce) const {
    state.input = {};
    state.input.key = key_;
    std::copy_n(nonce, kNonceBytes, state.input.nonce.begin());
    Real::start(state.real, nonce);
  }

  void absorb(State& state, const uint8_t* associated, size_t length, bool payloadFollows) const {
    writeHash(associated, length, state.input.associated.data());
    Real::absorb(state.real, associated, length, payloadFollows);
  }

  void encrypt(State& state, const uint8_t* in, uint8_t* out, size_t length, uint8_t* tag,
               uint8_t tagLength) const {
    tell(Spy::onEncrypt, state, in, length);
    Real::encrypt(state.real, in, out, length, tag, tagLength);
  }

  // The keystream is spent here, whether or not a tag follows.
  void encryptBody(State& state, const uint8_t* in, uint8_t* out, size_t length) const {
    tell(Spy::onEncrypt, state, in, length);
    Real::encryptBody(state.real, in, out, length);
  }

  void finishTag(State& state, uint8_t* tag, uint8_t tagLength) const {
    Real::finishTag(state.real, tag, tagLength);
  }

  void decrypt(State& state, const uint8_t* in, uint8_t* out, size_t length, uint8_t* tag,
               uint8_t tagLength) const {
    Real::decrypt(state.real, in, out, length, tag, tagLength);
    tell(Spy::onDecrypt, state, out, length);
  }

 private:
  static void writeHash(const uint8_t* bytes, size_t length, uint8_t* to) {
    const size_t hash =
        std::hash<std::string_view>()({reinterpret_cast<const char*>(bytes), length});
    std::memcpy(to, &hash, sizeof hash);
  }

  static void tell(const decltype(Spy::onEncrypt)& listener, State& state, const uint8_t* plaintext,
                   size_t length) {
    writeHash(plaintext, length, state.input.plaintext.data());
    if (listener) {
      listener(state.input, nullptr);
    }
  }

  canseal::test::Block key_ = {};
};

}  // namespace soak
