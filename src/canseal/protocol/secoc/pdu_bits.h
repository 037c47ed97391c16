// A freshness value's low bits, on their way into a frame and out of it. Bytes are big-endian, and
// an 8-bit MCU is spared the 64-bit helpers.
#pragma once

#include <stdint.h>
#include <string.h>

#include "../counter.h"

namespace canseal {
namespace detail {
namespace secoc {

// Left-aligned, and padded with zeros. Returns how many bytes that takes.
inline uint8_t writeLowBits(const Freshness& value, uint8_t bits, uint8_t* out) {
  const uint8_t bytes = static_cast<uint8_t>(bits + 7) / 8;
  const uint8_t* const low = value.bigEndian() + Freshness::kBytes - bytes;
  const uint8_t factor = static_cast<uint8_t>(1 << (8 * bytes - bits));  // an AVR shifts slowly
  uint8_t carry = 0;
  for (uint8_t i = bytes; i-- != 0;) {
    const uint16_t wide = static_cast<uint16_t>(low[i] * factor);
    out[i] = static_cast<uint8_t>(wide | carry);
    carry = static_cast<uint8_t>(wide >> 8);
  }
  return bytes;
}

// `value`, with its low bits replaced by the first `bits` of `in`.
inline Freshness withLowBits(const Freshness& value, const uint8_t* in, uint8_t bits) {
  uint8_t result[Freshness::kBytes];
  memcpy(result, value.bigEndian(), sizeof result);
  const uint8_t bytes = static_cast<uint8_t>(bits + 7) / 8;
  const uint8_t spare = 8 * bytes - bits;
  uint8_t* const low = result + sizeof result - bytes;
  uint8_t above = bytes != 0 ? *low >> (8 - spare) : 0;
  for (uint8_t i = 0; i != bytes; ++i) {
    low[i] = static_cast<uint8_t>((unsigned{above} << 8 | in[i]) >> spare);
    above = in[i];
  }
  return Freshness::fromBigEndian(result);
}

// To the next value that has the same low `bits`. False if that takes more than 64 bits.
inline bool addWindow(Freshness& value, uint8_t bits) {
  uint8_t result[Freshness::kBytes];
  memcpy(result, value.bigEndian(), sizeof result);
  uint16_t carry = static_cast<uint16_t>(1 << bits % 8);
  for (uint8_t i = sizeof result - bits / 8; i-- != 0; carry >>= 8) {
    carry += result[i];
    result[i] = static_cast<uint8_t>(carry);
  }
  value.setTop(result, sizeof result);
  return carry == 0;
}

// The first value from `next` on whose low `bits` are those of the trailer. False if there is none.
inline bool reconstruct(const Freshness& next, const uint8_t* trailer, uint8_t bits,
                        Freshness& value) {
  value = withLowBits(next, trailer, bits);
  return !next.exhausted() && (!(value < next) || addWindow(value, bits));
}

// The last 8 of a reconstructed value's `bits` that its frame has carried, or all if they are
// fewer.
inline uint8_t lowSentByte(const Freshness& value, uint8_t bits) {
  return value.wireByte() & (bits < 8 ? (1 << bits) - 1 : 0xFF);
}

}  // namespace secoc
}  // namespace detail
}  // namespace canseal
