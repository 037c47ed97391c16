// Counts the bytes of an Opener, and of the stack under it, that depend on the key once a message
// has been refused. Each case runs twice on the same frames, so the expected tag and the plaintext
// are what differs. The control stops while the Opener waits for a seal, and so holds both.
#include <string.h>

#include "canseal/protocol/secoc/pdu_ends.h"
#include "canseal/protocol/whole/whole_stream.h"
#include "random_bytes.h"
#include "report.h"
#include "stack_watch.h"
#include "subject.h"

namespace {

using namespace canseal;
using Cipher = PROBE_CIPHER;

constexpr CanId kId = standardId(0x120);
constexpr CanId kSealId = standardId(0x121);
constexpr Mode kMode = IsMac<Cipher>::kValue ? Mode::Auth : Mode::Aead;
constexpr uint8_t kLength = 20;

StackWatch<540> watch;
Key<Cipher> key;
#ifdef PROBE_MAC
Key<SecOc<Cipher>> secOcKey;
#endif
Frame classic;
FdFrame fd;
uint8_t buffer[kLength];
uint8_t unexpected;

void shape(Frame& frame, uint8_t length) {
  frame.dlc = length;
}

void shape(FdFrame& frame, uint8_t length) {
  frame.fd = true;
  frame.length = fdLengthFor(length);
}

// Its last byte is where a counter's would be.
template <class AnyOpener, class AnyFrame>
__attribute__((noinline)) void feed(AnyOpener& opener, AnyFrame& frame, const CanId& id,
                                    uint8_t length, uint8_t lastByte, Status expected) {
  memset(frame.data, 0, sizeof frame.data);
  memset(frame.data, 0x5a, length);
  frame.data[length - 1] = lastByte;
  frame.id = id;
  shape(frame, length);
  unexpected += opener.open(frame, buffer, sizeof buffer) != expected ? 1 : 0;
}

template <class AnyOpener>
void start(AnyOpener& opener) {
  unexpected += opener.begin(0) != Status::Ok ? 1 : 0;
}

constexpr int kNoSeal = -1;

// With a counter byte other than 0, the work that was done ahead is of no use.
template <class Named, int kCounterByte>
void refuseSeal() {
  Opener<Detached<Named>> opener(key, DetachedSpec(kId, kSealId, 8, kMode));
  start(opener);
  feed(opener, classic, kId, 8, 0, Status::BodyKept);
  if (kCounterByte != kNoSeal) {
    feed(opener, classic, kSealId, 8, static_cast<uint8_t>(kCounterByte), Status::BadTag);
  }
}

void refuseFdSeal() {
  Opener<FdDetached<Cipher, kLength>> opener(key, DetachedSpec(kId, kSealId, kLength, kMode));
  start(opener);
  feed(opener, fd, kId, kLength, 0, Status::BodyKept);
  feed(opener, fd, kSealId, 8, 0, Status::BadTag);
}

void refuseInline() {
  Opener<FdInline<Cipher, kLength>> opener(key, InlineSpec(kId, kLength, kMode));
  start(opener);
  feed(opener, fd, kId, kLength + 9, 0, Status::BadTag);
}

#ifdef PROBE_MAC
void refuseSecOc() {
  Opener<FdSecOcPdu<SecOc<Cipher>, kLength>> opener(
      secOcKey, SecOcPduSpec(kId, 1, kLength, SecOcBits(64, 4, 60)));
  start(opener);
  feed(opener, fd, kId, kLength + 8, 0, Status::BadTag);
}
#endif

// Both runs' keys have the same generation.
template <class AnyKey>
__attribute__((noinline)) void renew(AnyKey& any) {
  static uint8_t bytes[Cipher::kKeyBytes];
  randomise(bytes, sizeof bytes);
  memset(static_cast<void*>(&any), 0, sizeof any);
  any.set(bytes);
}

__attribute__((noinline)) uint16_t changedUnderANewKey(void (*step)()) {
  renew(key);
#ifdef PROBE_MAC
  renew(secOcKey);
#endif
  return watch.changedBy(step);
}

__attribute__((noinline)) void reportCase(const char* name, void (*step)()) {
  changedUnderANewKey(step);
  report::value(name, changedUnderANewKey(step));
}

}  // namespace

int main() {
  reportCase("control", refuseSeal<Cipher, kNoSeal>);
  reportCase("seal", refuseSeal<Cipher, 0>);
  reportCase("later-seal", refuseSeal<Cipher, 5>);
  reportCase("unprepared", refuseSeal<Unprepared<Cipher>, 0>);
  reportCase("fd-seal", refuseFdSeal);
  reportCase("inline", refuseInline);
#ifdef PROBE_MAC
  reportCase("secoc", refuseSecOc);
#endif
  report::value("unexpected", unexpected);
  report::value("unwatched", watch.unreached());
  report::done();
}
