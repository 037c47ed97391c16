// Every plain MAC of the library: it authenticates a stream in Mode::Auth and hides nothing. The
// sketches, the tests and the host tool take their list from here.
//
// A MAC is a class that holds a key, and whatever follows from the key alone:
//
//   static constexpr uint8_t kKeyBytes, kNonceBytes, kTagBytes;  // from MacSizes
//   static constexpr size_t kLongestMessage;
//   static constexpr CipherUse kUse;
//   void setKey(const uint8_t* key);
//   bool authenticate(const uint8_t* message, size_t length, uint8_t* tag,
//                     uint8_t tagLength) const;
//
// authenticate writes the first tagLength bytes (1 to kTagBytes) of the algorithm's own tag. It
// returns false, and writes nothing, if the message is longer than kLongestMessage.
//
// A frame's tag is that of nonce (12 bytes) and payload (0 to 4 bytes), made in two steps so that
// the first can run while the node is idle:
//
//   struct State;  // one frame in progress; plain bytes, copyable
//   void start(State&, const uint8_t* nonce) const;
//   void finish(State&, const uint8_t* payload, uint8_t length, uint8_t* tag,
//               uint8_t tagLength) const;
//
// Here tagLength is 1 to 8, and finish leaves the State all zeros. Poly1305 alone differs from
// authenticate in these steps: its key must serve only once, so start makes one from the nonce.
// The rules on secrets are those of catalogue.h.
#pragma once

#include "aes_cmac/aes_cmac.h"
#include "ascon_mac/ascon_mac.h"
#include "blake/blake2s.h"
#include "blake/blake3.h"
#include "catalogue.h"
#include "chaskey/chaskey.h"
#include "kmac/kmac.h"
#include "poly1305/poly1305.h"
#include "siphash/siphash.h"

// MAC(class, name, key bytes, family, use, caveat), as in catalogue.h.
// clang-format off
#define CANSEAL_MACS(MAC) \
  MAC(Chaskey12, "chaskey-12", 16, "chaskey", AuthModeOnly, "") \
  MAC(SipHash24, "siphash-2-4", 16, "siphash", AuthModeOnly, "") \
  MAC(Aes128Cmac, "aes-128-cmac", 16, "aes_cmac", AuthModeOnly, "") \
  MAC(AsconMac, "ascon-mac", 16, "ascon_mac", AuthModeOnly, "not part of SP 800-232") \
  MAC(AsconPrfShort, "ascon-prfshort", 16, "ascon_mac", AuthModeOnly, "not part of SP 800-232") \
  MAC(Blake2s, "blake2s", 32, "blake", AuthModeOnly, "") \
  MAC(Blake3, "blake3", 32, "blake", AuthModeOnly, "") \
  MAC(Kmac256, "kmac256", 32, "kmac", AuthModeOnly, "") \
  MAC(Poly1305Mac, "poly1305", 32, "poly1305", BenchmarkOnly, "a short tag is weaker than its length") \
  /* end of the catalogue */
// clang-format on

CANSEAL_MACS(CANSEAL_CHECK_ENTRY)
