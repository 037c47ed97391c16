// Format 2 of the store, as docs/reference/keys.md lays it out: the node's entry, and a slot for
// each group's key with one to spare.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "../../base/crc16.h"
#include "../../base/inlining.h"
#include "../../base/secret.h"
#include "../key_record.h"
#include "../store_layout.h"

namespace canseal {
namespace store {

constexpr uint8_t kGroupsFormat = 2;
constexpr uint8_t kMaxGroups = 64;
constexpr uint16_t kLastGroupId = 0x7FFF;  // so a slot in use never begins with an erased byte

constexpr uint8_t kPairsBesideGroups = 8;
constexpr uint8_t kEntryAddress = kRingAddress + kPairsBesideGroups * kPairBytes;

// The node key and a CRC follow it.
struct NodeEntry {
  uint8_t groups;
  uint8_t nodeNumber;
  uint8_t width;        // of every key's place
  uint8_t cipherId[2];  // of the node's own group
  uint8_t seed[2];      // the checksum of the format-1 record that it was written beside
};

constexpr uint8_t kNodeKeyAddress = kEntryAddress + sizeof(NodeEntry);
constexpr uint8_t kCrcBytes = 2;

// A slot is group id (2), generation (2), key, CRC, and last a byte that says whether a newer key
// still waits to be used.
constexpr uint8_t kSlotKeyAt = 4;
constexpr uint8_t kWaiting = 'W';
constexpr uint8_t kLongestSlot = kSlotKeyAt + kMaxKeyBytes + kCrcBytes + 1;
constexpr uint16_t kNoSlot = 0;

// What a store of format 2 takes of the EEPROM, if its longest key has `width` bytes.
constexpr uint16_t slotsEnd(uint8_t groups, uint8_t width) {
  return kNodeKeyAddress + width + kCrcBytes + groups * (kSlotKeyAt + width + kCrcBytes + 1);
}
constexpr uint16_t groupStoreBytes(uint8_t groups, uint8_t width) {
  return slotsEnd(groups, width) > kStoreBytes ? slotsEnd(groups, width) : kStoreBytes;
}

struct GroupKey {
  uint16_t id;
  uint16_t generation;
  const uint8_t* key;
  uint8_t keyBytes;
};

// A group's slots. It has two from a rotation's Load until its Retire.
struct Holding {
  uint16_t older;   // kNoSlot if it has one
  uint16_t newest;  // kNoSlot if it has none
  uint16_t olderGeneration;
  uint16_t generation;
  bool waiting;
};

// Every call that takes the memory reads it, so no write may be under way.
class SlotTable {
 public:
  constexpr SlotTable() : entry() {}

  // False unless the entry is intact and all of its slots lie in the EEPROM.
  template <class Memory>
  bool load(Memory& memory) {
    copyOut(memory, kEntryAddress, &entry, sizeof entry);
    return entry.groups <= kMaxGroups && entry.width <= kMaxKeyBytes && memory.holds(end()) &&
           crcOf(memory, kEntryAddress, sizeof entry + entry.width + kCrcBytes) == 0;
  }

  uint8_t slotBytes() const { return kSlotKeyAt + entry.width + kCrcBytes + 1; }
  CANSEAL_OUTLINE uint16_t end() const { return slotsEnd(entry.groups, entry.width); }

  // The slots in turn, from kNoSlot and back to it. The first lies where format 1 has its record.
  CANSEAL_OUTLINE uint16_t after(uint16_t slot) const {
    if (slot == kNoSlot) {
      return kFirstSlot;
    }
    slot = slot == kFirstSlot ? secondSlot() : slot + slotBytes();
    return slot < end() ? slot : kNoSlot;
  }

  uint16_t secondSlot() const { return slotsEnd(0, entry.width); }
  uint16_t waitingByteOf(uint16_t slot) const { return slot + slotBytes() - 1; }

  template <class Memory>
  bool inUse(Memory& memory, uint16_t slot) const {
    return memory.read(slot) != kErased && crcOf(memory, slot, slotBytes() - 1) == 0;
  }

  template <class Memory>
  Holding find(Memory& memory, uint16_t id) const {
    Holding held = {};
    for (uint16_t slot = kNoSlot; (slot = after(slot)) != kNoSlot;) {
      if (readWord(memory, slot) == id && inUse(memory, slot)) {
        const uint16_t generation = readWord(memory, slot + 2);
        if (generation < held.generation) {
          held.older = slot;
          held.olderGeneration = generation;
        } else {
          held = {held.newest, slot, held.generation, generation, false};
        }
      }
    }
    held.waiting = held.older != kNoSlot && memory.read(waitingByteOf(held.newest)) == kWaiting;
    return held;
  }

  // A slot that holds no key, or kNoSlot. Give the last one found to get the next.
  template <class Memory>
  CANSEAL_OUTLINE uint16_t findFree(Memory& memory, uint16_t slot = kNoSlot) const {
    do {
      slot = after(slot);
    } while (slot != kNoSlot && inUse(memory, slot));
    return slot;
  }

  // `slot` has room for any slot, and begins with a group's id, generation and key.
  void completeSlot(uint8_t* slot, uint8_t keyBytes) const {
    uint16_t crc = kCrc16Start;
    for (uint8_t index = 0; index != static_cast<uint8_t>(kSlotKeyAt + entry.width);
         ++index, ++slot) {
      *slot = index < static_cast<uint8_t>(kSlotKeyAt + keyBytes) ? *slot : kErased;
      crc = crc16Add(crc, *slot);
    }
    slot[0] = static_cast<uint8_t>(crc >> 8);
    slot[1] = static_cast<uint8_t>(crc);
    slot[2] = kWaiting;
  }

  // In constant time.
  template <class Memory>
  static bool holds(Memory& memory, uint16_t address, const uint8_t* bytes, uint8_t count) {
    uint8_t difference = 0;
    for (; count != 0; --count) {
      difference = opaque(difference | (memory.read(address++) ^ *bytes++));
    }
    return difference == 0;
  }

  template <class Memory>
  CANSEAL_OUTLINE static void copyOut(Memory& memory, uint16_t address, void* out, uint8_t bytes) {
    for (uint8_t* byte = static_cast<uint8_t*>(out); bytes != 0; --bytes) {
      *byte++ = memory.read(address++);
    }
  }

  template <class Memory>
  CANSEAL_OUTLINE static uint16_t readWord(Memory& memory, uint16_t address) {
    return static_cast<uint16_t>(static_cast<uint16_t>(memory.read(address)) << 8 |
                                 memory.read(address + 1));
  }

  // 0 over bytes that end in their own CRC.
  template <class Memory>
  CANSEAL_OUTLINE static uint16_t crcOf(Memory& memory, uint16_t address, uint8_t bytes) {
    uint16_t crc = kCrc16Start;
    for (; bytes != 0; --bytes) {
      crc = crc16Add(crc, memory.read(address++));
    }
    return crc;
  }

  NodeEntry entry;

 private:
  static constexpr uint8_t kFirstSlot = offsetof(KeyRecord, origin);
};

}  // namespace store
}  // namespace canseal
