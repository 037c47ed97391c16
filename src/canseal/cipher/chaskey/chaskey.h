// Chaskey-12 (ISO/IEC 29192-6), with the interface that ../mac_catalogue.h describes.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "../../base/cipher_use.h"
#include "../../base/copy.h"
#include "../common/avr_kernels.h"
#include "../common/mac_sizes.h"
#include "chaskey_steps.h"

namespace canseal {
namespace chaskey {

template <typename Steps>
class Mac : public MacSizes<kBlockBytes, kBlockBytes> {
 public:
  static constexpr CipherUse kUse = CipherUse::AuthModeOnly;

  using State = chaskey::State;

  constexpr Mac() : key_{} {}

  void setKey(const uint8_t* key) { Steps::setKey(key_, key); }

  bool authenticate(const uint8_t* message, size_t length, uint8_t* tag, uint8_t tagLength) const {
    Steps::authenticate(key_, message, length, tag, tagLength);
    return true;
  }

  // A frame is one block, and its length chooses the subkey, so nothing more can run ahead.
  void start(State& state, const uint8_t* nonce) const {
    copyQuickly<kMacNonceBytes>(state.nonce, nonce);
  }

  void finish(State& state, const uint8_t* payload, uint8_t length, uint8_t* tag,
              uint8_t tagLength) const {
    Steps::finish(key_, state, payload, length, tag, tagLength);
  }

 private:
  Key key_;
};

}  // namespace chaskey

namespace portable {
using Chaskey12 = chaskey::Mac<chaskey::PortableSteps>;
}  // namespace portable

#if CANSEAL_AVR_KERNELS
using Chaskey12 = chaskey::Mac<chaskey::KernelSteps>;
#else
using Chaskey12 = portable::Chaskey12;
#endif

}  // namespace canseal
