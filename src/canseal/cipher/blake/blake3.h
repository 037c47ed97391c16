// BLAKE3 in its keyed_hash mode, with 32 bytes of output. See ../mac_catalogue.h.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "../../base/cipher_use.h"
#include "../../base/inlining.h"
#include "../../base/secret.h"
#include "../common/mac_sizes.h"
#include "../common/one_block_frame.h"
#include "blake_core.h"

namespace canseal {
namespace blake {

template <class Core>
class Mac3 : public MacSizes<32, 32> {
 public:
  static constexpr CipherUse kUse = CipherUse::AuthModeOnly;

  using State = OneBlockFrame;

  constexpr Mac3() : key_() {}

  void setKey(const uint8_t* key) { memcpy(key_, key, kKeyBytes); }

  bool authenticate(const uint8_t* message, size_t length, uint8_t* tag, uint8_t tagLength) const {
    uint8_t root[kChainBytes];
    hashTree(root, message, length, 0, Root);
    memcpy(tag, root, tagLength);
    wipe(root, sizeof root);
    return true;
  }

  void start(State& state, const uint8_t* nonce) const { state.setNonce(nonce); }

  void finish(State& state, const uint8_t* payload, uint8_t length, uint8_t* tag,
              uint8_t tagLength) const {
    const uint8_t total = state.setPayload(payload, length);
    Core::compress3(tag, tagLength, key_, state.message, total,
                    lastRow(0, total, ChunkStart | ChunkEnd | Root));
    wipe(&state, sizeof state);
  }

 private:
  static constexpr size_t kChunkBytes = 1024;

  enum Flag : uint8_t { ChunkStart = 1, ChunkEnd = 2, Parent = 4, Root = 8, KeyedHash = 16 };

  static LastRow lastRow(size_t chunk, uint8_t blockLength, uint8_t flags) {
    return {
        {lowWord(chunk), highWord(chunk), blockLength, static_cast<uint8_t>(flags | KeyedHash)}};
  }

  // `chunk` numbers the first chunk of `bytes`, and `rootFlag` is Root or 0.
  void hashTree(uint8_t* out, const uint8_t* bytes, size_t length, size_t chunk,
                uint8_t rootFlag) const {
    if (length <= kChunkBytes) {
      hashChunk(out, bytes, length, chunk, rootFlag);
    } else {
      hashParent(out, bytes, length, chunk, rootFlag);
    }
  }

  CANSEAL_OUTLINE void hashChunk(uint8_t* out, const uint8_t* bytes, size_t length, size_t chunk,
                                 uint8_t rootFlag) const {
    const uint8_t* chain = key_;
    uint8_t startFlag = ChunkStart;
    for (; length > kBlockBytes; length -= kBlockBytes, bytes += kBlockBytes) {
      Core::compress3(out, kChainBytes, chain, bytes, kBlockBytes,
                      lastRow(chunk, kBlockBytes, startFlag));
      chain = out;
      startFlag = 0;
    }
    const uint8_t rest = static_cast<uint8_t>(length);
    Core::compress3(out, kChainBytes, chain, bytes, rest,
                    lastRow(chunk, rest, startFlag | ChunkEnd | rootFlag));
  }

  // Recursion takes stack only for the levels that a message has: one for each doubling of 1 KB.
  CANSEAL_OUTLINE void hashParent(uint8_t* out, const uint8_t* bytes, size_t length, size_t chunk,
                                  uint8_t rootFlag) const {
    size_t left = kChunkBytes;
    while (left < length - left) {
      left *= 2;
    }
    uint8_t children[kBlockBytes];
    hashTree(children, bytes, left, chunk, 0);
    hashTree(children + kChainBytes, bytes + left, length - left, chunk + left / kChunkBytes, 0);
    Core::compress3(out, kChainBytes, key_, children, kBlockBytes,
                    lastRow(0, kBlockBytes, Parent | rootFlag));
    wipe(children, sizeof children);
  }

  uint8_t key_[kKeyBytes];  // it is the first chaining value, and has no block of its own
};

template <class Core>
constexpr CipherUse Mac3<Core>::kUse;

}  // namespace blake

using Blake3 = blake::Mac3<blake::Core>;

namespace portable {
using Blake3 = blake::Mac3<blake::PortableCore>;
}  // namespace portable

}  // namespace canseal
