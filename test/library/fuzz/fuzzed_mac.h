#pragma once

#include "canseal/cipher/ascon/ascon_aead128.h"
#include "canseal/cipher/common/one_block_frame.h"

namespace fuzz {

using namespace canseal;

// A MAC of the one cipher that the fuzzers link. The frames are under test here, not the algorithm.
class Mac : public MacSizes<16, 16> {
 public:
  static constexpr CipherUse kUse = CipherUse::AuthModeOnly;
  using State = OneBlockFrame;

  void setKey(const uint8_t* key) { cipher_.setKey(key); }

  bool authenticate(const uint8_t* message, size_t length, uint8_t* tag, uint8_t tagLength) const {
    const uint8_t nonce[AsconAead128::kNonceBytes] = {};
    AsconAead128::State state;
    cipher_.start(state, nonce);
    cipher_.absorb(state, message, length, false);
    cipher_.encrypt(state, tag, tag, 0, tag, tagLength);
    return true;
  }

  static void start(State& state, const uint8_t* nonce) { state.setNonce(nonce); }

  void finish(State& state, const uint8_t* payload, uint8_t length, uint8_t* tag,
              uint8_t tagLength) const {
    authenticate(state.message, state.setPayload(payload, length), tag, tagLength);
    state = {};
  }

 private:
  AsconAead128 cipher_;
};

}  // namespace fuzz
