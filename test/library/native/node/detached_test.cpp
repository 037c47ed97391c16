// Streams with a detached seal in a node, enforced or only watched.
#include "whole_bus.h"

namespace canseal::test {
namespace {

using Sealed = Detached<AsconAead128>;
using LongSealed = Detached<AsconAead128, 64>;

template <class Received = Sealed, class Sent = Sealed>
struct SealedPair : ListBus<Frame> {
  explicit SealedPair(const DetachedSpec& sent = {kBody, kSeal}) : SealedPair(sent, sent) {}

  SealedPair(const DetachedSpec& sent, const DetachedSpec& received)
      : outbox(*sender.node, sent), inbox(*receiver.node, received) {
    begin();
  }

  Outbox<Sent> outbox;
  Inbox<Received, 2> inbox;
};

constexpr Frame kJunkBody = {kBody, false, 8, {'f', 'o', 'r', 'g', 'e', 'd', '!', '!'}};
constexpr Frame kJunkSeal = {kSeal, false, 8, {1, 2, 3, 4, 5, 6, 7, 99}};

TEST_CASE("a detached message is delivered once, and only after its seal") {
  SealedPair<> pair;
  const Frames frames = pair.seal(pair.outbox);
  REQUIRE(frames.size() == 2);
  pair.feed({frames[0]});
  pair.run(1);
  Message message = {};
  CHECK_FALSE(pair.receiver.node->receive(pair.inbox, message));
  pair.feed({frames[1], frames[1]});
  CHECK(pair.receiver.node->receive(pair.inbox, message));
  CHECK(std::string(message.data, message.data + message.length) == "8 bytes!");
  CHECK_FALSE(pair.receiver.node->receive(pair.inbox, message));
  CHECK(pair.receiver.node->drops(Drop::Duplicate) == 1);
  CHECK(pair.inbox.ageMillis() == 0);
}

TEST_CASE("a message with more frames than the queue goes to the sketch's buffer") {
  SealedPair<LongSealed, LongSealed> pair({kBody, kSeal, 64});
  for (const char letter : {'a', 'b', 'c'}) {
    pair.feed(pair.seal(pair.outbox, std::string(64, letter)));
  }
  char tooSmall[63] = {};
  CHECK_FALSE(pair.receiver.node->receive(pair.inbox, tooSmall, sizeof tooSmall));
  CHECK(pair.receiver.node->poll() == Status::WrongLength);
  CHECK(pair.receiver.node->diagnose(pair.inbox) == Diagnosis::SmallBuffer);
  CHECK(pair.take(pair.inbox) == std::string(64, 'b'));
  CHECK(pair.receiver.node->diagnose(pair.inbox) == Diagnosis::PolledTooSlowly);
  CHECK(pair.take(pair.inbox) == std::string(64, 'c'));
  CHECK(pair.receiver.node->drops(Drop::Unread) == 1);
}

TEST_CASE("junk is counted, and no amount of it locks a detached stream") {
  SealedPair<> pair;
  const auto& node = *pair.receiver.node;
  pair.feed({kJunkSeal, kJunkBody, {kSeal, true, 8, {}}, {kBody, false, 3, {}}});
  for (int junk = 0; junk != 100; ++junk) {
    pair.feed({kJunkBody, kJunkSeal});
  }
  pair.feed(pair.seal(pair.outbox));
  CHECK(pair.take(pair.inbox) == "8 bytes!");
  CHECK(pair.take(pair.inbox) == "");
  CHECK(node.drops(Drop::BadTag) == 100);
  CHECK(node.drops(Drop::GuessLimit) == 0);
  for (const Drop once :
       {Drop::HalfMissing, Drop::HalfUnfinished, Drop::RemoteFrame, Drop::WrongLength}) {
    CHECK(node.drops(once) == 1);
  }
}

TEST_CASE("a detached stream recovers from a gap that its counter byte cannot bridge") {
  SealedPair<> pair;
  for (int lost = 0; lost != 256; ++lost) {
    pair.seal(pair.outbox);
  }
  pair.feed(pair.seal(pair.outbox));
  CHECK(pair.take(pair.inbox) == "");
  pair.run(150);
  pair.feed(pair.seal(pair.outbox));
  CHECK(pair.take(pair.inbox) == "8 bytes!");
}

TEST_CASE("a body that was opened ahead is void once a sync has moved the counter") {
  SealedPair<> pair;
  const Frames old = pair.seal(pair.outbox);
  pair.feed({old[0]});
  pair.run(1);
  for (int lost = 0; lost != 255; ++lost) {
    pair.seal(pair.outbox);
  }
  pair.run(900);
  REQUIRE(pair.outbox.nextCounter().wireByte() == old[1].data[7]);
  pair.feed({old[1]});
  CHECK(pair.take(pair.inbox) == "");
}

TEST_CASE("a sync between a body and its seal costs no message") {
  SealedPair<> pair;
  pair.seal(pair.outbox);
  while (pair.sender.can.sent.size() != 2) {
    pair.sender.eeprom.micros += 1000;
    pair.sender.node->poll();
  }
  const Frames sync = std::exchange(pair.sender.can.sent, {});
  const Frames message = pair.seal(pair.outbox);
  pair.feed({sync[0], message[0]});
  pair.receiver.node->poll();
  pair.feed({sync[1], message[1]});
  CHECK(pair.take(pair.inbox) == "8 bytes!");
}

TEST_CASE("a receiver with other settings is told which") {
  const auto diagnosisWith = [](const DetachedSpec& received) {
    SealedPair<> pair({kBody, kSeal}, received);
    for (int message = 0; message != 30; ++message) {
      pair.feed(pair.seal(pair.outbox));
      pair.run(100);
    }
    return pair.receiver.node->diagnose(pair.inbox);
  };
  CHECK(diagnosisWith({kBody, standardId(0x125)}) == Diagnosis::Unsealed);
  CHECK(diagnosisWith({kBody, kSeal, 7}) == Diagnosis::AnotherKey);
  CHECK(diagnosisWith({kBody, kSeal, 8, Mode::Auth}) == Diagnosis::AnotherKey);
}

TEST_CASE("a seal's identifier clashes like any other") {
  ListBoard<Frame> board(1);
  auto& node = *board.node;
  const Outbox<Sealed> outbox(node, {kBody, kSeal});
  const auto beginBeside = [&](const DetachedSpec& other) {
    const Inbox<Sealed> inbox(node, other, other.id == kBody ? kChannelFromId : 7);
    return node.begin();
  };
  CHECK(beginBeside({kSeal, standardId(1)}) == Status::StreamClash);
  CHECK(beginBeside({standardId(1), kSeal}) == Status::StreamClash);
  CHECK(beginBeside({standardId(1), kBody}) == Status::StreamClash);
  CHECK(beginBeside({extendedId(1), controlId(9, 0, 0)}) == Status::StreamClash);
  CHECK(beginBeside({kBody, kSeal}) == Status::Ok);
  REQUIRE(node.begin() == Status::Ok);
  CHECK(node.send(kJunkSeal) == Status::StreamClash);
  const Outbox<AsconAead128> late(node, StreamSpec(kSeal));
  CHECK(node.poll() == Status::StreamClash);
}

TEST_CASE("a PlainInbox gets neither body nor seal, whichever was declared first") {
  for (const bool plainFirst : {false, true}) {
    ListBus<Frame> bus;
    std::optional<PlainInbox> plain;
    const auto declarePlain = [&] { plain.emplace(*bus.receiver.node, standardId(0), 0x7FF); };
    Outbox<Sealed> outbox(*bus.sender.node, {kBody, kSeal});
    plainFirst ? declarePlain() : void();
    Inbox<Sealed> inbox(*bus.receiver.node, {kBody, kSeal});
    plainFirst ? void() : declarePlain();
    bus.begin();
    bus.feed({{standardId(5), false, 1, {9}}});
    bus.feed(bus.seal(outbox));
    CHECK(bus.take(inbox) == "8 bytes!");
    Frame frame = {};
    CHECK(bus.receiver.node->receive(*plain, frame));
    CHECK(frame.id.value == 5);
  }
}

TEST_CASE("a watcher uses every body and counts the verdicts, until it enforces") {
  SealedPair<Watched<Sealed>> pair({kBody, kSeal, 8, Mode::Auth});
  auto& inbox = pair.inbox;
  const auto counts = [&] { return std::pair<int, int>(inbox.passed(), inbox.failed()); };
  Frames frames = pair.seal(pair.outbox);
  pair.feed({frames[0]});
  CHECK(pair.take(inbox) == "8 bytes!");
  CHECK(counts() == std::pair(0, 0));
  pair.feed({frames[1]});
  CHECK(pair.take(inbox) == "");
  CHECK(counts() == std::pair(1, 0));

  pair.feed({kJunkBody, kJunkSeal});
  CHECK(pair.take(inbox) == "forged!!");
  CHECK(counts() == std::pair(1, 1));
  pair.feed({kJunkBody});
  pair.run(1100);
  CHECK(counts() == std::pair(1, 2));

  // The forged body is still unread, and this one has been given once already.
  frames = pair.seal(pair.outbox, "shown...");
  pair.feed({frames[0]});
  inbox.enforce();
  pair.feed({frames[1], kJunkBody});
  CHECK(pair.take(inbox) == "");
  pair.feed(pair.seal(pair.outbox));
  inbox.enforce();
  CHECK(pair.take(inbox) == "8 bytes!");
  CHECK(counts() == std::pair(3, 3));
}

TEST_CASE("a watcher that reads too seldom is told so, although every seal passes") {
  SealedPair<Watched<Sealed>> pair({kBody, kSeal, 8, Mode::Auth});
  for (int message = 0; message != 3; ++message) {
    pair.feed(pair.seal(pair.outbox));
  }
  CHECK(pair.receiver.node->diagnose(pair.inbox) == Diagnosis::PolledTooSlowly);
  pair.take(pair.inbox);
  pair.feed(pair.seal(pair.outbox));
  CHECK(pair.receiver.node->diagnose(pair.inbox) == Diagnosis::Delivering);
}

TEST_CASE("a PlainQueue keeps the newest unsecured frames, oldest first") {
  ListBus<Frame> bus;
  PlainQueue<3> plain(*bus.receiver.node, standardId(0), 0x7FF);
  bus.begin();
  for (uint32_t id = 1; id != 5; ++id) {
    bus.feed({{standardId(id), false, 0, {}}});
  }
  std::vector<uint32_t> ids;
  for (Frame frame = {}; bus.receiver.node->receive(plain, frame);) {
    ids.push_back(frame.id.value);
  }
  CHECK(ids == std::vector<uint32_t>{2, 3, 4});
  CHECK(bus.receiver.node->drops(Drop::Unread) == 1);
}

TEST_CASE("only a readable body of one frame can be watched") {
  ListBoard<Frame> board(1);
  const auto beginWatching = [&](const DetachedSpec& spec) {
    const Inbox<Watched<LongSealed>> inbox(*board.node, spec);
    return board.node->begin();
  };
  CHECK(beginWatching({kBody, kSeal}) == Status::BadMode);
  CHECK(beginWatching({kBody, kSeal, 9, Mode::Auth}) == Status::WrongLength);
}

}  // namespace
}  // namespace canseal::test
