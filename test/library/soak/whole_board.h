// A board like node/board.h's, whose node mixes the layouts of whole messages.
#pragma once

#include <memory>

#include "frames.h"
#include "node/board.h"
#include "whole_spy.h"

namespace soak {

using namespace canseal;
using namespace canseal::test;

enum class Layout : uint8_t { OneFrame, Frames, UnpreparedFrames, FdDetached, FdInline };

struct WholeStream {
  StreamSpec spec;
  uint16_t channel;
  Layout layout;
  CanId lastId;  // the seal's, if there is one
};

// A controller for either kind of frame.
template <class Carried>
struct WholeCan {
  using FrameType = Carried;

  void powerOff() {
    arrived.clear();
    filters.filters.clear();
    pollsLeft = 0;
  }

  bool admits(const CanId& id) const { return filters.admits(id); }

  Status receiveMatching(const IdPattern& first, const IdPattern& second) {
    return filters.receiveMatching(first, second);
  }

  Status pollSend() { return pollsLeft != 0 && pollsLeft-- != 0 ? Status::Queued : Status::Ok; }

  void hear(const Carried& frame) {
    if (admits(frame.id)) {
      arrived.push_back(frame);
    }
  }

  Status startSend(const Carried& frame) {
    if (pollSend() == Status::Queued) {
      return Status::Busy;
    }
    sent.push_back(frame);
    pollsLeft = pollsPerFrame;
    return Status::Queued;
  }

  Status receive(Carried& frame) {
    if (arrived.empty()) {
      return Status::NoFrame;
    }
    frame = lastTaken = arrived.front();
    arrived.pop_front();
    onTake(frame);
    return lengthOf(frame) > sizeof frame.data ? Status::WrongLength : Status::Ok;
  }

  FakeCan filters;
  unsigned pollsPerFrame = 1;
  unsigned pollsLeft = 0;
  std::deque<Carried> arrived;
  std::vector<Carried> sent;
  Carried lastTaken = {};
  std::function<void(const Carried&)> onTake;
};

template <class Carried>
struct WholeBoard {
  using TestNode = BasicNode<WholeSpy, WholeCan<Carried>, FakeEeprom, FakeClock>;

  struct AnyOutbox {
    std::shared_ptr<void> box;
    std::function<Status(const std::string&)> send;
    std::function<uint64_t()> counter;
    std::function<void(uint64_t)> jump;
  };

  struct AnyInbox {
    std::shared_ptr<void> box;
    std::function<bool(std::string&)> receive;
    std::function<bool()> synced;
  };

  static store::Provision order(uint8_t number, const Block& key, uint32_t leastEpoch) {
    return BasicBoard<SpyCipher>::order(number, key, leastEpoch);
  }

  Status provision(const store::Provision& order) {
    store::Memory<FakeEeprom, FakeClock> memory({&eeprom}, {&eeprom.micros}, 0);
    return store::provision(memory, order);
  }

  void powerOff(uint8_t torn) {
    eeprom.losePower(torn);
    can.powerOff();
    outboxes.clear();
    inboxes.clear();
    node.reset();
  }

  Status boot() {
    powerOff(0xFF);
    node.emplace(can, FakeEeprom{&eeprom}, FakeClock{&eeprom.micros}, 0);
    for (const WholeStream& stream : sends) {
      add(stream, true);
    }
    for (const WholeStream& stream : receives) {
      add(stream, false);
    }
    return node->begin(role);
  }

  void hear(const Carried& frame) { can.hear(frame); }
  Status send(const std::string& payload, size_t box = 0) { return outboxes[box].send(payload); }
  uint64_t counter(size_t outbox = 0) const { return outboxes[outbox].counter(); }
  uint64_t epoch() const { return counter() / kEpochFrames; }

  std::vector<WholeStream> sends;
  std::vector<WholeStream> receives;
  NodeRole role = NodeRole::Full;
  EepromChip eeprom;
  WholeCan<Carried> can;
  std::optional<TestNode> node;
  std::vector<AnyOutbox> outboxes;
  std::vector<AnyInbox> inboxes;

 private:
  void add(const WholeStream& stream, bool sent) {
    const StreamSpec& its = stream.spec;
    const DetachedSpec detached(its.id, stream.lastId, its.length, its.mode);
    if (stream.layout == Layout::OneFrame) {
      add<Detached<WholeSpy>>(detached, stream.channel, sent);
    } else if (stream.layout == Layout::Frames) {
      add<Detached<WholeSpy, 64>>(detached, stream.channel, sent);
    } else if constexpr (std::is_same_v<Carried, Frame>) {
      add<Detached<Unprepared<WholeSpy>, 64>>(detached, stream.channel, sent);
    } else if (stream.layout == Layout::FdDetached) {
      add<FdDetached<WholeSpy>>(detached, stream.channel, sent);
    } else {
      add<FdInline<WholeSpy>>(InlineSpec(its.id, its.length, its.mode, its.tagBytes),
                              stream.channel, sent);
    }
  }

  template <class Named, class Spec>
  void add(const Spec& spec, uint16_t channel, bool sent) {
    if (sent) {
      const auto box = std::make_shared<Outbox<Named>>(*node, spec, channel);
      Outbox<Named>& out = *box;
      outboxes.push_back(
          {box, [&](const std::string& text) { return node->send(out, text.data(), text.size()); },
           [&] { return out.nextCounter().value(); },
           [&](uint64_t counter) { NodeProbe::jump(out, counter); }});
    } else {
      const auto box = std::make_shared<Inbox<Named>>(*node, spec, channel);
      Inbox<Named>& in = *box;
      inboxes.push_back(
          {box, [&](std::string& text) { return node->receive(in, text.data(), text.size()); },
           [&] { return in.synced(); }});
    }
  }
};

}  // namespace soak
