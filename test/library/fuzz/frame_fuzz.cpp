// Data frames into an Opener. It takes exactly the frames that a sender seals within its window,
// and any other leaves no trace.
#include <array>
#include <string>

#include "canseal/protocol/secoc_stream.h"
#include "fuzzed_mac.h"
#include "invariant.h"

namespace {

using namespace canseal;
using fuzz::bytesOf;
using fuzz::Mac;

struct Reach {
  uint64_t lastCounter;  // one less than a power of two
  uint64_t window;       // how many counters, from the next one on, may verify
};

// Each message's payload follows from its counter, so a splice shows.
Message messageAt(const StreamSpec& spec, uint64_t counter) {
  Message message = {spec.length, {}};
  for (uint8_t i = 0; i < spec.length; ++i) {
    message.data[i] = static_cast<uint8_t>(counter / spec.framesPerMessage() * 31 + i);
  }
  return message;
}

template <class Cipher, class Spec>
Frame frameAt(const Key<Cipher>& key, const Spec& spec, uint64_t counter) {
  const uint64_t part = counter % spec.framesPerMessage();
  Sealer<Cipher> sealer(key, spec);
  std::array<Frame, 2> frames = {};
  INVARIANT(sealer.begin(counter - part) == Status::Ok);
  INVARIANT(sealer.seal(messageAt(spec, counter).data, spec.length, frames[0], frames[1]) ==
            Status::Ok);
  return frames[part];
}

template <class Cipher>
void feed(Key<Cipher>& key, Opener<Cipher>& opener, const Reach& reach, FuzzedDataProvider& input) {
  const auto spec = opener.spec();
  uint64_t next = input.PickValueInArray<uint64_t>({0, 0xFFF0, 0xFFFFF0, reach.lastCounter - 299}) &
                  reach.lastCounter;
  key.set({1, 2, 3});
  INVARIANT(opener.begin(next) == Status::Ok);

  bool exhausted = false;  // `next` cannot say so at 64 bits
  const auto inWindow = [&](uint64_t counter) {
    return !exhausted && counter >= next && counter - next < reach.window;
  };
  while (input.remaining_bytes() != 0) {
    if (input.ConsumeBool()) {
      opener.prepare();
    }
    // Around the next counter, the window's far end, and 256 back.
    const int ahead = input.PickValueInArray({0, 0, 100, static_cast<int>(reach.window), -256});
    const uint64_t counter =
        (next + ahead + input.ConsumeIntegralInRange(-4, 4)) & reach.lastCounter;
    const Frame genuine = frameAt(key, spec, counter);
    const Frame frame = fuzz::altered(genuine, input);
    const std::string before = bytesOf(opener);
    Message message;
    std::memset(&message, 0xAA, sizeof message);
    const Status status = opener.open(frame, message);

    const bool verified =
        status == Status::Ok || status == Status::FirstHalf || status == Status::HalfMissing;
    if (!fuzz::same(frame, genuine) && verified) {
      // One frame in 16.8 million has the right tag by luck, but never a sealed body with another.
      const uint64_t taken = opener.nextCounter().value() - 1;
      INVARIANT(inWindow(taken) && frame.id == spec.id && !frame.remote);
      const Frame sealed = frameAt(key, spec, taken);
      INVARIANT(frame.dlc == sealed.dlc);
      INVARIANT(std::memcmp(frame.data, sealed.data, frame.dlc - spec.tagBytes - 1) != 0 ||
                fuzz::same(frame, sealed));
      return;
    }
    INVARIANT(verified == (fuzz::same(frame, genuine) && inWindow(counter)));
    const bool whole =
        verified && (spec.framesPerMessage() == 1 || (counter % 2 == 1 && counter == next));
    INVARIANT((status == Status::Ok) == whole);
    INVARIANT(bytesOf(message) == bytesOf(whole ? messageAt(spec, counter) : Message()));
    INVARIANT(verified || bytesOf(opener) == before);
    if (verified) {
      next = counter + 1;
      exhausted = counter == reach.lastCounter;
    }
    INVARIANT(opener.nextCounter().value() == next);
  }
}

template <class Cipher>
void feedOwnFrames(const CanId& id, FuzzedDataProvider& input) {
  const size_t tagBytes =
      input.ConsumeIntegralInRange<size_t>(3, detail::LongestTag<Cipher>::kValue);
  const size_t length = input.ConsumeIntegralInRange<size_t>(1, 2 * (7 - tagBytes));
  const Mode mode = input.PickValueInArray({Mode::Aead, Mode::NoAd, Mode::Auth});
  Key<Cipher> key;
  Opener<Cipher> opener(
      key, StreamSpec(id, length, IsMac<Cipher>::kValue ? Mode::Auth : mode, tagBytes));
  feed(key, opener, {(uint64_t{1} << 48) - 1, 255}, input);
}

void feedSecOc(const CanId& id, FuzzedDataProvider& input) {
  const size_t length = input.ConsumeIntegralInRange(1, 4);
  const size_t bits = input.ConsumeIntegralInRange(8, 64);
  const uint8_t attempts = input.ConsumeIntegralInRange(1, 3);
  Key<SecOc<Mac>> key;
  Opener<SecOc<Mac>> opener(key, SecOcSpec(id, 0x456, length, bits));
  opener.setAttempts(attempts);
  feed(key, opener, {~uint64_t{0} >> (64 - bits), uint64_t{256} * attempts}, input);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  FuzzedDataProvider input(data, size);
  const CanId id = {0x123, input.ConsumeBool()};
  const auto feedOneKind =
      input.PickValueInArray({feedOwnFrames<AsconAead128>, feedOwnFrames<LongTags<AsconAead128>>,
                              feedOwnFrames<LongTags<Mac>>, feedSecOc});
  feedOneKind(id, input);
  return 0;
}
