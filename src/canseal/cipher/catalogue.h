// Every cipher of the library. The sketches, the tests and the host tool take their list from here.
//
// A cipher is a class that holds a key and works in three steps, so that the steps that need no
// payload can run while the node is idle:
//
//   static constexpr uint8_t kKeyBytes, kNonceBytes, kTagBytes;
//   static constexpr CipherUse kUse;
//   struct State;  // one message in progress; plain bytes, copyable
//   void setKey(const uint8_t* key);
//   void start(State&, const uint8_t* nonce) const;
//   void absorb(State&, const uint8_t* associated, size_t length, bool payloadFollows) const;
//   void encrypt(State&, const uint8_t* in, uint8_t* out, size_t length,
//                uint8_t* tag, uint8_t tagLength) const;
//   void decrypt(State&, const uint8_t* in, uint8_t* out, size_t length,
//                uint8_t* tag, uint8_t tagLength) const;
//
// absorb is called once, even with no bytes; payloadFollows says whether the last step will have
// any. encrypt and decrypt end the message: they write the first tagLength bytes of the algorithm's
// own tag and leave nothing secret in the State. decrypt does not verify, so its output is for
// Opener alone, which compares the tags before it releases a byte. (An AuthModeOnly cipher can
// decrypt a payload only if `tag` holds the whole received tag on entry.) No step may branch on a
// key, a state or a payload. Nor may it use one as an address, except in a kernel for the AVR,
// whose memory has no cache.
//
// A cipher whose tag takes long after the ciphertext may add encrypt in two steps, for a payload of
// at least one byte, so that a body can leave before its detached seal is known:
//
//   void encryptBody(State&, const uint8_t* in, uint8_t* out, size_t length) const;
//   void finishTag(State&, uint8_t* tag, uint8_t tagLength) const;
//
// A cipher that absorbs its nonce word by word may add these, to keep its work on the key and on
// nonce bytes 0 to 7 for a whole stream:
//
//   struct StreamCache;
//   void cacheStream(StreamCache&, const uint8_t* nonce) const;
//   void start(State&, const StreamCache&, const uint8_t* nonce) const;
#pragma once

#include "aes_gcm/aes_gcm.h"
#include "ascon/ascon.h"
#include "chacha20_poly1305/chacha20_poly1305.h"
#include "elephant/elephant.h"
#include "gift_cofb/gift_cofb.h"
#include "grain/grain.h"
#include "isap/isap.h"
#include "photon_beetle/photon_beetle.h"
#include "romulus/romulus.h"
#include "schwaemm/schwaemm.h"
#include "tinyjambu/tinyjambu.h"
#include "xoodyak/xoodyak.h"

// CIPHER(class, name, key bytes, family, use, caveat), one line each; the first is the default.
// The family is the cipher's folder and its page in docs/internals/kernels/, `use` is its kUse, and
// the caveat is a few words for `canseal ciphers` and the manual's table, or "".
// clang-format off
#define CANSEAL_CIPHERS(CIPHER) \
  CIPHER(AsconAead128, "ascon-aead128", 16, "ascon", Streams, "no Node meets SP 800-232's rules for tags") \
  CIPHER(Ascon128, "ascon-128", 16, "ascon", Streams, "") \
  CIPHER(Ascon128a, "ascon-128a", 16, "ascon", Streams, "") \
  CIPHER(Ascon80pq, "ascon-80pq", 20, "ascon", Streams, "") \
  CIPHER(Schwaemm128x128, "schwaemm-128-128", 16, "schwaemm", Streams, "") \
  CIPHER(Schwaemm192x192, "schwaemm-192-192", 24, "schwaemm", Streams, "") \
  CIPHER(Schwaemm256x128, "schwaemm-256-128", 16, "schwaemm", Streams, "") \
  CIPHER(Schwaemm256x256, "schwaemm-256-256", 32, "schwaemm", Streams, "") \
  CIPHER(TinyJambu128, "tinyjambu-128", 16, "tinyjambu", Streams, "a short tag is outside its designers' claims") \
  CIPHER(TinyJambu192, "tinyjambu-192", 24, "tinyjambu", Streams, "a short tag is outside its designers' claims") \
  CIPHER(TinyJambu256, "tinyjambu-256", 32, "tinyjambu", Streams, "a short tag is outside its designers' claims") \
  CIPHER(Grain128Aead, "grain-128aead", 16, "grain", Streams, "") \
  CIPHER(Xoodyak, "xoodyak", 16, "xoodyak", Streams, "") \
  CIPHER(IsapA128, "isap-a-128", 16, "isap", Streams, "") \
  CIPHER(IsapA128a, "isap-a-128a", 16, "isap", Streams, "") \
  CIPHER(IsapK128, "isap-k-128", 16, "isap", Streams, "") \
  CIPHER(IsapK128a, "isap-k-128a", 16, "isap", Streams, "") \
  CIPHER(ElephantDumbo, "elephant-dumbo", 16, "elephant", Streams, "") \
  CIPHER(ElephantJumbo, "elephant-jumbo", 16, "elephant", Streams, "") \
  CIPHER(ElephantDelirium, "elephant-delirium", 16, "elephant", Streams, "") \
  CIPHER(GiftCofb, "gift-cofb", 16, "gift_cofb", Streams, "") \
  CIPHER(RomulusN, "romulus-n", 16, "romulus", Streams, "") \
  CIPHER(RomulusM, "romulus-m", 16, "romulus", AuthModeOnly, "decryption needs the full tag") \
  CIPHER(RomulusT, "romulus-t", 16, "romulus", Streams, "a short tag is outside its designers' claims") \
  CIPHER(PhotonBeetle128, "photon-beetle-128", 16, "photon_beetle", Streams, "") \
  CIPHER(PhotonBeetle32, "photon-beetle-32", 16, "photon_beetle", Streams, "") \
  CIPHER(Aes128Gcm, "aes-128-gcm", 16, "aes_gcm", BenchmarkOnly, "one forged short tag leads to more") \
  CIPHER(Aes192Gcm, "aes-192-gcm", 24, "aes_gcm", BenchmarkOnly, "one forged short tag leads to more") \
  CIPHER(Aes256Gcm, "aes-256-gcm", 32, "aes_gcm", BenchmarkOnly, "one forged short tag leads to more") \
  CIPHER(ChaCha20Poly1305, "chacha20-poly1305", 32, "chacha20_poly1305", BenchmarkOnly, "a short tag is weaker than its length") \
  /* end of the catalogue */
// clang-format on

#define CANSEAL_CHECK_ENTRY(Class, name, keyBytes, family, use, caveat)                 \
  static_assert(canseal::Class::kKeyBytes == (keyBytes), name " has another key size"); \
  static_assert(canseal::Class::kUse == canseal::CipherUse::use, name " has another kUse");
CANSEAL_CIPHERS(CANSEAL_CHECK_ENTRY)
