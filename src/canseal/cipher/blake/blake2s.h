// Keyed BLAKE2s (RFC 7693) with a 32-byte key and a 32-byte digest. See ../mac_catalogue.h.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "../../base/cipher_use.h"
#include "../../base/inlining.h"
#include "../../base/secret.h"
#include "../common/mac_sizes.h"
#include "../common/one_block_frame.h"
#include "blake_constants.h"
#include "blake_core.h"

namespace canseal {
namespace blake {

template <class Core>
class Mac2s : public MacSizes<32, 32> {
 public:
  static constexpr CipherUse kUse = CipherUse::AuthModeOnly;

  using State = OneBlockFrame;

  constexpr Mac2s() : keyed_(), emptyTag_() {}

  void setKey(const uint8_t* key) {
    setInitialChain(CANSEAL_BLAKE_IV_LOW, CANSEAL_BLAKE_IV_HIGH);
    Core::compress2s(emptyTag_, kTagBytes, keyed_, key, kKeyBytes, lastRow(0, true));
    Core::compress2s(keyed_, kChainBytes, keyed_, key, kKeyBytes, lastRow(0, false));
  }

  bool authenticate(const uint8_t* message, size_t length, uint8_t* tag, uint8_t tagLength) const {
    if (length == 0) {
      memcpy(tag, emptyTag_, tagLength);
      return true;
    }
    uint8_t running[kChainBytes];
    const uint8_t* chain = keyed_;
    size_t done = 0;
    for (; length - done > kBlockBytes; done += kBlockBytes, chain = running) {
      Core::compress2s(running, kChainBytes, chain, message + done, kBlockBytes,
                       lastRow(done + kBlockBytes, false));
    }
    Core::compress2s(tag, tagLength, chain, message + done, static_cast<uint8_t>(length - done),
                     lastRow(length, true));
    wipe(running, sizeof running);
    return true;
  }

  void start(State& state, const uint8_t* nonce) const { state.setNonce(nonce); }

  void finish(State& state, const uint8_t* payload, uint8_t length, uint8_t* tag,
              uint8_t tagLength) const {
    const uint8_t total = state.setPayload(payload, length);
    Core::compress2s(tag, tagLength, keyed_, state.message, total, lastRow(total, true));
    wipe(&state, sizeof state);
  }

 private:
  // The counter includes the key's block.
  CANSEAL_OUTLINE static LastRow lastRow(size_t messageBytes, bool isLast) {
    constexpr uint32_t kIv[] = {CANSEAL_BLAKE_IV_HIGH};
    const size_t counter = kBlockBytes + messageBytes;
    return {
        {kIv[0] ^ lowWord(counter), kIv[1] ^ highWord(counter), isLast ? ~kIv[2] : kIv[2], kIv[3]}};
  }

  // The words are arguments, because a table would take an AVR's RAM.
  template <class... Words>
  CANSEAL_INLINE void setInitialChain(uint32_t first, Words... others) {
    constexpr uint32_t kParameters = 0x01010000UL | kKeyBytes << 8 | kTagBytes;  // fanout, depth 1
    store(keyed_, first ^ kParameters, others...);
  }

  template <class... Words>
  CANSEAL_INLINE static void store(uint8_t* out, uint32_t first, Words... others) {
    out[0] = static_cast<uint8_t>(first);
    out[1] = static_cast<uint8_t>(first >> 8);
    out[2] = static_cast<uint8_t>(first >> 16);
    out[3] = static_cast<uint8_t>(first >> 24);
    store(out + kWordBytes, others...);
  }

  static void store(uint8_t* /*out*/) {}

  uint8_t keyed_[kChainBytes];   // after the key's block
  uint8_t emptyTag_[kTagBytes];  // with no message, the key's block is flagged as the last
};

template <class Core>
constexpr CipherUse Mac2s<Core>::kUse;

}  // namespace blake

using Blake2s = blake::Mac2s<blake::Core>;

namespace portable {
using Blake2s = blake::Mac2s<blake::PortableCore>;
}  // namespace portable

}  // namespace canseal
