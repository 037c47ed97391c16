// What the in-memory tests of ciphers and of MACs share. Only memory.ino includes it.
#pragma once

#include <bench_cipher.h>
#include <bench_stopwatch.h>

namespace bench {

constexpr uint8_t kCountingBytes = 32;  // the longest key or nonce

static_assert(Cipher::kKeyBytes <= kCountingBytes && Cipher::kNonceBytes <= kCountingBytes,
              "the buffer is too short for this algorithm");

// The key and the nonce are public and the results go nowhere, so both may repeat.
static uint8_t counting[kCountingBytes];
static canseal::Key<Cipher> key;

// run() logs the figures and leaves `key` set. It returns false if a result was wrong.
template <class Algorithm, bool kIsMac = canseal::IsMac<Algorithm>::kValue>
class Timing;

inline void setCountingKey() {
  key.set(*reinterpret_cast<const uint8_t(*)[Cipher::kKeyBytes]>(counting));
}

// A figure is the mean of 50 ms of calls, and of 200 at most.
inline bool needsAnotherRun(uint32_t ticks, uint16_t runs) {
  return ticks < stopwatch::kHertz / 20 && runs != 200;
}

}  // namespace bench
