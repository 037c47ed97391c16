// A node's group keys in RAM. They follow the store, and never run ahead of it.
#pragma once

#include <stdint.h>

#include "../../base/secret.h"
#include "../../base/status.h"
#include "../../store/groups/slot_table.h"
#include "../typed_link.h"
#include "handover.h"

namespace canseal {
namespace detail {

// A stream's prepared work is labelled with its key's generation() alone. So all the keys that a
// stream may move between take their labels from one sequence.
struct KeyLabel {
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
  void (*setKey)(KeySlot&, const uint8_t*, uint32_t label);
  uint16_t id;
  uint16_t generation;  // that the group seals with
  bool loaded;
};

class KeyRing {
 public:
  constexpr KeyRing() : handover() {}

  GroupLink* find(uint16_t id) const {
    GroupLink* group = groups;
    while (group != nullptr && group->id != id) {
      group = group->following;
    }
    return group;
  }

  // Brings the group's keys and streams to the stage that the store has. The store is ready.
  template <class Store>
  CANSEAL_OUTLINE Status follow(NodeState& node, Store& keys, GroupLink& group) {
    const store::Holding held = keys.find(group.id);
    if (held.newest == store::kNoSlot) {
      return Status::NoKey;
    }
    const bool settled = held.older == store::kNoSlot;
    if (!group.loaded || settled) {
      setKey(keys, group, *group.slot, settled ? held.newest : held.older);
      group.loaded = true;
    }
    if (settled && handover.concerns(*group.slot)) {
      handover.finish(node);
      setKey(keys, group, *group.spare, store::kNoSlot);
    } else if (!settled && !handover.concerns(*group.slot)) {
      setKey(keys, group, *group.spare, held.newest);
      handover.begin(*group.slot, *group.spare);
    }
    if (!settled && !held.waiting) {
      handover.moveOutboxes(node);
    }
    group.generation = held.waiting ? held.olderGeneration : held.generation;
    return Status::Ok;
  }

  GroupLink* groups = nullptr;
  Handover handover;

 private:
  // To zeros for kNoSlot.
  template <class Store>
  CANSEAL_OUTLINE void setKey(Store& keys, const GroupLink& group, KeySlot& target, uint16_t slot) {
    uint8_t key[store::kMaxKeyBytes] = {};
    if (slot != store::kNoSlot) {
      keys.readKey(slot, key);
    }
    group.setKey(target, key, ++lastLabel_);
    wipe(key, sizeof key);
  }

  uint32_t lastLabel_ = 0;
};

}  // namespace detail
}  // namespace canseal
