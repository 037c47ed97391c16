// A node on a CAN FD driver.
#include "whole_bus.h"

namespace canseal::test {
namespace {

template <class Named>
struct FdStream {
  template <class Spec>
  FdStream(ListBus<FdFrame>& bus, const Spec& spec)
      : outbox(*bus.sender.node, spec), inbox(*bus.receiver.node, spec) {}

  Outbox<Named> outbox;
  Inbox<Named> inbox;
};

TEST_CASE("one node runs every layout, each in its own kind of frame") {
  ListBus<FdFrame> bus;
  FdStream<AsconAead128> compact(bus, StreamSpec(standardId(1), 8));
  FdStream<Detached<AsconAead128>> classic(bus, DetachedSpec(standardId(2), standardId(3)));
  FdStream<FdDetached<AsconAead128>> detached(bus, DetachedSpec(kBody, kSeal, 61));
  FdStream<FdInline<AsconAead128>> inlined(bus, InlineSpec(standardId(4), 55));
  bus.begin();
  const auto check = [&](auto& stream, size_t length, bool fd) {
    const std::string payload(length, 'p');
    auto frames = bus.seal(stream.outbox, payload);
    for (const FdFrame& frame : frames) {
      CHECK((frame.hasLegalLength() && frame.fd == fd && frame.fast == fd));
    }
    if (!fd) {
      auto disguised = frames;
      disguised.back().fd = true;
      bus.feed(disguised);
      CHECK(bus.take(stream.inbox) == "");
    }
    bus.feed(frames);
    CHECK(bus.take(stream.inbox) == payload);
  };
  check(compact, 8, false);
  check(classic, 8, false);
  check(detached, 61, true);
  check(inlined, 55, true);
  CHECK(bus.receiver.node->drops(Drop::WrongLength) == 2);
}

TEST_CASE("an inline tag has a guess limit only at 4 bytes") {
  for (const size_t tagBytes : {4, 8}) {
    ListBus<FdFrame> bus;
    FdStream<FdInline<AsconAead128>> stream(bus, InlineSpec(kBody, 8, Mode::Aead, tagBytes));
    bus.begin();
    const auto frames = bus.seal(stream.outbox);
    auto forged = frames;
    forged[0].data[0] ^= 1;
    for (int guess = 0; guess != 40; ++guess) {
      bus.feed(forged);
    }
    bus.feed(frames);
    CHECK(bus.take(stream.inbox) == (tagBytes == 4 ? "" : "8 bytes!"));
    CHECK((bus.receiver.node->drops(Drop::GuessLimit) != 0) == (tagBytes == 4));
  }
}

TEST_CASE("unsecured CAN FD frames pass both ways") {
  ListBus<FdFrame> bus;
  auto& node = *bus.receiver.node;
  PlainInbox small(node, standardId(1));
  PlainFdInbox large(node, standardId(2));
  bus.begin();
  FdFrame frame = {standardId(1), false, true, true, 13, {7}};
  CHECK(bus.sender.node->send(frame) == Status::WrongLength);
  for (const auto& [id, length] : {std::pair(1, 8), std::pair(1, 12), std::pair(2, 64)}) {
    frame.id = standardId(id);
    frame.length = length;
    CHECK(bus.sender.node->send(frame) == Status::Ok);
  }
  bus.run(2);
  Frame classic = {};
  CHECK(node.receive(small, classic));
  CHECK((classic.dlc == 8 && classic.data[0] == 7));
  CHECK(node.receive(large, frame));
  CHECK((frame.length == 64 && frame.data[0] == 7));
  CHECK(node.drops(Drop::WrongLength) == 1);
}

}  // namespace
}  // namespace canseal::test
