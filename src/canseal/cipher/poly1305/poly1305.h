// Poly1305 (RFC 8439), with the interface that ../mac_catalogue.h describes.
//
// `authenticate` is the ONE-TIME MAC of section 2.5, directly under the object's key. Call it for
// one message only: the tags of two messages give the key away.
//
// `start` and `finish` may serve many frames. They use the object's key as a ChaCha20 key, derive a
// one-time key from it and the nonce (section 2.6), and give Poly1305 of nonce and payload under
// that. So their tag is not that of `authenticate`, a nonce must never repeat, and one key must not
// serve in both ways.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "../../base/cipher_use.h"
#include "../../base/inlining.h"
#include "../../base/secret.h"
#include "../chacha20_poly1305/chacha20_block.h"
#include "../chacha20_poly1305/poly1305_authenticator.h"
#include "../common/mac_sizes.h"

namespace canseal {
namespace poly1305 {

template <typename Keystream, typename Core>
class Mac : public MacSizes<kKeyBytes, kBlockBytes> {
 public:
  static constexpr CipherUse kUse = CipherUse::BenchmarkOnly;

  struct State {
    Authenticator<Core> mac;
    uint8_t message[kBlockBytes];
  };

  constexpr Mac() : key_{} {}

  void setKey(const uint8_t* key) { memcpy(key_, key, sizeof key_); }

  // The steps are not inlined, so that no secret stays in a register that the caller's next call
  // would push.
  CANSEAL_OUTLINE bool authenticate(const uint8_t* message, size_t length, uint8_t* tag,
                                    uint8_t tagLength) const {
    Authenticator<Core> mac;
    memcpy(mac.key(), key_, sizeof key_);
    mac.start();
    mac.addLast(message, length);
    mac.finish(tag, tagLength);
    wipe(&mac, sizeof mac);
    return true;
  }

  CANSEAL_OUTLINE void start(State& state, const uint8_t* nonce) const {
    memcpy(state.message, nonce, kMacNonceBytes);
    Keystream::generate(state.mac.key(), sizeof key_ / chacha20::kWordBytes, key_, nonce, 0);
    state.mac.start();
  }

  CANSEAL_OUTLINE void finish(State& state, const uint8_t* payload, uint8_t length, uint8_t* tag,
                              uint8_t tagLength) const {
    for (uint8_t i = 0; i != length; ++i) {
      state.message[kMacNonceBytes + i] = payload[i];
    }
    state.mac.addLastBlock(state.message, kMacNonceBytes + length);
    state.mac.finish(tag, tagLength);
    wipe(&state, sizeof state);
  }

 private:
  uint8_t key_[kKeyBytes];
};

}  // namespace poly1305

using Poly1305Mac = poly1305::Mac<chacha20::Block, poly1305::Field>;

namespace portable {
using Poly1305Mac = poly1305::Mac<chacha20::PortableBlock, poly1305::PortableField>;
}  // namespace portable

}  // namespace canseal
