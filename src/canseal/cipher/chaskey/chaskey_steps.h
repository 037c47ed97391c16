// The steps of Chaskey-12, in C++ and in AVR assembly. Call them through Chaskey12.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "../common/mac_sizes.h"

namespace canseal {
namespace chaskey {

constexpr uint8_t kBlockBytes = 16;

// What a message of one block is XORed with, before and after the permutation.
struct Whitening {
  uint8_t keyAndSubkey[kBlockBytes];
  uint8_t subkey[kBlockBytes];
};

struct Key {
  Whitening complete;  // K1, for a last block of 16 bytes
  Whitening padded;    // K2
};

struct State {
  uint8_t nonce[kMacNonceBytes];
};

struct PortableSteps {
  static void setKey(Key& key, const uint8_t* bytes);
  static void authenticate(const Key& key, const uint8_t* message, size_t length, uint8_t* tag,
                           uint8_t tagLength);
  static void finish(const Key& key, State& state, const uint8_t* payload, uint8_t length,
                     uint8_t* tag, uint8_t tagLength);
};

struct KernelSteps {
  static void setKey(Key& key, const uint8_t* bytes) __asm__("canseal_chaskey_set_key");
  static void authenticate(const Key& key, const uint8_t* message, size_t length, uint8_t* tag,
                           uint8_t tagLength) __asm__("canseal_chaskey_authenticate");
  static void finish(const Key& key, State& state, const uint8_t* payload, uint8_t length,
                     uint8_t* tag, uint8_t tagLength) __asm__("canseal_chaskey_finish");
};

}  // namespace chaskey
}  // namespace canseal
