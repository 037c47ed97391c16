// Frames into the Opener of a SecOC stream with any lengths. It takes exactly the sealed frames of
// its window, whatever their CAN FD padding, and any other leaves no trace.
#include <string>

#include "canseal/protocol/secoc/pdu_ends.h"
#include "fuzzed_mac.h"
#include "invariant.h"

namespace {

using namespace canseal;
using Cipher = SecOc<fuzz::Mac>;

Frame withoutPadding(const Frame& frame, const SecOcPduSpec& /*spec*/) {
  return frame;
}

// A classic frame is none of an FD stream's.
FdFrame withoutPadding(FdFrame frame, const SecOcPduSpec& spec) {
  std::fill(frame.data + spec.contentBytes(), std::end(frame.data), 0);
  frame.remote = frame.remote || !frame.fd;
  return frame;
}

SecOcPduSpec anySpec(size_t frameBytes, FuzzedDataProvider& input) {
  const size_t mostBits = 8 * (frameBytes - 1);
  const size_t mac = input.ConsumeIntegralInRange<size_t>(24, std::min<size_t>(128, mostBits));
  const size_t freshness = input.ConsumeIntegralInRange(8, 64);
  const size_t sent = input.ConsumeIntegralInRange<size_t>(0, std::min(freshness, mostBits - mac));
  const SecOcBits bits = input.ConsumeIntegral<uint8_t>() % 8 == 7
                             ? SecOcBits(AcceptReplays(), mac)
                             : SecOcBits(freshness, sent, mac);
  const size_t length = input.ConsumeIntegralInRange<size_t>(1, frameBytes - bits.trailerBytes());
  return SecOcPduSpec(standardId(0x123), 0x456, length, bits);
}

template <class Layout, class AnyFrame>
void feed(FuzzedDataProvider& input) {
  using Wide = unsigned __int128;
  const SecOcPduSpec spec = anySpec(sizeof(AnyFrame::data), input);
  const uint8_t attempts = input.ConsumeIntegralInRange(1, 3);
  const Wide values = Wide{1} << spec.bits.freshness;
  const Wide window = Wide{attempts} << spec.bits.sentFreshness;
  Wide next = input.PickValueInArray<uint64_t>({0, 0xFFF0, ~uint64_t{20}}) % values;
  Key<Cipher> key;
  key.set({1, 2, 3});
  Opener<Layout> opener(key, spec);
  opener.setAttempts(attempts);
  INVARIANT(opener.begin(static_cast<uint64_t>(next)) == Status::Ok);

  while (input.remaining_bytes() != 0) {
    const Wide ahead = input.PickValueInArray<Wide>({0, 0, window / attempts, window, -window});
    const Wide value = (next + ahead + input.ConsumeIntegralInRange(-2, 2)) % values;
    const std::string payload(spec.length, static_cast<char>(value));
    AnyFrame genuine = {};
    INVARIANT(sealSecOc(key, spec, static_cast<uint64_t>(value), payload.data(), spec.length,
                        genuine) == Status::Ok);
    const AnyFrame frame = fuzz::altered(genuine, input);
    const std::string before = fuzz::bytesOf(opener);
    std::string buffer(spec.length, 'U');
    const bool accepted = opener.open(frame, buffer.data(), buffer.size()) == Status::Ok;

    const bool due =
        fuzz::same(withoutPadding(frame, spec), genuine) && value >= next && value - next < window;
    if (accepted && !due) {
      // A short MAC can be right by luck, or the change can have made the frame of another value.
      const uint64_t taken = spec.bits.hasFreshness() ? opener.nextCounter().value() - 1 : 0;
      INVARIANT(taken >= next && taken - next < window);
      INVARIANT(sealSecOc(key, spec, taken, frame.data, spec.length, genuine) == Status::Ok);
      INVARIANT(fuzz::same(withoutPadding(frame, spec), genuine));
      return;
    }
    INVARIANT(accepted == due);
    INVARIANT(buffer == (accepted ? payload : std::string(spec.length, 0)));
    INVARIANT(accepted || fuzz::bytesOf(opener) == before);
    next = accepted && spec.bits.hasFreshness() ? value + 1 : next;
    INVARIANT(opener.nextCounter().value() == static_cast<uint64_t>(next));
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  FuzzedDataProvider input(data, size);
  if (input.ConsumeBool()) {
    feed<FdSecOcPdu<Cipher>, FdFrame>(input);
  } else {
    feed<SecOcPdu<Cipher>, Frame>(input);
  }
  return 0;
}
