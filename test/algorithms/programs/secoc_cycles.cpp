// The cycles of SecOC's general frames, under several keys, payloads and places of a forged bit.
#include "board_platform.h"
#include "canseal/cipher/aes_cmac/aes_cmac.h"
#include "canseal/protocol/secoc/pdu_ends.h"
#include "random_bytes.h"

ISR(TIMER1_OVF_vect) {
  platform::overflows = platform::overflows + 1;
}

namespace {

using namespace canseal;
using Cipher = SecOc<Aes128Cmac>;

Key<Cipher> key;

template <class Step>
void reportCall(const char* stream, const char* call, Status expected, const Step& step) {
  Status status = Status::Ok;
  const uint32_t cycles = platform::cyclesOf([&] { status = step(); });
  report::print(stream);
  report::value(call, status == expected ? cycles : 0);
}

template <class Layout, class AnyFrame>
void reportStream(const char* name, uint8_t length, SecOcBits bits, uint8_t forgedFromEnd) {
  const SecOcPduSpec spec(standardId(0x120), 1, length, bits);
  uint8_t payload[sizeof(AnyFrame::data)];
  randomise(payload, length);
  Sealer<Layout> sealer(key, spec);
  Opener<Layout> opener(key, spec);
  if (sealer.begin(0) != Status::Ok || opener.begin(0) != Status::Ok) {
    return;
  }
  AnyFrame frame = {};
  const auto open = [&] { return opener.open(frame, payload, length); };
  reportCall(name, "-seal", Status::Ok, [&] { return sealer.seal(payload, length, frame); });
  uint8_t& forged = frame.data[spec.contentBytes() - 1 - forgedFromEnd];
  forged ^= 0x10;
  reportCall(name, "-reject", Status::BadTag, open);
  forged ^= 0x10;
  reportCall(name, "-accept", Status::Ok, open);
}

}  // namespace

int main() {
  for (uint8_t round = 0; round != 6; ++round) {
    uint8_t bytes[Cipher::kKeyBytes];
    randomise(bytes, sizeof bytes);
    key.set(bytes);
    reportStream<SecOcPdu<Cipher>, Frame>("profile2", 5, secOcProfile2(AcceptReplays()), round % 3);
    reportStream<SecOcPdu<Cipher>, Frame>("profile3", 4, secOcProfile3(), round % 3);
    reportStream<FdSecOcPdu<Cipher>, FdFrame>("fd", 40, SecOcBits(64, 12, 100), 2 * round);
  }
  report::done();
}
