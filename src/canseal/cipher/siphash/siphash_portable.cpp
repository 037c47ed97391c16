#include "../../base/secret.h"
#include "siphash_steps.h"

namespace canseal {
namespace siphash {
namespace {

constexpr uint8_t kBlockRounds = 2;
constexpr uint8_t kFinalRounds = 4;

uint64_t loadWord(const uint8_t* bytes) {
  uint64_t word = 0;
  for (const uint8_t* byte = bytes + kWordBytes; byte != bytes;) {
    word = word << 8 | *--byte;
  }
  return word;
}

template <uint8_t Bits>
uint64_t rotated(uint64_t word) {
  return word << Bits | word >> (64 - Bits);
}

void mix(uint64_t* v, uint8_t rounds) {
  for (; rounds != 0; --rounds) {
    v[0] += v[1];
    v[2] += v[3];
    v[1] = rotated<13>(v[1]) ^ v[0];
    v[3] = rotated<16>(v[3]) ^ v[2];
    v[0] = rotated<32>(v[0]) + v[3];
    v[2] += v[1];
    v[1] = rotated<17>(v[1]) ^ v[2];
    v[3] = rotated<21>(v[3]) ^ v[0];
    v[2] = rotated<32>(v[2]);
  }
}

void compress(uint64_t* v, const uint8_t* block) {
  const uint64_t word = loadWord(block);
  v[3] ^= word;
  mix(v, kBlockRounds);
  v[0] ^= word;
}

}  // namespace

void PortableSteps::setKey(Words& initial, const uint8_t* key) {
  // "somepseudorandomlygeneratedbytes"
  initial.v[0] = loadWord(key) ^ 0x736f6d6570736575;
  initial.v[1] = loadWord(key + kWordBytes) ^ 0x646f72616e646f6d;
  initial.v[2] = loadWord(key) ^ 0x6c7967656e657261;
  initial.v[3] = loadWord(key + kWordBytes) ^ 0x7465646279746573;
}

void PortableSteps::run(const Words& initial, Blocks& blocks, const uint8_t* message,
                        size_t wholeBlocks, uint8_t* tag, uint8_t tagLength) {
  Words words = initial;
  uint64_t* const v = words.v;
  for (; wholeBlocks != 0; --wholeBlocks, message += kWordBytes) {
    compress(v, message);
  }
  compress(v, blocks.last);
  v[2] ^= 0xff;
  mix(v, kFinalRounds);
  v[0] ^= v[1] ^ v[2] ^ v[3];
  for (uint8_t i = 0; i != tagLength; ++i) {
    tag[i] = static_cast<uint8_t>(v[0]);
    v[0] >>= 8;
  }
  wipe(&words, sizeof words);
}

}  // namespace siphash
}  // namespace canseal
