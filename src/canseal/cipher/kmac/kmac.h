// KMAC256 (NIST SP 800-185, section 4) with a 32-byte key and L = 512. See ../mac_catalogue.h.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "../../base/cipher_use.h"
#include "../../base/copy.h"
#include "../../base/inlining.h"
#include "../../base/secret.h"
#include "../common/mac_sizes.h"
#include "../common/one_block_frame.h"
#include "keccak1600.h"

namespace canseal {
namespace kmac {

constexpr uint8_t kRateBytes = 136;

// Absorbs into a state that stands at the start of a block.
template <class Permutation>
class Absorber {
 public:
  explicit Absorber(keccak1600::State& sponge) : sponge_(sponge) {}

  CANSEAL_OUTLINE void add(uint8_t byte) {
    sponge_.bytes[position_] ^= byte;
    if (++position_ == kRateBytes) {
      endBlock();
    }
  }

  CANSEAL_OUTLINE void add(const uint8_t* bytes, size_t length) {
    for (; length != 0; --length) {
      add(*bytes++);
    }
  }

  // left_encode
  CANSEAL_OUTLINE void addNumber(uint16_t number) {
    if (number > 0xff) {
      add(2);
      add(static_cast<uint8_t>(number >> 8));
    } else {
      add(1);
    }
    add(static_cast<uint8_t>(number));
  }

  // encode_string, and the zeros that end a bytepad.
  CANSEAL_OUTLINE void endWithString(const uint8_t* bytes, uint8_t length) {
    addNumber(8 * length);
    add(bytes, length);
    if (position_ != 0) {
      endBlock();
    }
  }

  // right_encode(512), then cSHAKE's two zero bits and the sponge's padding.
  void endMessage() {
    add(2);
    add(0);
    add(2);
    sponge_.bytes[position_] ^= 0x04;
    sponge_.bytes[kRateBytes - 1] ^= 0x80;
    endBlock();
  }

 private:
  void endBlock() {
    position_ = 0;
    Permutation::permute(sponge_);
  }

  keccak1600::State& sponge_;
  uint8_t position_ = 0;
};

template <class Permutation>
class Mac : public MacSizes<32, 64> {
 public:
  static constexpr CipherUse kUse = CipherUse::AuthModeOnly;

  using State = OneBlockFrame;

  constexpr Mac() : keyed_() {}

  void setKey(const uint8_t* key) { setKey(key, nullptr, 0); }

  void setKey(const uint8_t* key, const uint8_t* customisation, uint8_t length) {
    memset(&keyed_, 0, sizeof keyed_);
    Absorber<Permutation> absorber(keyed_);
    absorber.addNumber(kRateBytes);
    absorber.addNumber(8 * 4);  // the function's name, by letters because a literal would take RAM
    absorber.add('K');
    absorber.add('M');
    absorber.add('A');
    absorber.add('C');
    absorber.endWithString(customisation, length);
    absorber.addNumber(kRateBytes);
    absorber.endWithString(key, kKeyBytes);
  }

  // Outlined, so that the sponge is on the stack only while it is needed.
  CANSEAL_OUTLINE bool authenticate(const uint8_t* message, size_t length, uint8_t* tag,
                                    uint8_t tagLength) const {
    keccak1600::State sponge;
    copyQuickly(sponge, keyed_);
    Absorber<Permutation> absorber(sponge);
    absorber.add(message, length);
    absorber.endMessage();
    memcpy(tag, sponge.bytes, tagLength);
    wipe(&sponge, sizeof sponge);
    return true;
  }

  void start(State& state, const uint8_t* nonce) const { state.setNonce(nonce); }

  void finish(State& state, const uint8_t* payload, uint8_t length, uint8_t* tag,
              uint8_t tagLength) const {
    authenticate(state.message, state.setPayload(payload, length), tag, tagLength);
    wipe(&state, sizeof state);
  }

 private:
  keccak1600::State keyed_;  // after the blocks of the name and of the key
};

template <class Permutation>
constexpr CipherUse Mac<Permutation>::kUse;

}  // namespace kmac

using Kmac256 = kmac::Mac<keccak1600::Permutation>;

namespace portable {
using Kmac256 = kmac::Mac<keccak1600::PortablePermutation>;
}  // namespace portable

}  // namespace canseal
