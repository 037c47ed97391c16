// The steps of SipHash-2-4, in C++ and in AVR assembly. Call them through SipHash24.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "../common/one_block_frame.h"

namespace canseal {
namespace siphash {

constexpr uint8_t kWordBytes = 8;

struct Words {
  uint64_t v[4];
};

using State = OneBlockFrame;

struct Blocks {
  uint8_t last[kWordBytes];  // the bytes left over, zeros, and the message's length
  // The kernel has no register to spare, and keeps its place here.
  const uint8_t* present;
  size_t following;
};

struct PortableSteps {
  static void setKey(Words& initial, const uint8_t* key);
  // The tag of `wholeBlocks` blocks of `message`, and then of blocks.last.
  static void run(const Words& initial, Blocks& blocks, const uint8_t* message, size_t wholeBlocks,
                  uint8_t* tag, uint8_t tagLength);
};

// Its `initial` has been through the first round's first addition, rotation and XOR.
struct KernelSteps {
  static void setKey(Words& initial, const uint8_t* key) __asm__("canseal_siphash_set_key");
  static void run(const Words& initial, Blocks& blocks, const uint8_t* message, size_t wholeBlocks,
                  uint8_t* tag, uint8_t tagLength) __asm__("canseal_siphash_run");
  static void finish(const Words& initial, State& state, const uint8_t* payload, uint8_t length,
                     uint8_t* tag, uint8_t tagLength) __asm__("canseal_siphash_finish");
};

}  // namespace siphash
}  // namespace canseal
