// A node's group keys in RAM. They follow the store, and never run ahead of it.
#pragma once

#include <stdint.h>

#include "../../base/secret.h"
#include "../../base/status.h"
#include "../../store/groups/group_store.h"
#include "../typed_link.h"
#include "handover.h"

namespace canseal {
namespace detail {

// A stream's prepared work is labelled with its key's generation() alone. So all the keys that a
// stream may move between take their labels from one sequence.
struct KeyLabel {
  using Setter = void (*)(KeySlot&, const uint8_t* bytes, uint32_t label);

  template <class Cipher>
  static void setKey(KeySlot& slot, const uint8_t* bytes, uint32_t label) {
    Key<Cipher>& key = static_cast<TypedKeySlot<Cipher>&>(slot).key;
    key.set(*reinterpret_cast<const uint8_t(*)[Cipher::kKeyBytes]>(bytes));
    key.generation_ = label;
  }
};

struct GroupLink {
  static constexpr uint16_t kUnnamed = 0xFFFF;

  GroupLink* following;
  KeySlot* slot;
  KeySlot* spare;  // for the newer key during a rotation; groups of one cipher may share it
  KeyLabel::Setter setKey;
  uint16_t id;
  uint16_t generation;  // that the group seals with
};

template <class Eeprom, class Clock>
class KeyRing : public store::GroupStore<Eeprom, Clock> {
  using Store = store::GroupStore<Eeprom, Clock>;

 public:
  constexpr KeyRing(const Eeprom& eeprom, const Clock& clock, uint16_t offset)
      : Store(eeprom, clock, offset), handover_() {}

  ~KeyRing() {
    for (GroupLink* group = groups_; group != nullptr; group = group->following) {
      group->slot->node = nullptr;
    }
  }

  void join(GroupLink& group) {
    group.following = groups_;
    groups_ = &group;
    group.slot->node->streamsJoined = true;
  }

  // Its streams must not outlive their key.
  CANSEAL_OUTLINE void leave(GroupLink& group) {
    NodeState& node = *group.slot->node;
    const NodeState::Change change(node);
    const KeySlot* const spare = handsOver(group) ? group.spare : group.slot;
    for (Link* link = node.links; link != nullptr; link = link->following) {
      if (link->keySlot == group.slot || link->keySlot == spare) {
        link->keySlot = nullptr;
        unlink(node.links, *link);
      }
    }
    if (spare != group.slot) {
      handover_.cancel();
    }
    unlink(groups_, group);
    node.loseStream();
  }

 protected:
  CANSEAL_OUTLINE GroupLink* groupOf(uint16_t id) const {
    GroupLink* group = groups_;
    while (group != nullptr && group->id != id) {
      group = group->following;
    }
    return group;
  }

  bool handsOver(const GroupLink& group) const { return handover_.concerns(*group.slot); }

  // Brings every group's keys and streams to the stage that the store has.
  CANSEAL_OUTLINE Status followStore() {
    if (!Store::awaitReady()) {
      return Status::WriteFailed;
    }
    for (GroupLink* group = groups_; group != nullptr; group = group->following) {
      if (groupOf(group->id) != group) {
        return Status::StreamClash;
      }
      if (!Store::find(group->id) || (!Store::hasNodeKey() && group->following != nullptr)) {
        return Status::NoKey;
      }
      follow(*group);
    }
    return Status::Ok;
  }

  // After the store has found the group.
  CANSEAL_OUTLINE void follow(GroupLink& group) {
    const store::Holding& held = Store::held();
    const bool settled = held.older == store::kNoSlot;
    group.generation = held.waiting ? held.olderGeneration : held.generation;
    setKey(*group.slot, group.setKey, settled ? held.newest : held.older);
    if (!settled) {
      handover_.begin(*group.slot, *group.spare);
    }
    if (handsOver(group)) {
      setKey(*group.spare, group.setKey, settled ? store::kNoSlot : held.newest);
      if (!held.waiting) {
        handover_.moveStreams(settled);
      }
    }
  }

  // To zeros for kNoSlot.
  CANSEAL_OUTLINE void setKey(KeySlot& target, KeyLabel::Setter set, uint16_t slot) {
    uint8_t key[store::kMaxKeyBytes] = {};
    if (slot != store::kNoSlot) {
      Store::readKey(slot, key);
    }
    set(target, key, ++lastLabel_);
    wipe(key, sizeof key);
  }

  Handover handover_;

 private:
  GroupLink* groups_ = nullptr;
  uint32_t lastLabel_ = 0;
};

}  // namespace detail
}  // namespace canseal
