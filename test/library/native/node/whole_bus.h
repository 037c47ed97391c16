// Two nodes with streams of any layout, on a classic or a CAN FD driver.
#pragma once

#include "bus.h"
#include "canseal/protocol/whole/whole_stream.h"

namespace canseal::test {

constexpr CanId kBody = standardId(0x123);
constexpr CanId kSeal = standardId(0x124);

template <class Carrier>
struct ListCan {
  using FrameType = Carrier;

  Status startSend(const Carrier& frame) {
    sent.push_back(frame);
    return Status::Queued;
  }

  static Status pollSend() { return Status::Ok; }

  Status receive(Carrier& frame) {
    if (arrived.empty()) {
      return Status::NoFrame;
    }
    frame = arrived.front();
    arrived.pop_front();
    return Status::Ok;
  }

  Status receiveMatching(const IdPattern& first, const IdPattern& second) {
    return filter.receiveMatching(first, second);
  }

  FakeCan filter;
  std::vector<Carrier> sent;
  std::deque<Carrier> arrived;
};

template <class Carrier>
struct ListBoard {
  explicit ListBoard(uint8_t number) {
    const uint8_t key[16] = {1};
    REQUIRE(node->storeTrialKey(key, number) == Status::Ok);
  }

  EepromChip eeprom;
  ListCan<Carrier> can;
  std::optional<BasicNode<AsconAead128, ListCan<Carrier>, FakeEeprom, FakeClock>> node{
      std::in_place, can, FakeEeprom{&eeprom}, FakeClock{&eeprom.micros}, uint16_t{0}};
};

template <class Carrier>
struct ListBus {
  using List = std::vector<Carrier>;

  void begin() {
    REQUIRE(receiver.node->begin() == Status::Ok);
    REQUIRE(sender.node->begin() == Status::Ok);
    run(250);
  }

  void run(int millis) {
    for (int poll = 0; poll != 4 * millis; ++poll) {
      for (auto [from, to] : {std::pair(&sender, &receiver), std::pair(&receiver, &sender)}) {
        from->eeprom.micros += 250;
        from->node->poll();
        carry(std::exchange(from->can.sent, {}), *to);
      }
    }
  }

  // The frames of a message, kept off the bus.
  template <class Named>
  List seal(Outbox<Named>& outbox, const std::string& payload = "8 bytes!") {
    REQUIRE(sender.node->send(outbox, payload.data(), payload.size()) == Status::Ok);
    return std::exchange(sender.can.sent, {});
  }

  // No time passes.
  void feed(const List& frames) {
    carry(frames, receiver);
    while (!receiver.can.arrived.empty()) {
      receiver.node->poll();
    }
  }

  // Empty if there is no message.
  template <class Box>
  std::string take(Box& inbox) {
    char buffer[65] = {};
    return receiver.node->receiveUnverified(inbox, buffer, 64) ? buffer : "";
  }

  static void carry(const List& frames, ListBoard<Carrier>& to) {
    for (const Carrier& frame : frames) {
      if (to.can.filter.admits(frame.id)) {
        to.can.arrived.push_back(frame);
      }
    }
  }

  ListBoard<Carrier> sender{1};
  ListBoard<Carrier> receiver{2};
};

}  // namespace canseal::test
