// Sealer and Opener with a detached seal, and with CAN FD frames.
#include <cstdio>
#include <numeric>
#include <vector>

#include "ends.h"

namespace canseal::test {
namespace {

constexpr CanId kBodyId = standardId(0x123);
constexpr CanId kSealId = standardId(0x124);

template <class Named>
struct WholeEnds {
  using FrameType = typename Sealer<Named>::FrameType;
  using Frames = std::vector<FrameType>;

  explicit WholeEnds(const typename Sealer<Named>::Spec& spec, uint64_t first = 1)
      : sealer(key, spec), opener(key, spec) {
    key.set(kTestKey);
    REQUIRE(sealer.begin(first) == Status::Ok);
    REQUIRE(opener.begin(first) == Status::Ok);
  }

  Frames seal(const std::string& payload = "8 bytes!") {
    REQUIRE(sealer.seal(payload.data(), payload.size()) == Status::Ok);
    Frames frames;
    for (FrameType frame = {}; sealer.nextFrame(frame);) {
      frames.push_back(frame);
    }
    return frames;
  }

  // The message, or the name of the last frame's status. No failure may write a byte.
  std::string open(const Frames& frames) {
    std::string buffer(opener.spec().length, '?');
    Status status = Status::NoFrame;
    for (const FrameType& frame : frames) {
      buffer.assign(buffer.size(), '?');
      status = opener.open(frame, buffer.data(), buffer.size());
      CHECK((status == Status::Ok || buffer == std::string(buffer.size(), '?')));
    }
    return status == Status::Ok ? buffer : toString(status).c_str();
  }

