// Counts the bytes of the stack that depend on a secret once a message has ended.
//
// Each shape runs twice, with another key and plaintext. A ciphertext and a MAC's message are
// public, and stay the same.
// The first count is a control, from a step that does leave its key there.
#include <string.h>

#include "canseal/base/inlining.h"
#include "random_bytes.h"
#include "report.h"
#include "stack_watch.h"
#include "subject.h"

namespace {

using Cipher = canseal::PROBE_CIPHER;

// The watched stack and its copy must fit an Uno beside the key.
constexpr bool kRoomy = RAMEND - RAMSTART > 4096;
constexpr uint16_t kWatchedBytes = kRoomy ? 1000 : sizeof(Cipher) > 500 ? 200 : 540;

struct Step {
  const char* name;  // none if it only leads to the next
  void (*run)();
};

struct Shape {
  uint16_t publicBytes;  // associated data, or a MAC's whole message
  uint8_t payloadBytes;
  uint8_t tagBytes;
};

#ifdef PROBE_MAC
constexpr uint16_t kAffordable = kRoomy ? 2049 : 150;  // 2049 is three chunks of BLAKE3
constexpr uint16_t kLongest =
    Cipher::kLongestMessage < kAffordable ? Cipher::kLongestMessage : kAffordable;
const Shape kShapes[] = {{16, 4, 3}, {kLongest, 1, Cipher::kTagBytes}};
#else
constexpr uint8_t kLongest = 70;
const Shape kShapes[] = {{6, 4, 3}, {0, 2, 5}, {10, 0, 3}, {40, kLongest, Cipher::kTagBytes}};
#endif

Cipher cipher;
Cipher::State state;
Shape shape;
uint8_t key[Cipher::kKeyBytes];
uint8_t publicBytes[kLongest];
uint8_t tag[Cipher::kTagBytes];
StackWatch<kWatchedBytes> watch;

__attribute__((noinline)) void leakKey() {
  volatile uint8_t copy[sizeof key];
  for (uint8_t i = 0; i != sizeof copy; ++i) {
    copy[i] = key[i];
  }
}

CANSEAL_INLINE void setKey() {
  cipher.setKey(key);
}

#ifdef PROBE_MAC
CANSEAL_INLINE void prepare() {
  cipher.start(state, publicBytes);
}

CANSEAL_INLINE void finishFrame() {
  cipher.finish(state, publicBytes, shape.payloadBytes, tag,
                shape.tagBytes < 8 ? shape.tagBytes : 8);
}

CANSEAL_INLINE void authenticate() {
  cipher.authenticate(publicBytes, shape.publicBytes, tag, shape.tagBytes);
}

// In one function, a step can leave a secret in a register that the next step pushes.
void allSteps() {
  setKey();
  prepare();
  finishFrame();
  authenticate();
  prepare();
  finishFrame();
}

const Step kSteps[] = {{"setKey", setKey},
                       {"prepare", prepare},
                       {"finish", finishFrame},
                       {"authenticate", authenticate},
                       {"all", allSteps}};
#else
uint8_t plaintext[kLongest];

CANSEAL_INLINE void prepare() {
  cipher.start(state, publicBytes);
  cipher.absorb(state, publicBytes, shape.publicBytes, shape.payloadBytes != 0);
}

CANSEAL_INLINE void decrypt() {
  memset(tag, 0, sizeof tag);
  cipher.decrypt(state, publicBytes, plaintext, shape.payloadBytes, tag, shape.tagBytes);
}

CANSEAL_INLINE void encrypt() {
  cipher.encrypt(state, plaintext, plaintext, shape.payloadBytes, tag, shape.tagBytes);
}

template <class Any>
CANSEAL_INLINE auto encryptInTwo(const Any& any, int /*preferred*/)
    -> decltype(any.finishTag(state, tag, 0)) {
  if (shape.payloadBytes != 0) {
    any.encryptBody(state, plaintext, plaintext, shape.payloadBytes);
    any.finishTag(state, tag, shape.tagBytes);
  }
}

template <class Any>
void encryptInTwo(const Any& /*any*/, long /*otherwise*/) {}

void encryptBodyAndTag() {
  encryptInTwo(cipher, 0);
}

// In one function, a step can leave a secret in a register that the next step pushes.
void allSteps() {
  setKey();
  prepare();
  decrypt();
  prepare();
  encrypt();
}

const Step kSteps[] = {{"setKey", setKey},
                       {"prepare", prepare},
                       {"decrypt", decrypt},
                       {nullptr, prepare},
                       {"encrypt", encrypt},
                       {nullptr, prepare},
                       {"bodyAndTag", encryptBodyAndTag},
                       {"all", allSteps}};
#endif

// Runs the steps under a new key, and watches the last.
__attribute__((noinline)) uint16_t changedByStep(const Step* watched) {
  randomise(key, sizeof key);
  for (const Step* step = kSteps; step != watched && watched->run != allSteps; ++step) {
    step->run();
  }
  return watch.changedBy(watched->run);
}

__attribute__((noinline)) void reportStep(const Step* watched) {
  changedByStep(watched);
  report::value(watched->name, changedByStep(watched));
}

}  // namespace

int main() {
  watch.changedBy(leakKey);
  randomise(key, sizeof key);
  report::value("control", watch.changedBy(leakKey));

  randomise(publicBytes, sizeof publicBytes);
  for (const Shape& next : kShapes) {
    shape = next;
    for (const Step& step : kSteps) {
      if (step.name != nullptr) {
        reportStep(&step);
      }
    }
  }
  report::value("unwatched", watch.unreached());
  report::done();
}
