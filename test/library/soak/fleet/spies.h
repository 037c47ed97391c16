// The fleet's two algorithms, each telling a listener what it is asked to do.
#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <string_view>

#include "canseal/cipher/ascon/ascon_aead128.h"
#include "canseal/cipher/chaskey/chaskey.h"
#include "canseal/protocol/algorithm.h"

namespace soak::fleet {

using KeyBytes = std::array<uint8_t, 16>;
using Nonce = std::array<uint8_t, 12>;

// One run of an algorithm.
struct Run {
  static inline std::function<void(const Run&)> listener;

  static size_t hashOf(const uint8_t* bytes, size_t length) {
    return std::hash<std::string_view>()({reinterpret_cast<const char*>(bytes), length});
  }

  static Run of(const KeyBytes& key, const uint8_t* nonce) {
    Run run = {key, {}, 0};
    std::copy_n(nonce, run.nonce.size(), run.nonce.begin());
    return run;
  }

  void tell(const uint8_t* lastInput, size_t length) {
    input = 3 * input + hashOf(lastInput, length);
    if (listener) {
      listener(*this);
    }
  }

  KeyBytes key;
  Nonce nonce;
  size_t input;  // a hash of everything else
};

class AsconSpy : public canseal::AsconAead128 {
  using Real = canseal::AsconAead128;

 public:
  struct State {
    Real::State real;
    Run run;
  };

  void setKey(const uint8_t* bytes) {
    std::copy_n(bytes, key_.size(), key_.begin());
    Real::setKey(bytes);
  }

  void start(State& state, const uint8_t* nonce) const {
    state.run = Run::of(key_, nonce);
    Real::start(state.real, nonce);
  }

  void absorb(State& state, const uint8_t* associated, size_t length, bool payloadFollows) const {
    state.run.input = Run::hashOf(associated, length);
    Real::absorb(state.real, associated, length, payloadFollows);
  }

  void encrypt(State& state, const uint8_t* in, uint8_t* out, size_t length, uint8_t* tag,
               uint8_t tagLength) const {
    state.run.tell(in, length);
    Real::encrypt(state.real, in, out, length, tag, tagLength);
  }

  void encryptBody(State& state, const uint8_t* in, uint8_t* out, size_t length) const {
    state.run.tell(in, length);
    Real::encryptBody(state.real, in, out, length);
  }

  void finishTag(State& state, uint8_t* tag, uint8_t tagLength) const {
    Real::finishTag(state.real, tag, tagLength);
  }

  void decrypt(State& state, const uint8_t* in, uint8_t* out, size_t length, uint8_t* tag,
               uint8_t tagLength) const {
    Real::decrypt(state.real, in, out, length, tag, tagLength);
  }

 private:
  KeyBytes key_ = {};
};

class ChaskeySpy : public canseal::Chaskey12 {
  using Real = canseal::Chaskey12;

 public:
  void setKey(const uint8_t* bytes) {
    std::copy_n(bytes, key_.size(), key_.begin());
    Real::setKey(bytes);
  }

  bool authenticate(const uint8_t* message, size_t length, uint8_t* tag, uint8_t tagLength) const {
    Run::of(key_, message).tell(message + kNonceBytes, length - kNonceBytes);
    return Real::authenticate(message, length, tag, tagLength);
  }

  void finish(State& state, const uint8_t* payload, uint8_t length, uint8_t* tag,
              uint8_t tagLength) const {
    Run::of(key_, reinterpret_cast<const uint8_t*>(state.nonce)).tell(payload, length);
    Real::finish(state, payload, length, tag, tagLength);
  }

 private:
  KeyBytes key_ = {};
};

// The streams' tags are too long for luck, so any forgery that passes is a breach.
using Cipher = canseal::LongTags<AsconSpy>;
using Mac = canseal::LongTags<ChaskeySpy>;

}  // namespace soak::fleet
