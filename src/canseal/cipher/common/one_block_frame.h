// The State of a MAC whose block holds a whole frame, so that all its work waits for the payload.
#pragma once

#include <stdint.h>

#include "../../base/copy.h"
#include "mac_sizes.h"

namespace canseal {

struct OneBlockFrame {
  uint8_t message[kMacNonceBytes + kMacPayloadBytes];

  void setNonce(const uint8_t* nonce) { copyQuickly<kMacNonceBytes>(message, nonce); }

  // Returns the length of the whole message.
  uint8_t setPayload(const uint8_t* payload, uint8_t length) {
    uint8_t* next = &message[kMacNonceBytes];
    for (uint8_t left = length; left != 0; --left) {
      *next++ = readAndStep(payload);
    }
    return kMacNonceBytes + length;
  }
};

}  // namespace canseal
