// SipHash-2-4, with the interface that ../mac_catalogue.h describes.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "../../base/cipher_use.h"
#include "../common/avr_kernels.h"
#include "../common/mac_sizes.h"
#include "siphash_steps.h"

namespace canseal {
namespace siphash {

template <typename Steps>
class Mac : public MacSizes<2 * kWordBytes, kWordBytes> {
 public:
  static constexpr CipherUse kUse = CipherUse::AuthModeOnly;

  using State = siphash::State;

  constexpr Mac() : initial_{} {}

  void setKey(const uint8_t* key) { Steps::setKey(initial_, key); }

  bool authenticate(const uint8_t* message, size_t length, uint8_t* tag, uint8_t tagLength) const {
    Blocks blocks;
    for (uint8_t i = 0; i != kWordBytes - 1; ++i) {
      blocks.last[i] = i < length % kWordBytes ? message[length - length % kWordBytes + i] : 0;
    }
    blocks.last[kWordBytes - 1] = static_cast<uint8_t>(length);
    Steps::run(initial_, blocks, message, length / kWordBytes, tag, tagLength);
    return true;
  }

  // The first block could run here, but storing and loading the words would slow the whole frame.
  void start(State& state, const uint8_t* nonce) const { state.setNonce(nonce); }

  void finish(State& state, const uint8_t* payload, uint8_t length, uint8_t* tag,
              uint8_t tagLength) const {
    finish(Steps(), state, payload, length, tag, tagLength);
  }

 private:
  void finish(PortableSteps /*steps*/, State& state, const uint8_t* payload, uint8_t length,
              uint8_t* tag, uint8_t tagLength) const {
    authenticate(state.message, state.setPayload(payload, length), tag, tagLength);
    state = State{};
  }

  void finish(KernelSteps /*steps*/, State& state, const uint8_t* payload, uint8_t length,
              uint8_t* tag, uint8_t tagLength) const {
    Steps::finish(initial_, state, payload, length, tag, tagLength);
  }

  Words initial_;
};

}  // namespace siphash

namespace portable {
using SipHash24 = siphash::Mac<siphash::PortableSteps>;
}  // namespace portable

#if CANSEAL_AVR_KERNELS
using SipHash24 = siphash::Mac<siphash::KernelSteps>;
#else
using SipHash24 = portable::SipHash24;
#endif

}  // namespace canseal
