// The study's test of a cipher in memory: whole messages from a raw key, in place.
#pragma once

#include <bench_console.h>
#include <bench_message.h>

#include "stack_gauge.h"
#include "timing.h"

namespace bench {

template <class Aead>
CANSEAL_OUTLINE void runCipher(Direction direction, const RawMessage& message) {
  setCountingKey();
  runSteps<Aead>(direction, key.cipher(), message);
}

constexpr uint8_t kLongestText = 128;
static uint8_t text[kLongestText];
static uint8_t tag[kCountingBytes];
static bool verified;  // in memory, so that the comparison cannot leave the timed span
static RawMessage message = {counting, counting, 0, text, 0, tag, Cipher::kTagBytes};

template <class Aead>
class Timing<Aead, false> {
  static_assert(Aead::kTagBytes <= sizeof tag, "the buffer is too short for this cipher");

 public:
  static bool run() { return measure(4) && measure(16) && measure(kLongestText); }

 private:
  static void encrypt() { runCipher<Aead>(Direction::Encrypt, message); }
  static void decrypt() { runCipher<Aead>(Direction::Decrypt, message); }

  static bool measure(uint8_t length) {
    message.length = length;
    const size_t stack = larger(peakStack(nothing, encrypt), peakStack(nothing, decrypt));
    uint32_t encryptTicks = 0;
    uint32_t decryptTicks = 0;
    uint16_t runs = 0;
    verified = true;
    for (; needsAnotherRun(encryptTicks, runs); ++runs) {
      fillByCounting(text, length);
      stopwatch::restart();
      encrypt();
      encryptTicks += stopwatch::ticks();

      uint8_t received[Aead::kTagBytes];
      memcpy(received, tag, sizeof received);
      forgetTag(tag);
      stopwatch::restart();
      decrypt();
      verified &= canseal::equalInConstantTime(tag, received, sizeof received);
      decryptTicks += stopwatch::ticks();
      for (uint8_t i = 0; i != length; ++i) {
        verified &= text[i] == i;
      }
    }
    if (verified) {
      Line line(F("memory"));
      addBoard(line)
          .number(F("bytes"), length)
          .microseconds(F("encrypt_us"), encryptTicks / runs)
          .microseconds(F("decrypt_us"), decryptTicks / runs)
          .number(F("stack_bytes"), stack)
          .end();
    }
    return verified;
  }
};

}  // namespace bench
