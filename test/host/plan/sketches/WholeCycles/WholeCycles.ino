// The cycles to seal and to open whole messages, in objects with just the room that a generated
// header gives them, and on standard identifiers. The planner's table was measured with neither.
#include <CanSeal.h>

using namespace canseal;

template <class Cipher, class Layout, class FrameType>
struct Timed {
  template <class Spec>
  __attribute__((noinline)) static void print(const char* names, const Spec& spec) {
    const uint8_t sent[kMaxWholeBytes] = {};
    uint8_t received[kMaxWholeBytes];
    const uint8_t secret[Cipher::kKeyBytes] = {};
    Key<Cipher> key;
    key.set(secret);
    Sealer<Layout> sealer(key, spec);
    Opener<Layout> opener(key, spec);
    bool ok = sealer.begin(2) == Status::Ok && opener.begin(2) == Status::Ok;
    FrameType frames[sizeof(FrameType::data) == kMaxFrameBytes ? 10 : 3];
    uint8_t count = 0;
    Status status = Status::NoFrame;

    Serial.flush();
    noInterrupts();
    TCNT1 = 0;
    ok = ok && sealer.seal(sent, spec.length) == Status::Ok;
    while (sealer.nextFrame(frames[count])) {
      ++count;
    }
    const uint16_t sealing = TCNT1;
    TCNT1 = 0;
    for (uint8_t index = 0; index != count; ++index) {
      status = opener.open(frames[index], received, sizeof received);
    }
    const uint16_t opening = TCNT1;
    interrupts();
    if (ok && status == Status::Ok) {
      Serial.print(names);
      const uint16_t numbers[] = {spec.length, sealing, opening};
      for (const uint16_t number : numbers) {
        Serial.print(' ');
        Serial.print(number);
      }
      Serial.println();
    }
  }
};

void setup() {
  Serial.begin(115200);
  TCCR1A = 0;
  TCCR1B = _BV(CS10);
  const CanId id = standardId(0x123);
  const CanId sealId = standardId(0x124);
  Timed<AsconAead128, Detached<AsconAead128, 6>, Frame>::print("ascon-aead128 aead detached",
                                                               DetachedSpec(id, sealId, 6));
  Timed<AsconAead128, FdInline<AsconAead128, 21>, FdFrame>::print("ascon-aead128 auth inline",
                                                                  InlineSpec(id, 21, Mode::Auth));
  Timed<TinyJambu128, Detached<TinyJambu128, 27>, Frame>::print("tinyjambu-128 aead detached",
                                                                DetachedSpec(id, sealId, 27));
  Timed<Chaskey12, Detached<Chaskey12, 43>, Frame>::print("chaskey-12 auth detached",
                                                          DetachedSpec(id, sealId, 43, Mode::Auth));
  Timed<Chaskey12, FdDetached<Chaskey12, 7>, FdFrame>::print(
      "chaskey-12 auth fd-detached", DetachedSpec(id, sealId, 7, Mode::Auth));
}

void loop() {}
