// A node's streams of SecOC's general frame.
#include "bus.h"

namespace canseal::test {
namespace {

using PduCipher = SecOc<Aes128Cmac>;
using PduBoard = BasicBoard<PduCipher>;

// The boards are never reset, so their streams can stand beside them.
struct PduPair : BasicBus<PduBoard> {
  explicit PduPair(const SecOcPduSpec& spec)
      : outbox(sender.construct(), spec), inbox(receiver.construct(), spec) {
    boards = {&sender, &receiver};
    REQUIRE(receiver.node->begin() == Status::Ok);
    REQUIRE(sender.node->begin() == Status::Ok);
    run(2000);
    REQUIRE(inbox.synced());
  }

  Frame seal() {
    REQUIRE(sender.node->send(outbox, "T", 1) == Status::Ok);
    sender.node->poll();
    return std::exchange(sender.can.sent, {}).at(0);
  }

  bool delivers(const Frame& frame) {
    receiver.hear(frame);
    receiver.node->poll();
    Message message;
    return receiver.node->receive(inbox, message) && message.length == 1 && message.data[0] == 'T';
  }

  void lose(int frames) {
    for (; frames != 0; --frames) {
      seal();
    }
  }

  PduBoard sender{1, {}, {}};
  PduBoard receiver{2, {}, {}};
  Outbox<SecOcPdu<PduCipher>> outbox;
  Inbox<SecOcPdu<PduCipher>> inbox;
};

constexpr SecOcPduSpec oneByteOf(SecOcBits bits) {
  return {standardId(0x123), 0x123, 1, bits};
}

TEST_CASE("profile 3 bridges 15 lost frames by itself, and more through a sync") {
  PduPair pair(oneByteOf(secOcProfile3()));
  CHECK(pair.delivers(pair.seal()));
  pair.lose(15);
  const Frame last = pair.seal();
  CHECK(pair.delivers(last));
  CHECK_FALSE(pair.delivers(last));
  CHECK(pair.receiver.node->drops(Drop::Duplicate) == 1);
  for (const int lost : {16, 31, 300}) {
    pair.lose(lost);
    CHECK_FALSE(pair.delivers(pair.seal()));
    pair.run(100);
    CHECK(pair.delivers(pair.seal()));
  }
  CHECK_FALSE(pair.delivers(last));
}

TEST_CASE("a frame whose MAC ends as the last one's did is no duplicate") {
  const uint8_t secret[16] = {1};
  Key<PduCipher> key;
  key.set(secret);
  const SecOcPduSpec spec(standardId(0x123), 0x123, 2, SecOcBits(64, 17, 24));
  detail::PduReader<SecOcPdu<PduCipher>> reader(spec);
  detail::Stream stream(spec.stream());
  constexpr uint64_t kFirstOfPair = 370728;
  stream.next = kFirstOfPair;
  Frame frames[2];
  uint8_t payload[2];
  for (const int index : {0, 1}) {
    REQUIRE(sealSecOc(key, spec, kFirstOfPair + index, "hi", 2, frames[index]) == Status::Ok);
    CHECK(reader.verify(key, stream, frames[index], payload) == Status::Ok);
  }
  CHECK(std::equal(frames[0].data + 5, frames[0].data + 8, frames[1].data + 5));
  CHECK(reader.verify(key, stream, frames[1], payload) == Status::Duplicate);
}

TEST_CASE("a MAC of fewer than 56 bits has the guess limit") {
  for (const SecOcBits bits :
       {secOcProfile3(), SecOcBits(AcceptReplays(), 55), SecOcBits(AcceptReplays(), 56)}) {
    PduPair pair(oneByteOf(bits));
    const Frame frame = pair.seal();
    for (int tries = 0; tries != 40; ++tries) {
      CHECK_FALSE(pair.delivers(withBadTag(frame)));
    }
    CHECK(pair.delivers(frame) == (bits.mac == 56));
    CHECK((pair.receiver.node->drops(Drop::GuessLimit) == 0) == (bits.mac == 56));
  }
}

TEST_CASE("profile 2 takes a frame again, and neither sends nor needs control frames") {
  PduPair pair(oneByteOf(secOcProfile2(AcceptReplays())));
  const Frame frame = pair.seal();
  CHECK_FALSE(pair.delivers(withBadTag(frame)));
  pair.run(3000);
  CHECK(pair.receiver.node->diagnose(pair.inbox) == Diagnosis::AnotherKey);
  CHECK(pair.delivers(frame));
  CHECK(pair.delivers(frame));
  CHECK(pair.log.empty());
}

TEST_CASE("a node refuses SecOC settings that it cannot run safely") {
  const auto begun = [](uint16_t dataId, size_t length, SecOcBits bits) {
    Status results[2];
    for (const bool joinsFirst : {false, true}) {
      PduBoard board(1, {}, {});
      auto& node = board.construct();
      std::optional<Inbox<PduCipher>> other;
      const SecOcSpec otherSpec(standardId(0x321), 7);
      if (!joinsFirst) {
        other.emplace(node, otherSpec);
      }
      const Outbox<SecOcPdu<PduCipher>> outbox(node, {standardId(0x123), dataId, length, bits});
      if (joinsFirst) {
        other.emplace(node, otherSpec);
      }
      results[joinsFirst] = node.begin();
    }
    CHECK(results[0] == results[1]);
    return results[0];
  };
  CHECK(begun(1, 4, secOcProfile3(48)) == Status::Ok);
  CHECK(begun(7, 4, secOcProfile3()) == Status::StreamClash);
  CHECK(begun(1, 5, secOcProfile3()) == Status::WrongLength);
  for (const SecOcBits bits : {secOcToyota(), SecOcBits(64, 3, 24), SecOcBits(0, 0, 24)}) {
    CHECK(begun(1, 4, bits) == Status::BadFreshnessLength);
  }
}

TEST_CASE("a SecOC input of one block is told from a control frame's by its data identifier") {
  using Half = detail::PduWriter<FdSecOcPdu<PduCipher>>;
  const CanId id = standardId(0x123);
  CHECK(Half({id, 0x2301, 6, secOcProfile1()}).mimicsControlOf(id));
  CHECK(Half({id, 0x2301, 14, secOcProfile2(AcceptReplays())}).mimicsControlOf(id));
  CHECK_FALSE(Half({id, 0x2301, 7, secOcProfile1()}).mimicsControlOf(id));
  CHECK_FALSE(Half({id, 0x0123, 6, secOcProfile1()}).mimicsControlOf(id));
}

}  // namespace
}  // namespace canseal::test
