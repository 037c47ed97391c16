#include <string.h>

#include "../../base/secret.h"
#include "chaskey_steps.h"

namespace canseal {
namespace chaskey {
namespace {

constexpr uint8_t kRounds = 12;
constexpr uint8_t kWordBytes = 4;
constexpr uint8_t kPadding = 0x01;

// The subkey is `half` times two, in GF(2^128) with the low byte first.
void derive(Whitening& whitening, const uint8_t* key, const uint8_t* half) {
  uint8_t carry = 0x87 & opaque(static_cast<uint8_t>(-(half[kBlockBytes - 1] >> 7)));
  for (uint8_t i = 0; i != kBlockBytes; ++i) {
    whitening.subkey[i] = static_cast<uint8_t>(half[i] << 1 ^ carry);
    whitening.keyAndSubkey[i] = key[i] ^ whitening.subkey[i];
    carry = half[i] >> 7;
  }
}

void addBlock(uint32_t* words, const uint8_t* block) {
  for (uint8_t i = 0; i != kBlockBytes / kWordBytes; ++i, block += kWordBytes) {
    words[i] ^= uint32_t{block[0]} | uint32_t{block[1]} << 8 | uint32_t{block[2]} << 16 |
                uint32_t{block[3]} << 24;
  }
}

template <uint8_t Bits>
uint32_t rotated(uint32_t word) {
  return word << Bits | word >> (32 - Bits);
}

void permute(uint32_t* v) {
  for (uint8_t round = 0; round != kRounds; ++round) {
    v[0] += v[1];
    v[2] += v[3];
    v[1] = rotated<5>(v[1]) ^ v[0];
    v[3] = rotated<8>(v[3]) ^ v[2];
    v[0] = rotated<16>(v[0]) + v[3];
    v[2] += v[1];
    v[1] = rotated<7>(v[1]) ^ v[2];
    v[3] = rotated<13>(v[3]) ^ v[0];
    v[2] = rotated<16>(v[2]);
  }
}

}  // namespace

void PortableSteps::setKey(Key& key, const uint8_t* bytes) {
  derive(key.complete, bytes, bytes);
  derive(key.padded, bytes, key.complete.subkey);
}

void PortableSteps::authenticate(const Key& key, const uint8_t* message, size_t length,
                                 uint8_t* tag, uint8_t tagLength) {
  const Whitening& whitening = length != 0 && length % kBlockBytes == 0 ? key.complete : key.padded;
  uint32_t words[kBlockBytes / kWordBytes] = {};
  addBlock(words, whitening.keyAndSubkey);
  addBlock(words, whitening.subkey);  // leaves the key alone
  for (; length > kBlockBytes; length -= kBlockBytes, message += kBlockBytes) {
    addBlock(words, message);
    permute(words);
  }
  uint8_t last[kBlockBytes + 1] = {};  // a complete block's padding falls outside it
  for (size_t i = 0; i != length; ++i) {
    last[i] = message[i];
  }
  last[length] = kPadding;
  addBlock(words, last);
  addBlock(words, whitening.subkey);
  permute(words);
  for (uint8_t i = 0; i != tagLength; ++i) {
    tag[i] = static_cast<uint8_t>(words[i / kWordBytes]) ^ whitening.subkey[i];
    words[i / kWordBytes] >>= 8;
  }
  wipe(words, sizeof words);
}

void PortableSteps::finish(const Key& key, State& state, const uint8_t* payload, uint8_t length,
                           uint8_t* tag, uint8_t tagLength) {
  uint8_t message[kMacNonceBytes + kMacPayloadBytes];
  memcpy(message, state.nonce, kMacNonceBytes);
  state = State{};
  for (uint8_t i = 0; i != length; ++i) {
    message[kMacNonceBytes + i] = payload[i];
  }
  authenticate(key, message, kMacNonceBytes + length, tag, tagLength);
}

}  // namespace chaskey
}  // namespace canseal
