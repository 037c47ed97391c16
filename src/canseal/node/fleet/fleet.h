// A node that may hold several keys, and whose keys the manager can replace over the bus.
#pragma once

#include <stdint.h>

#include "../../base/cipher_use.h"
#include "../../base/crc16.h"
#include "../../cipher/cipher_id.h"
#include "../../store/groups/group_store.h"
#include "../send_queue.h"
#include "../single_key.h"
#include "key_ring.h"
#include "order_desk.h"

namespace canseal {

// Node<Fleet<Cipher>>. Its streams name the cipher as they would without it.
template <class Cipher>
struct Fleet : Cipher {
  static constexpr bool kFleet = true;
};

struct GroupName {
  uint16_t crc;
};

// Of a key file's name without its folder, such as "commands.key".
constexpr GroupName groupName(const char* keyFile) {
  return GroupName{crc16OfText(keyFile)};
}

// With the cipher in it, a key can never serve another.
template <class Cipher>
constexpr uint16_t groupId(GroupName name) {
  return (name.crc ^ CipherId<Cipher>::kValue) & store::kLastGroupId;
}

namespace detail {

template <class Cipher>
struct Keyed<Fleet<Cipher>> : Keyed<Cipher> {};
template <class Cipher>
struct Consent<Fleet<Cipher>> : Consent<Cipher> {};

template <class Cipher, class = void>
struct IsFleet {
  static constexpr bool kValue = false;
};

template <class Cipher>
struct IsFleet<Cipher, decltype(void(Cipher::kFleet))> {
  static constexpr bool kValue = true;
};

template <class Cipher, bool = IsMac<Cipher>::kValue>
struct TakesLongInput {
  static constexpr bool kValue = true;
};

template <class Mac>
struct TakesLongInput<Mac, true> {
  static constexpr bool kValue = Mac::kLongestMessage >= format::kNonceBytes + kMaxWholeBytes;
};

// The node key's algorithm. The node's own costs no more flash, so it is that wherever it can be.
template <class Cipher,
          bool = Cipher::kUse != CipherUse::BenchmarkOnly&& TakesLongInput<Cipher>::kValue>
struct OrderCipher {
  using Type = Cipher;
};

template <class Cipher>
struct OrderCipher<Cipher, false> {
  using Type = AsconAead128;
};

// What a Group needs of its node, whatever the node's type.
class Groups : protected KeyRing {
 public:
  void join(GroupLink& group) {
    group.following = groups;
    groups = &group;
    group.slot->node->streamsJoined = true;
  }

  // Its streams must not outlive their key.
  void leave(GroupLink& group) {
    NodeState& node = *group.slot->node;
    const NodeState::Change change(node);
    const bool handsOver = handover.concerns(*group.slot);
    for (Link* link = node.links; link != nullptr; link = link->following) {
      if (link->keySlot == group.slot || (handsOver && link->keySlot == group.spare)) {
        link->keySlot = nullptr;
        unlink(node.links, *link);
      }
    }
    if (handsOver) {
      handover.cancel();
    }
    unlink(groups, group);
    node.loseStream();
  }
};

template <class Cipher, class Eeprom, class Clock>
class FleetKeys : public store::GroupStore<Eeprom, Clock>, public Groups {
  using Store = store::GroupStore<Eeprom, Clock>;

 public:
  constexpr FleetKeys(const Eeprom& eeprom, const Clock& clock, uint16_t offset)
      : Store(eeprom, clock, offset),
        spare(nullptr),
        own_{nullptr, nullptr, nullptr, nullptr, 0, 0, false},
        desk_() {}

  ~FleetKeys() {
    for (GroupLink* group = groups; group != nullptr; group = group->following) {
      group->slot->node = nullptr;
    }
  }

  void setGroup(GroupName name) { namedId_ = groupId<Cipher>(name); }
  uint16_t generation() const { return own_.generation; }

  // Like a power cut, this ends an order that is under way.
  Status load(NodeState& node, TypedKeySlot<Cipher>& slot) {
    desk_.reset();
    handover.distrust();
    Status status = Store::open();
    const store::NodeEntry& entry = Store::entry();
    if (status == Status::Ok &&
        (order::Word{{entry.cipherId[0], entry.cipherId[1]}}.value() != CipherId<Cipher>::kValue ||
         entry.width < Cipher::kKeyBytes)) {
      status = Status::WrongCipher;
    }
    if (status != Status::Ok) {
      return status;
    }
    node.self.node = entry.nodeNumber;
    if (own_.slot == nullptr) {
      spare.node = &node;
      own_ = {nullptr, &slot, &spare, KeyLabel::setKey<Cipher>, 0, 0, false};
      join(own_);
    }
    own_.id = namedId_ == GroupLink::kUnnamed && entry.groups == 1 ? Store::onlyId() : namedId_;
    return followAll(node);
  }

  // For groups and outboxes that have joined since.
  void admit(NodeState& node) {
    if (node.status == Status::Ok) {
      node.status = Store::awaitReady() ? followAll(node) : Status::WriteFailed;
    }
  }

  static bool wantsFrameOrOrder(DriverListener& listener, const CanId& id) {
    const NodeState& node = static_cast<NodeState&>(listener);
    return partOf(node, id) == Part::Order ? control::Address::of(id).node == node.self.node
                                           : wantsFrame(listener, id);
  }
  static constexpr auto kWantsFrame = wantsFrameOrOrder;

  // False leaves the frame for a later poll().
  template <class FrameType>
  bool route(NodeState& node, const FrameType& frame) {
    const Part part = partOf(node, frame.id);
    if (part != Part::Order) {
      return handover.route(node, frame, part);
    }
    const control::Address address = control::Address::of(frame.id);
    if (address.node == node.self.node && !node.listenOnly &&
        Handover::isWholeControlFrame(frame)) {
      desk_.take(node, *this, address.channel, frame.data);
    }
    return true;
  }

  // True if the request's second frame is to go as well.
  bool addRequest(NodeState& node, Link& link, ControlData& data) {
    return handover.addRequest(node, link, data);
  }

  // A reply, or one step of an order. False if there was neither.
  template <class Engine>
  bool serve(Engine& engine) {
    QueuedFrame reply;
    const bool replies =
        engine.queue_.hasRoomForControl() && desk_.takeReply(engine, reply.frame.data);
    if (replies) {
      control::Address{engine.controlPrefix, desk_.replyChannel(), control::Type::Order,
                       engine.self.node}
          .writeTo(reply.frame.id);
      engine.enqueueControl(reply);
    }
    const bool served = replies || desk_.work(engine, *this, *this);
    engine.mayBeDue |= served;
    return served;
  }

  TypedKeySlot<Cipher> spare;

 private:
  CANSEAL_OUTLINE Status followAll(NodeState& node) {
    Status status = Status::Ok;
    for (GroupLink* group = groups; group != nullptr && status == Status::Ok;
         group = group->following) {
      if (group != &own_ && !Store::hasNodeKey()) {
        return Status::NoKey;
      }
      status = KeyRing::find(group->id) == group ? follow(node, static_cast<Store&>(*this), *group)
                                                 : Status::StreamClash;
    }
    return status;
  }

  GroupLink own_;
  uint16_t namedId_ = GroupLink::kUnnamed;
  OrderDesk<typename OrderCipher<Cipher>::Type, Store> desk_;
};

template <class Cipher, class Eeprom, class Clock>
struct KeysFor<Fleet<Cipher>, Eeprom, Clock> {
  using Type = FleetKeys<typename Keyed<Cipher>::Type, Eeprom, Clock>;
};

}  // namespace detail
}  // namespace canseal
