// The inputs of a MAC's in-memory test, and the tags that it must give, on a board or on the host.
// Key and message count from 0, and the tag is whole.
#pragma once

#include <canseal/cipher/mac_catalogue.h>
#include <stdint.h>

namespace bench {

constexpr uint8_t kShortMacMessage = 8;
constexpr uint8_t kLongMacMessage = 16;

template <class Mac>
constexpr uint32_t knownDigest(uint8_t messageBytes);

#define BENCH_KNOWN_TAGS(Type, ofShort, ofLong)                         \
  template <>                                                           \
  constexpr uint32_t knownDigest<canseal::Type>(uint8_t messageBytes) { \
    return messageBytes == kShortMacMessage ? (ofShort) : (ofLong);     \
  }

// Each tag's FNV-1a. A test ties them to independent code.
BENCH_KNOWN_TAGS(Chaskey12, 0x4AD0821C, 0xBE486DE2)
BENCH_KNOWN_TAGS(SipHash24, 0xB858A5F4, 0x504EE900)
BENCH_KNOWN_TAGS(Aes128Cmac, 0x522371DF, 0x8307FE29)
BENCH_KNOWN_TAGS(AsconMac, 0x30D20C11, 0xD263310C)
BENCH_KNOWN_TAGS(AsconPrfShort, 0xA442E141, 0xD15C09E8)
BENCH_KNOWN_TAGS(Blake2s, 0x21EEA4D8, 0xD07A442B)
BENCH_KNOWN_TAGS(Blake3, 0x128C25E1, 0x9EEAFD47)
BENCH_KNOWN_TAGS(Kmac256, 0x99A32588, 0xDC69CF05)
BENCH_KNOWN_TAGS(Poly1305Mac, 0x5DF5A0D8, 0x5EB872C6)

template <class Mac>
bool isKnownTag(const uint8_t* tag, uint8_t messageBytes) {
  uint32_t digest = 0x811C9DC5;
  for (uint8_t i = 0; i != Mac::kTagBytes; ++i) {
    digest = (digest ^ tag[i]) * 0x01000193;
  }
  return digest == knownDigest<Mac>(messageBytes);
}

}  // namespace bench