  typename Sealer<Named>::KeyType key;
  Sealer<Named> sealer;
  Opener<Named> opener;
};

using ShortEnds = WholeEnds<Detached<AsconAead128>>;
using WindowEnds = WholeEnds<Detached<AsconAead128, 64>>;
using InlineEnds = WholeEnds<FdInline<AsconAead128>>;

template <class FrameType>
std::string wireText(const std::vector<FrameType>& frames) {
  std::string text;
  for (const FrameType& frame : frames) {
    char digits[16];
    std::snprintf(digits, sizeof digits, " %X#", frame.id.value);
    text += digits;
    for (uint8_t i = 0; i != detail::lengthOf(frame); ++i) {
      std::snprintf(digits, sizeof digits, "%02X", frame.data[i]);
      text += digits;
    }
  }
  return text.substr(1);
}

std::string lettersOf(size_t length, char first = '0') {
  std::string payload(length, 0);
  std::iota(payload.begin(), payload.end(), first);
  return payload;
}

TEST_CASE("whole messages have the bytes of the manual's examples") {
  CHECK(wireText(ShortEnds({kBodyId, kSealId}).seal()) ==
        "123#DB61E185C9D73689 124#1EA2ECC14A320701");
  CHECK(wireText(ShortEnds({kBodyId, kSealId, 8, Mode::Auth}).seal()) ==
        "123#3820627974657321 124#14FF63339AA95C01");
  CHECK(wireText(InlineEnds({kBodyId, 8}).seal()) ==
        "123#77D4961A914414E0B6368F902A536E8F01000000");
}

TEST_CASE("every length opens, and the frames are the same whatever was prepared") {
  for (const Mode mode : {Mode::Aead, Mode::Auth}) {
    for (size_t length = 1; length <= 64; ++length) {
      INFO("mode ", int(mode), ", length ", length);
      const DetachedSpec spec(kBodyId, kSealId, length, mode);
      WindowEnds ends(spec, 255);
      WholeEnds<Detached<Unprepared<AsconAead128>, 64>> unprepared(spec, 255);
      WholeEnds<FdDetached<AsconAead128>> fd(spec, 255);
      for (const char first : {'0', '1'}) {
        const std::string payload = lettersOf(length, first);
        const auto frames = ends.seal(payload);
        const auto fdFrames = fd.seal(payload);
        CHECK(frames.size() == (length + 7) / 8 + 1);
        CHECK(wireText(unprepared.seal(payload)) == wireText(frames));
        CHECK(wireText<FdFrame>({fdFrames.at(1)}) == wireText<Frame>({frames.back()}));
        CHECK(ends.open(frames) == payload);
        CHECK(unprepared.open(frames) == payload);
        CHECK(fd.open(fdFrames) == payload);
        ends.sealer.prepare();
        ends.opener.prepare();
        CHECK((ends.sealer.isPrepared() && ends.opener.isPrepared()));
      }
    }
  }
}

TEST_CASE("any changed bit of a body, seal or inline frame is refused") {
  const auto flipEach = [](auto& ends) {
    const auto frames = ends.seal(lettersOf(10));
    for (size_t index = 0; index != frames.size(); ++index) {
      for (int bit = 0; bit != 8 * detail::lengthOf(frames[index]); ++bit) {
        auto changed = frames;
        changed[index].data[bit / 8] ^= 1 << bit % 8;
        const std::string verdict = ends.open(changed);
        CHECK((verdict == "bad-tag" || verdict == "duplicate" || verdict == "bad-padding" ||
               verdict == "body-missing"));
      }
    }
    CHECK(ends.open(frames) == lettersOf(10));
  };
  for (const Mode mode : {Mode::Aead, Mode::Auth}) {
    WindowEnds detached({kBodyId, kSealId, 10, mode});
    WholeEnds<FdDetached<AsconAead128>> fd({kBodyId, kSealId, 10, mode});
    InlineEnds inlined({kBodyId, 10, mode, 16});
    flipEach(detached);
    flipEach(fd);
    flipEach(inlined);
  }
}

TEST_CASE("a seal's window of counters is that of any frame") {
  ShortEnds ends({kBodyId, kSealId});
  const auto first = ends.seal();
  CHECK(ends.open(first) == "8 bytes!");
  CHECK(ends.open({first[1]}) == "duplicate");
  CHECK(ends.open(first) == "duplicate");
  CHECK(ends.open(ends.seal()) == "8 bytes!");
  CHECK(ends.open(first) == "replay");
  for (int lost = 0; lost != 254; ++lost) {
    ends.seal();
  }
  CHECK(ends.open(ends.seal("254 lost")) == "254 lost");
  CHECK(ends.opener.nextCounter().value() == 258);
}

TEST_CASE("the latest body counts, and outlives one false seal") {
  ShortEnds ends({kBodyId, kSealId});
  const Frame junkBody = {kBodyId, false, 8, {1}};
  const Frame junkSeal = {kSealId, false, 8, {1, 2, 3, 4, 5, 6, 7, 99}};
  auto frames = ends.seal();
  CHECK(ends.open({frames[1]}) == "body-missing");
  CHECK(ends.open({frames[0], junkBody, frames[1]}) == "bad-tag");
  CHECK(ends.open({frames[0], junkSeal, junkSeal, frames[1]}) == "body-missing");
  CHECK(ends.open({junkBody, frames[0], junkSeal, frames[1]}) == "8 bytes!");

  frames = ends.seal();
  CHECK(ends.open({frames[0], {kBodyId, false, 7, {}}}) == "wrong-length");
  CHECK(ends.open({{kSealId, false, 7, {}}}) == "wrong-length");
  CHECK(ends.open({{kBodyId, true, 8, {}}}) == "remote-frame");
  CHECK(ends.open({{kSealId, true, 8, {}}}) == "remote-frame");
  CHECK(ends.open({{extendedId(0x124), false, 8, {}}}) == "wrong-id");
  CHECK(ends.open({frames[1]}) == "8 bytes!");
}

TEST_CASE("a long message arrives whichever frame of the one before was lost") {
  for (const size_t length : {16, 20, 64}) {
    WindowEnds ends({kBodyId, kSealId, length});
    for (size_t lost = 0; lost <= (length + 7) / 8; ++lost) {
      auto frames = ends.seal(lettersOf(length));
      frames.erase(frames.begin() + static_cast<int>(lost));
      CHECK(ends.open(frames) != lettersOf(length));
      CHECK(ends.open(ends.seal(lettersOf(length, '1'))) == lettersOf(length, '1'));
    }
  }
}

TEST_CASE("work done ahead is void after a new key or counter") {
  ShortEnds ends({kBodyId, kSealId});
  const auto frames = ends.seal();
  CHECK(ends.open({frames[0]}) == "body-kept");
  SUBCASE("counter") {
    REQUIRE(ends.opener.begin(257) == Status::Ok);
    CHECK(ends.open({frames[1]}) == "body-missing");
    CHECK(ends.open(frames) == "bad-tag");
  }
  SUBCASE("key") {
    ends.sealer.prepare();
    ends.key.set(kOtherKey);
    CHECK(ends.open({frames[1]}) == "bad-tag");
    CHECK(ends.open(ends.seal()) == "8 bytes!");
  }
}

TEST_CASE("no call between a body and its seal spoils the tag or repeats a counter") {
  ShortEnds ends({kBodyId, kSealId});
  Frame body = {};
  Frame seal = {};
  REQUIRE(ends.sealer.seal("8 bytes!", 8) == Status::Ok);
  REQUIRE(ends.sealer.nextFrame(body));
  SUBCASE("prepare and begin") {
    ends.sealer.prepare();
    REQUIRE(ends.sealer.begin(9) == Status::Ok);
    REQUIRE(ends.sealer.nextFrame(seal));
    CHECK(ends.open({body, seal}) == "8 bytes!");
  }
  SUBCASE("another message") {
    const auto frames = ends.seal("its next");
    CHECK(frames[1].data[7] == 2);
    CHECK(ends.open(frames) == "its next");
  }
  SUBCASE("a new key") {
    ends.key.set(kOtherKey);
    CHECK_FALSE(ends.sealer.nextFrame(seal));
  }
  SUBCASE("a refused message") {
    CHECK(ends.sealer.seal("short", 5) == Status::WrongLength);
    CHECK_FALSE(ends.sealer.nextFrame(seal));
  }
}

TEST_CASE("the last counter seals one whole message") {
  ShortEnds ends({kBodyId, kSealId}, kLastCounter);
  CHECK(ends.open(ends.seal()) == "8 bytes!");
  CHECK(ends.sealer.seal("8 bytes!", 8) == Status::CounterExhausted);
  CHECK(ends.sealer.begin(5) == Status::CounterReused);
}

template <class Named>
Status beginWith(const typename Sealer<Named>::Spec& spec) {
  typename Sealer<Named>::KeyType key;
  key.set(kTestKey);
  return Sealer<Named>(key, spec).begin(1);
}

TEST_CASE("settings that a layout cannot have are named") {
  using Short = Detached<AsconAead128>;
  CHECK(beginWith<Short>({kBodyId, kBodyId}) == Status::BadSealId);
  CHECK(beginWith<Short>({kBodyId, extendedId(0x124)}) == Status::BadSealId);
  CHECK(beginWith<Short>({kBodyId, standardId(0x800)}) == Status::BadSealId);
  CHECK(beginWith<Short>({standardId(0x800), kSealId}) == Status::BadId);
  CHECK(beginWith<Short>({kBodyId, kSealId, 8, Mode::NoAd}) == Status::BadMode);
  for (const size_t length : {0, 9, 256 + 8}) {
    CHECK(beginWith<Short>({kBodyId, kSealId, length}) == Status::WrongLength);
  }
  using Inline = FdInline<AsconAead128>;
  CHECK(beginWith<Inline>({kBodyId, 59, Mode::Aead, 4}) == Status::Ok);
  CHECK(beginWith<Inline>({kBodyId, 56}) == Status::WrongLength);
  for (const size_t tagBytes : {0, 3, 7, 20}) {
    CHECK(beginWith<Inline>({kBodyId, 8, Mode::Aead, tagBytes}) == Status::BadTagLength);
  }
  CHECK(beginWith<FdInline<SipHash24>>({kBodyId, 8, Mode::Auth, 12}) == Status::BadTagLength);
  CHECK(beginWith<FdInline<SipHash24>>({kBodyId, 8}) == Status::BadMode);
}

}  // namespace
}  // namespace canseal::test
