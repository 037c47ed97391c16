// A whole message, in place, through a cipher's public steps.
#pragma once

#include "bench_cipher.h"

namespace bench {

struct RawMessage {
  const uint8_t* nonce;
  const uint8_t* associated;
  size_t associatedLength;
  uint8_t* text;
  size_t length;
  uint8_t* tag;
  uint8_t tagLength;
};

enum class Direction : uint8_t { Encrypt, Decrypt };

// Decrypting leaves in `tag` what the received tag should have been.
template <class Aead>
CANSEAL_INLINE void runSteps(Direction direction, const Aead& cipher, const RawMessage& message) {
  typename Aead::State state;
  cipher.start(state, message.nonce);
  cipher.absorb(state, message.associated, message.associatedLength, message.length != 0);
  uint8_t* const text = message.text;
  if (direction == Direction::Encrypt) {
    cipher.encrypt(state, text, text, message.length, message.tag, message.tagLength);
  } else {
    cipher.decrypt(state, text, text, message.length, message.tag, message.tagLength);
  }
}

// So that a decrypt which writes no tag cannot pass. An AuthModeOnly cipher reads the tag first.
inline void forgetTag(uint8_t* tag) {
  if (kMayEncrypt) {
    memset(tag, 0xFF, Cipher::kTagBytes);
  }
}

inline void fillByCounting(uint8_t* bytes, size_t length, uint8_t first = 0, uint8_t stride = 1) {
  for (; length != 0; --length, first += stride) {
    *bytes++ = first;
  }
}

}  // namespace bench
