// Schwaemm128-128 on the AVR, which works ahead on the guess that the payload is a frame's.
//
// Four payload bytes reach only branch 0 before the first linear layer. So when a payload follows,
// absorb pads the block and runs the first Alzette of the other three branches. A longer payload
// takes that back.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "schwaemm_mode.h"

namespace canseal {
namespace schwaemm {

struct Kernel128 {
  static constexpr uint8_t kRateBytes = 16;
  static constexpr uint8_t kCapacityBytes = 16;
  static constexpr uint8_t kKeptKeyBytes = 32;  // the key, and its two branches after one Alzette
  static constexpr uint8_t kFrameBytes = 4;

  struct State {
    uint8_t bytes[kRateBytes + kCapacityBytes];
    uint8_t frameKeystream[kFrameBytes];
  };

  static void keepKey(uint8_t* kept, const uint8_t* key) __asm__("canseal_schwaemm128_keep_key");
  static void start(State& state, const uint8_t* kept,
                    const uint8_t* nonce) __asm__("canseal_schwaemm128_start");
  static void advance(State& state, Steps steps) __asm__("canseal_schwaemm128_advance");
  static void squeeze(State& state, const uint8_t* key, uint8_t* tag,
                      uint8_t tagLength) __asm__("canseal_schwaemm128_squeeze");

  // As Aead::addAssociated, in half the time and space.
  static void addAssociated(State& state, const uint8_t* associated,
                            size_t length) __asm__("canseal_schwaemm128_add_associated");

  static void workAhead(State& state, bool advanceFirst) __asm__("canseal_schwaemm128_work_ahead");
  static void takeBack(State& state) __asm__("canseal_schwaemm128_take_back");

  // The whole last step, after workAhead, for kFrameBytes of payload and up to 8 of tag.
  static void encryptFrame(State& state, const uint8_t* key, const uint8_t* in, uint8_t* out,
                           uint8_t* tag,
                           uint8_t tagLength) __asm__("canseal_schwaemm128_encrypt_frame");
  static void decryptFrame(State& state, const uint8_t* key, const uint8_t* in, uint8_t* out,
                           uint8_t* tag,
                           uint8_t tagLength) __asm__("canseal_schwaemm128_decrypt_frame");
};

class KernelAead128 : public Aead<Kernel128> {
 public:
  void absorb(State& state, const uint8_t* associated, size_t length, bool payloadFollows) const {
    if (!payloadFollows) {
      // If one comes after all, its tag is wrong, but it must not go in the clear. A loop or memcpy
      // would take twice as long.
      state.frameKeystream[0] = state.bytes[0];
      state.frameKeystream[1] = state.bytes[1];
      state.frameKeystream[2] = state.bytes[2];
      state.frameKeystream[3] = state.bytes[3];
      if (length != 0) {
        Kernel128::addAssociated(state, associated, length);
        Kernel128::advance(state, Steps::Big);
      }
    } else if (length != 0) {
      Kernel128::addAssociated(state, associated, length);
      Kernel128::workAhead(state, true);
    } else {
      Kernel128::workAhead(state, false);
    }
  }

  __attribute__((always_inline)) void encrypt(State& state, const uint8_t* in, uint8_t* out,
                                              size_t length, uint8_t* tag,
                                              uint8_t tagLength) const {
    if (isFrame(length, tagLength)) {
      Kernel128::encryptFrame(state, keptKey(), in, out, tag, tagLength);
    } else {
      finishAnyShape(state, in, out, length, tag, tagLength, Encrypting);
    }
  }

  __attribute__((always_inline)) void decrypt(State& state, const uint8_t* in, uint8_t* out,
                                              size_t length, uint8_t* tag,
                                              uint8_t tagLength) const {
    if (isFrame(length, tagLength)) {
      Kernel128::decryptFrame(state, keptKey(), in, out, tag, tagLength);
    } else {
      finishAnyShape(state, in, out, length, tag, tagLength, Decrypting);
    }
  }

  void encryptBody(State& state, const uint8_t* in, uint8_t* out, size_t length) const {
    Kernel128::takeBack(state);
    Aead::encryptBody(state, in, out, length);
  }

 private:
  static constexpr bool isFrame(size_t length, uint8_t tagLength) {
    return length == Kernel128::kFrameBytes && tagLength <= kBranchBytes;
  }

  __attribute__((noinline)) void finishAnyShape(State& state, const uint8_t* in, uint8_t* out,
                                                size_t length, uint8_t* tag, uint8_t tagLength,
                                                KeystreamMask direction) const {
    if (length != 0) {
      if (length < Kernel128::kFrameBytes && tagLength <= kBranchBytes) {
        cryptShortFrame(state, in, out, length, direction);
        // The keystream decrypts to zeros, which add nothing more to the state.
        Kernel128::decryptFrame(state, keptKey(), state.frameKeystream, state.frameKeystream, tag,
                                tagLength);
        return;
      }
      Kernel128::takeBack(state);
    }
    finish(state, in, out, length, tag, tagLength, direction);
  }

  // Also moves the padding to where this payload ends.
  static void cryptShortFrame(State& state, const uint8_t* in, uint8_t* out, uint8_t length,
                              KeystreamMask direction) {
    uint8_t* byte = reinterpret_cast<uint8_t*>(&state);
    byte[Kernel128::kFrameBytes] ^= kPadding;
    do {
      const uint8_t keystream = byte[offsetof(State, frameKeystream)];
      const uint8_t text = *in++;
      *byte++ ^= text ^ (keystream & direction);
      *out++ = text ^ keystream;
    } while (--length != 0);
    *byte ^= kPadding;
  }
};

}  // namespace schwaemm
}  // namespace canseal
