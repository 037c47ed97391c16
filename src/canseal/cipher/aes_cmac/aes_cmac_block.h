// One block of AES-128-CMAC.
#pragma once

#include <stdint.h>

#include "../aes_gcm/aes_block.h"
#include "../common/avr_kernels.h"

namespace canseal {
namespace aes_cmac {

constexpr uint8_t kKeyBytes = 16;
constexpr uint8_t kBlockBytes = aes::kBlockBytes;

// `encrypt` XORs `count` (0 to 16) bytes, padded if they are fewer than 16, with the block `mask`.
// It writes the first outLength (1 to 16) bytes of their encryption. `out` may be either input.
struct PortableBlock {
  using Aes = aes::BlockCipher<kKeyBytes, aes::PortableRounds>;

  static void encrypt(const uint8_t* roundKeys, const uint8_t* mask, const uint8_t* bytes,
                      uint8_t count, uint8_t* out, uint8_t outLength);
};

#if CANSEAL_AVR_KERNELS
struct Block {
  using Aes = aes::BlockCipher<kKeyBytes>;

  static void encrypt(const uint8_t* roundKeys, const uint8_t* mask, const uint8_t* bytes,
                      uint8_t count, uint8_t* out,
                      uint8_t outLength) __asm__("canseal_aes_cmac_block");
};
#else
using Block = PortableBlock;
#endif

}  // namespace aes_cmac
}  // namespace canseal
