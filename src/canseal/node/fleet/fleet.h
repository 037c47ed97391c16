// A node that may hold several keys, and whose keys the manager can replace over the bus.
#pragma once

#include <stdint.h>

#include "../../base/cipher_use.h"
#include "../../base/crc16.h"
#include "../../cipher/cipher_id.h"
#include "../../store/groups/group_store.h"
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

// The engine's side of a fleet node's keys.
template <class Cipher, class Eeprom, class Clock>
class FleetKeys : public OrderDesk<typename OrderCipher<Cipher>::Type, Eeprom, Clock> {
  using Desk = OrderDesk<typename OrderCipher<Cipher>::Type, Eeprom, Clock>;

 public:
  static constexpr bool kFleet = true;

  constexpr FleetKeys(const Eeprom& eeprom, const Clock& clock, uint16_t offset)
      : Desk(eeprom, clock, offset), spare(nullptr), own_{nullptr, nullptr,
                                                          &spare,  KeyLabel::setKey<Cipher>,
                                                          0,       0} {}

  void setGroup(GroupName name, uint8_t groups) {
    namedId_ = groupId<Cipher>(name);
    mostGroups_ = groups;
  }
  uint16_t generation() const { return own_.generation; }

  // Sets the node's keys, and learns its number.
  CANSEAL_OUTLINE Status load(NodeState& node, TypedKeySlot<Cipher>& slot, uint8_t expectedNumber) {
    const Status status = Desk::open();
    if (status != Status::Ok) {
      return status;
    }
    const store::NodeEntry& entry = Desk::table().entry;
    // First, since another node's store has the wrong groups too.
    if (takeNumber(node, entry.nodeNumber, expectedNumber) != Status::Ok ||
        entry.groups > mostGroups_) {
      return Status::WrongNode;
    }
    const order::Word cipherId = {{entry.cipherId[0], entry.cipherId[1]}};
    if (cipherId.value() != CipherId<Cipher>::kValue || entry.width < Cipher::kKeyBytes ||
        entry.width > store::kMaxKeyBytes) {
      return Status::WrongCipher;
    }
    own_.id = namedId_ == GroupLink::kUnnamed && entry.groups == 1 ? Desk::onlyId() : namedId_;
    if (own_.slot == nullptr) {
      own_.slot = &slot;
      spare.node = &node;
      Desk::join(own_);
    }
    this->handover_.distrust();
    Desk::openDesk(node);
    return Desk::followStore();
  }

  // For groups and outboxes that have joined since.
  void admit(NodeState& node) {
    if (node.status == Status::Ok) {
      node.status = Desk::followStore();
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
  CANSEAL_OUTLINE bool route(NodeState& node, const FrameType& frame) {
    const Part part = partOf(node, frame.id);
    if (part != Part::Order) {
      return this->handover_.route(node, frame, part);
    }
    const control::Address address = control::Address::of(frame.id);
    if (address.node == node.self.node && !node.listenOnly &&
        Handover::isWholeControlFrame(frame) && order::isPiece(frame.data)) {
      Desk::takePiece(address.channel, frame.data);
    }
    return true;
  }

  // True if the request's second frame is to go as well.
  bool addRequest(NodeState& node, Link& link, ControlData& data) {
    return this->handover_.addRequest(node, link, data);
  }

  // A reply, or one step of an order. False if there was neither.
  template <class Engine>
  CANSEAL_OUTLINE bool serve(Engine& engine) {
    const uint8_t* const reply = engine.queue_.hasRoomForControl() ? Desk::takeReply() : nullptr;
    if (reply != nullptr) {
      engine.enqueueControl(Desk::replyChannel(), control::Type::Order, engine.self.node, reply);
    } else if (!Desk::work()) {
      return false;
    }
    engine.mayBeDue = true;
    return true;
  }

  TypedKeySlot<Cipher> spare;

 private:
  GroupLink own_;
  uint16_t namedId_ = GroupLink::kUnnamed;
  uint8_t mostGroups_ = store::kMaxGroups;
};

template <class Cipher, class Eeprom, class Clock>
struct KeysFor<Fleet<Cipher>, Eeprom, Clock> {
  using Type = FleetKeys<typename Keyed<Cipher>::Type, Eeprom, Clock>;
};

}  // namespace detail
}  // namespace canseal
