// Ascon-Mac and Ascon-PRFshort (v1.3), with the interface that ../mac_catalogue.h describes.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "../../base/cipher_use.h"
#include "../../base/copy.h"
#include "../../base/inlining.h"
#include "../common/mac_sizes.h"
#include "ascon_mac_steps.h"

namespace canseal {
namespace ascon {

// In both classes, Steps is MacSteps (the kernel, where there is one) or PortableMacSteps.
template <typename Steps>
class Mac : public MacSizes<kMacKeyBytes, kMacTagBytes> {
 public:
  static constexpr CipherUse kUse = CipherUse::AuthModeOnly;

  using State = ascon::State;

  constexpr Mac() : keyed_{} {}

  void setKey(const uint8_t* key) { Steps::initialise(keyed_, key); }

  bool authenticate(const uint8_t* message, size_t length, uint8_t* tag, uint8_t tagLength) const {
    State state;
    copyQuickly(state, keyed_);
    for (; length >= kRateBytes; length -= kRateBytes, message += kRateBytes) {
      add(state.bytes, message, kRateBytes);
      Steps::nextBlock(state);
    }
    *add(state.bytes, message, static_cast<uint8_t>(length)) ^= kPadding;
    Steps::finish(state, tag, tagLength);
    return true;
  }

  void start(State& state, const uint8_t* nonce) const {
    copyQuickly(state, keyed_);
    add(state.bytes, nonce, kMacNonceBytes);
  }

  void finish(State& state, const uint8_t* payload, uint8_t length, uint8_t* tag,
              uint8_t tagLength) const {
    *add(&state.bytes[kMacNonceBytes], payload, length) ^= kPadding;
    Steps::finish(state, tag, tagLength);
  }

 private:
  static constexpr uint8_t kRateBytes = 4 * kRowBytes;
  static constexpr uint8_t kPadding = 0x01;

  // Returns the place after the last byte that it changed.
  static uint8_t* add(uint8_t* rate, const uint8_t* bytes, uint8_t count) {
    for (; count != 0; --count) {
      *rate++ ^= readAndStep(bytes);
    }
    return rate;
  }

  State keyed_;
};

constexpr uint8_t kShortMessageBytes = kStateBytes - kShortMessageAt;

template <typename Steps>
class PrfShort : public MacSizes<kMacKeyBytes, kMacTagBytes, kShortMessageBytes> {
 public:
  static constexpr CipherUse kUse = CipherUse::AuthModeOnly;

  using State = ascon::State;

  constexpr PrfShort() : key_{} {}

  void setKey(const uint8_t* key) { memcpy(key_, key, sizeof key_); }

  bool authenticate(const uint8_t* message, size_t length, uint8_t* tag, uint8_t tagLength) const {
    if (length > kShortMessageBytes) {
      return false;
    }
    State state;
    memset(&state.bytes[kShortMessageAt], 0, kShortMessageBytes);
    finishFrom(0, state, message, static_cast<uint8_t>(length), tag, tagLength);
    return true;
  }

  void start(State& state, const uint8_t* nonce) const {
    copyQuickly<kMacNonceBytes>(&state.bytes[kShortMessageAt], nonce);
    putWord(0, &state.bytes[kShortMessageAt + kMacNonceBytes]);
  }

  void finish(State& state, const uint8_t* payload, uint8_t length, uint8_t* tag,
              uint8_t tagLength) const {
    finishFrom(kMacNonceBytes, state, payload, length, tag, tagLength);
  }

 private:
  // The State has the message's first `known` bytes, then zeros.
  CANSEAL_INLINE void finishFrom(uint8_t known, State& state, const uint8_t* rest, uint8_t count,
                                 uint8_t* tag, uint8_t tagLength) const {
    state.bytes[kShortLengthAt] = static_cast<uint8_t>(8 * (known + count));
    for (uint8_t* next = &state.bytes[kShortMessageAt + known]; count != 0; --count) {
      *next++ = readAndStep(rest);
    }
    Steps::finishShort(state, key_, tag, tagLength);
  }

  uint8_t key_[kMacKeyBytes];
};

}  // namespace ascon

using AsconMac = ascon::Mac<ascon::MacSteps>;
using AsconPrfShort = ascon::PrfShort<ascon::MacSteps>;

namespace portable {
using AsconMac = ascon::Mac<ascon::PortableMacSteps>;
using AsconPrfShort = ascon::PrfShort<ascon::PortableMacSteps>;
}  // namespace portable

}  // namespace canseal
