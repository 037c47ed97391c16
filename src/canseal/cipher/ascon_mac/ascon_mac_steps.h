// The steps of Ascon-Mac and Ascon-PRFshort that run the permutation. Call them through the classes
// of ascon_mac.h.
#pragma once

#include <stdint.h>

#include "../ascon/ascon_permutation.h"
#include "../common/avr_kernels.h"

namespace canseal {
namespace ascon {

constexpr uint8_t kMacKeyBytes = 16;
constexpr uint8_t kMacTagBytes = 16;

// Where Ascon-PRFshort has its message's length in bits, and its message.
constexpr uint8_t kShortLengthAt = 6;
constexpr uint8_t kShortMessageAt = 3 * kRowBytes;

// The two last steps write the tag's first tagLength (1 to 16) bytes and wipe the state.
struct PortableMacSteps {
  // Ascon-Mac: the state that follows from the key.
  static void initialise(State& state, const uint8_t* key);
  // Ascon-Mac: the rounds after any block but the last.
  static void nextBlock(State& state);
  // Ascon-Mac: all that follows the last block and its padding.
  static void finish(State& state, uint8_t* tag, uint8_t tagLength);
  // Ascon-PRFshort, given only the length and the message, with zeros after it.
  static void finishShort(State& state, const uint8_t* key, uint8_t* tag, uint8_t tagLength);
};

#if CANSEAL_AVR_KERNELS
// Ascon-Mac's State has four rows inverted here, which XOR into it does not mind.
struct MacSteps {
  static void initialise(State& state, const uint8_t* key) __asm__("canseal_ascon_mac_initialise");
  static void nextBlock(State& state) __asm__("canseal_ascon_mac_next_block");
  static void finish(State& state, uint8_t* tag,
                     uint8_t tagLength) __asm__("canseal_ascon_mac_finish");
  static void finishShort(State& state, const uint8_t* key, uint8_t* tag,
                          uint8_t tagLength) __asm__("canseal_ascon_prfshort_finish");
};
#else
using MacSteps = PortableMacSteps;
#endif

}  // namespace ascon
}  // namespace canseal
