// The compression functions of BLAKE2s and BLAKE3, which share their rounds.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "../common/avr_kernels.h"

namespace canseal {
namespace blake {

constexpr uint8_t kWordBytes = 4;
constexpr uint8_t kChainBytes = 32;
constexpr uint8_t kBlockBytes = 64;

// Words 12 to 15 of the state before the first round: a counter and flags. They are public.
struct LastRow {
  uint32_t words[4];
};

constexpr uint32_t lowWord(uint64_t counter) {
  return static_cast<uint32_t>(counter);
}

constexpr uint32_t highWord(uint64_t counter) {
  return static_cast<uint32_t>(counter >> 32);
}

// Each writes the first `outLength` (1 to 32) bytes of the next chaining value; `out` may be
// `chain`. The block is `length` (0 to 64) bytes, and counts as padded with zeros.
struct PortableCore {
  static void compress2s(uint8_t* out, uint8_t outLength, const uint8_t* chain,
                         const uint8_t* block, uint8_t length, const LastRow& row);
  static void compress3(uint8_t* out, uint8_t outLength, const uint8_t* chain, const uint8_t* block,
                        uint8_t length, const LastRow& row);
};

#if CANSEAL_AVR_KERNELS
struct Core {
  static void compress2s(uint8_t* out, uint8_t outLength, const uint8_t* chain,
                         const uint8_t* block, uint8_t length,
                         const LastRow& row) __asm__("canseal_blake2s_compress");
  static void compress3(uint8_t* out, uint8_t outLength, const uint8_t* chain, const uint8_t* block,
                        uint8_t length, const LastRow& row) __asm__("canseal_blake3_compress");
};
#else
using Core = PortableCore;
#endif

}  // namespace blake
}  // namespace canseal
