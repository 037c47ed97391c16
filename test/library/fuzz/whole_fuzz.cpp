// Frames into the Opener of a detached seal or an inline tag. It gives only a sealed message of its
// window, once, and nothing that came earlier keeps it from a message whose frames come together.
#include <string>
#include <vector>

#include "canseal/protocol/whole/whole_stream.h"
#include "fuzzed_mac.h"
#include "invariant.h"

namespace {

using namespace canseal;

constexpr uint64_t kLastCounter = (uint64_t{1} << 48) - 1;
constexpr uint64_t kWindow = 255;

template <class Named>
class Rig {
 public:
  using Spec = typename Sealer<Named>::Spec;
  using AnyFrame = typename Sealer<Named>::FrameType;

  Rig(const Spec& spec, uint64_t first) : spec_(spec), opener_(key_, spec), next_(first) {
    changeKey();
    INVARIANT(opener_.begin(first) == Status::Ok);
  }

  void step(FuzzedDataProvider& input) {
    const auto choice = input.ConsumeIntegral<uint8_t>();
    if (choice % 4 == 0) {
      opener_.prepare();
    } else if (choice == 0xFF) {
      changeKey();
    }
    // Around the next counter, the window's far end, and 256 back.
    const int ahead = input.PickValueInArray({0, 0, 100, 255, -256});
    const uint64_t counter = (next_ + ahead + input.ConsumeIntegralInRange(-2, 2)) & kLastCounter;
    const std::vector<AnyFrame> frames = framesAt(counter);
    if (choice % 3 == 0) {
      const bool due = inWindow(counter);
      for (const AnyFrame& frame : frames) {
        INVARIANT(open(frame) == (due && &frame == &frames.back()));
      }
      return;
    }
    const auto leftOut = input.ConsumeIntegral<uint16_t>();
    for (size_t index = 0; index != frames.size(); ++index) {
      if ((leftOut >> index & 1) == 0) {
        open(fuzz::altered(frames[index], input));
      }
    }
  }

 private:
  void changeKey() { key_.set({++keys_}); }
  bool inWindow(uint64_t counter) const { return counter >= next_ && counter - next_ < kWindow; }

  // It follows from the counter and the key, so a splice shows.
  std::string payloadAt(uint64_t counter) const {
    std::string payload;
    while (payload.size() != spec_.length) {
      payload += static_cast<char>(counter * 31 + keys_ + payload.size());
    }
    return payload;
  }

  std::vector<AnyFrame> framesAt(uint64_t counter) const {
    Sealer<Named> sealer(key_, spec_);
    INVARIANT(sealer.begin(counter) == Status::Ok);
    INVARIANT(sealer.seal(payloadAt(counter).data(), spec_.length) == Status::Ok);
    std::vector<AnyFrame> frames;
    for (AnyFrame frame = {}; sealer.nextFrame(frame);) {
      frames.push_back(frame);
    }
    return frames;
  }

  bool open(const AnyFrame& frame) {
    const std::vector<char> unwritten(spec_.length, 'U');
    std::vector<char> buffer = unwritten;
    const bool accepted = opener_.open(frame, buffer.data(), buffer.size()) == Status::Ok;
    const bool exhausted = opener_.nextCounter().exhausted();
    const uint64_t next = exhausted ? kLastCounter + 1 : opener_.nextCounter().value();
    if (accepted) {
      INVARIANT(inWindow(next - 1) && fuzz::same(frame, framesAt(next - 1).back()));
      INVARIANT(std::string(buffer.begin(), buffer.end()) == payloadAt(next - 1));
      next_ = next;
    }
    INVARIANT(accepted || (next == next_ && buffer == unwritten));
    return accepted;
  }

  Spec spec_;
  typename Sealer<Named>::KeyType key_;
  Opener<Named> opener_;
  uint64_t next_;
  uint8_t keys_ = 0;
};

template <class Named>
void feed(const typename Rig<Named>::Spec& spec, FuzzedDataProvider& input) {
  Rig<Named> rig(spec, input.PickValueInArray<uint64_t>({0, 0xFFFFF0, kLastCounter - 299}));
  while (input.remaining_bytes() != 0) {
    rig.step(input);
  }
}

template <class Named, int kLongest>
void feedDetached(const CanId& id, Mode mode, FuzzedDataProvider& input) {
  const size_t length = input.ConsumeIntegralInRange(1, kLongest);
  const Mode allowed = IsMac<Named>::kValue ? Mode::Auth : mode;
  feed<Named>(DetachedSpec(id, {id.value + 1, id.extended}, length, allowed), input);
}

void feedInline(const CanId& id, Mode mode, FuzzedDataProvider& input) {
  const size_t tagBytes = input.PickValueInArray({4, 8, 12, 16});
  const size_t length = input.ConsumeIntegralInRange<size_t>(1, 63 - tagBytes);
  feed<FdInline<AsconAead128>>(InlineSpec(id, length, mode, tagBytes), input);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  FuzzedDataProvider input(data, size);
  const CanId id = {0x123, input.ConsumeBool()};
  const Mode mode = input.PickValueInArray({Mode::Aead, Mode::Auth});
  const auto feedOneKind = input.PickValueInArray(
      {feedDetached<Detached<AsconAead128>, 8>, feedDetached<Detached<AsconAead128, 64>, 64>,
       feedDetached<Detached<Unprepared<fuzz::Mac>, 64>, 64>,
       feedDetached<FdDetached<AsconAead128>, 64>, feedInline});
  feedOneKind(id, mode, input);
  return 0;
}
