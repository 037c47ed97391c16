#include "aes_cmac_block.h"

#include <string.h>

#include "../../base/secret.h"

namespace canseal {
namespace aes_cmac {

void PortableBlock::encrypt(const uint8_t* roundKeys, const uint8_t* mask, const uint8_t* bytes,
                            uint8_t count, uint8_t* out, uint8_t outLength) {
  uint8_t block[kBlockBytes];
  memcpy(block, mask, kBlockBytes);
  for (uint8_t i = 0; i != count; ++i) {
    block[i] ^= bytes[i];
  }
  if (count < kBlockBytes) {
    block[count] ^= 0x80;
  }
  aes::PortableRounds::encrypt(roundKeys, Aes::kRounds, block, block);
  memcpy(out, block, outLength);
  wipe(block, sizeof block);
}

}  // namespace aes_cmac
}  // namespace canseal
