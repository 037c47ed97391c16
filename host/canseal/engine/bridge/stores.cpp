// Makes and reads stores of either format, for stores.py. It needs no cipher.
#include "bridge_export.h"
#include "canseal/store/groups/group_provisioning.h"
#include "memory_store.h"

namespace {

namespace store = canseal::store;

using canseal::Status;
using Memory = store::WideMemory<bridge::MemoryEeprom, bridge::SteadyClock>;
using KeyBytes = uint8_t[store::kMaxKeyBytes];

}  // namespace

struct StoreFacts {
  uint32_t spentEpoch;
  bool hasNodeKey;
  KeyBytes nodeKey;
};

// One group's keys, the older first.
struct GroupFacts {
  uint8_t count;
  bool waiting;
  uint16_t generations[2];
  KeyBytes keys[2];
};

BRIDGE_EXPORT Status storeProvision(uint8_t* bytes, uint16_t size,
                                    const store::GroupProvision* order) {
  Memory memory({bytes, size}, {}, 0);
  return store::provisionGroups(memory, *order);
}

// `groups` has a place for each id. Of plain format 1 it reads only the epoch.
BRIDGE_EXPORT Status storeRead(uint8_t* bytes, uint16_t size, StoreFacts* facts,
                               const uint16_t* ids, uint8_t count, GroupFacts* groups) {
  Memory memory({bytes, size}, {}, 0);
  if (memory.open() != Status::Ok) {
    return Status::StoreOutOfRange;
  }
  const store::FormerStore<Memory> former(memory);
  if (!former.hasEpochs()) {
    return Status::EpochsDamaged;
  }
  facts->spentEpoch = former.spent().value();
  store::KeyRecord record = {};
  store::SlotTable table;
  const Status asFormat1 = store::readKeyRecord(memory, record);
  facts->hasNodeKey = store::findGroups(memory, record, table) != store::Found::OneKey;
  canseal::wipe(&record, sizeof record);
  if (!facts->hasNodeKey) {
    return asFormat1;
  }
  memcpy(facts->nodeKey, bytes + store::kNodeKeyAddress, table.entry.width);
  for (uint8_t index = 0; index != count; ++index) {
    const store::Holding held = table.find(memory, ids[index]);
    GroupFacts& group = groups[index];
    const auto add = [&](uint16_t slot, uint16_t generation) {
      if (slot != store::kNoSlot) {
        group.generations[group.count] = generation;
        memcpy(group.keys[group.count++], bytes + slot + store::kSlotKeyAt, table.entry.width);
      }
    };
    add(held.older, held.olderGeneration);
    add(held.newest, held.generation);
    group.waiting = held.waiting;
  }
  return Status::Ok;
}
