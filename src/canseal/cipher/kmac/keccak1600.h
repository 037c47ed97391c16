// Keccak-f[1600] (FIPS 202, section 3).
#pragma once

#include <stdint.h>

#include "../common/avr_kernels.h"

namespace canseal {
namespace keccak1600 {

// Lane (x, y) is at 40y + 8x, least significant byte first on every machine.
struct State {
  uint8_t bytes[200];
};

struct PortablePermutation {
  static void permute(State& state);
};

#if CANSEAL_AVR_KERNELS
struct Permutation {
  static void permute(State& state) __asm__("canseal_keccak1600_permute");
};
#else
using Permutation = PortablePermutation;
#endif

}  // namespace keccak1600
}  // namespace canseal
