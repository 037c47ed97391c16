// The base of every MAC class, which gives it the sizes that ../mac_catalogue.h asks for.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "cipher_sizes.h"

namespace canseal {

constexpr uint8_t kMacNonceBytes = 12;
constexpr uint8_t kMacPayloadBytes = 4;
constexpr size_t kAnyLength = static_cast<size_t>(-1);

template <uint8_t KeyBytes, uint8_t TagBytes, size_t LongestMessage = kAnyLength>
struct MacSizes : CipherSizes<KeyBytes, kMacNonceBytes, TagBytes> {
  static constexpr size_t kLongestMessage = LongestMessage;
};

template <uint8_t KeyBytes, uint8_t TagBytes, size_t LongestMessage>
constexpr size_t MacSizes<KeyBytes, TagBytes, LongestMessage>::kLongestMessage;

}  // namespace canseal
