// The least that a sketch does with a MAC. `canseal bench` builds it for its size and never runs
// it.
//
// It sets a key and authenticates a message; with -DFOOTPRINT_FRAMES it seals and opens a frame
// instead. With NoCipher and no such flag it is empty: the baseline of both.
#ifndef BENCH_CIPHER
#define BENCH_CIPHER Chaskey12
#endif

#include <CanSeal.h>
#include <bench_cipher.h>

using bench::Cipher;

// As large for every MAC, so that the sizes leave it out.
struct Data {
  uint8_t key[32];
  uint8_t message[16];
  uint8_t length;
  uint8_t tag[64];
  canseal::Frame frame;
  canseal::Message opened;
  bool ok;
} data;

#ifdef FOOTPRINT_FRAMES

canseal::Key<Cipher> key;
canseal::Sealer<Cipher> sealer(key);
canseal::Opener<Cipher> opener(key);

void work() {
  using canseal::Status;
  const canseal::StreamSpec stream(canseal::standardId(0x123), canseal::kMaxBodyBytes,
                                   canseal::Mode::Auth);
  key.set(*reinterpret_cast<const uint8_t(*)[Cipher::kKeyBytes]>(data.key));
  data.ok = sealer.begin(stream, 1) == Status::Ok && opener.begin(stream, 1) == Status::Ok;
  while (data.ok) {
    data.ok = sealer.seal(data.message, data.length, data.frame) == Status::Ok;
    asm volatile("" : : : "memory");  // any frame may arrive
    data.ok &= opener.open(data.frame, data.opened) == Status::Ok;
  }
}

#else

template <class Mac>
void authenticate() {
  static Mac mac;
  mac.setKey(data.key);
  asm volatile("" : : "r"(&mac) : "memory");  // the key is kept for later messages
  data.ok = mac.authenticate(data.message, data.length, data.tag, Mac::kTagBytes);
}

template <>
void authenticate<bench::NoCipher>() {}

void work() {
  authenticate<bench::ciphers::Chosen>();
}

#endif

void setup() {
  // The compiler must assume any inputs, and that the results are read.
  asm volatile("" : : "r"(&data) : "memory");
  work();
  asm volatile("" : : "r"(&data) : "memory");
}

void loop() {}
