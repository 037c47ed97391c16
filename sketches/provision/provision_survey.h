// Reads a store of either format, whole or not, and compares it with an order. It writes nothing.
#pragma once

#include <CanSeal.h>

#include "provision_order.h"

namespace provision {

using canseal::Status;
using Memory = store::WideMemory<canseal::EepromPort, canseal::ArduinoClock>;

// Until the keys are written, a claimed store has this in the origin's place, and then the ticket.
// The library writes these bytes last but for the format, so the ticket outlasts the keys' writing
// and is gone before the store can run.
constexpr uint8_t kClaimed = 'T';
constexpr uint8_t kClaimAddress = offsetof(store::KeyRecord, origin);
constexpr uint8_t kKeyAddress = offsetof(store::KeyRecord, key);
static_assert(kClaimAddress + 1 + kTicketBytes == kKeyAddress, "the ticket must spare the key");

// All that may be told about a store, but for its groups.
struct Survey {
  Status status;
  store::Found found;
  bool lostEntry;  // format 2, with nothing to tell how far its slots reach
  bool hasEpoch;
  uint32_t epoch;
  uint8_t nodeNumber;  // 0 unless the key record or the node entry is intact
  uint8_t cipherId[2];
};

// Which parts of a store, whole or not, are an order's.
struct Likeness {
  bool key;  // of format 1's record
  bool checksum;
  bool ticket;
  bool claimed;  // for any order
  bool entry;    // the node entry has the order's number, and it or a slot has the order's key
};

// The record that an order asks for.
struct WantedRecord : store::KeyRecord {
  explicit WantedRecord(const Order& order) : KeyRecord() {
    origin = store::Origin::Provisioned;
    nodeNumber = order.nodeNumber;
    cipherId[0] = static_cast<uint8_t>(order.cipherId >> 8);
    cipherId[1] = static_cast<uint8_t>(order.cipherId);
    keyBytes = order.keyBytes;
    memcpy(key, order.key, sizeof key);
    store::completeKeyRecord(*this);
  }
  ~WantedRecord() { canseal::wipe(key, sizeof key); }
};

class SurveyedStore {
 public:
  explicit SurveyedStore(uint16_t offset) : memory_({}, {}, offset), record_(), survey_() {
    survey_.status = store::readKeyRecord(memory_, record_);
    // The library looks only at the first byte, which other data may happen to leave erased.
    if (survey_.status == Status::StoreBlank && !marked() && !unused()) {
      survey_.status = Status::StoreForeign;
    }
    if (marked()) {
      surveyGroups();
    }
    if (readable()) {
      surveyEpochs();
    }
  }
  ~SurveyedStore() { canseal::wipe(&record_, sizeof record_); }
  SurveyedStore(const SurveyedStore&) = delete;
  SurveyedStore& operator=(const SurveyedStore&) = delete;

  const Survey& survey() const { return survey_; }

  // Calls visit(id, holding) once for each group.
  template <class Visit>
  void forEachGroup(Visit visit) {
    uint16_t slot = store::kNoSlot;
    while (survey_.found != store::Found::OneKey && (slot = table_.after(slot)) != store::kNoSlot) {
      const uint16_t id = store::SlotTable::readWord(memory_, slot);
      const store::Holding holding = table_.find(memory_, id);
      if (holding.newest == slot) {
        visit(id, holding);
      }
    }
  }

  Likeness likenessTo(const Order& order) {
    if (!readable()) {
      return {};
    }
    const WantedRecord wanted(order);
    const bool ticket = survey_.status == Status::StoreBlank && claimed() &&
                        memcmp(claimBytes() + 1, order.ticket, kTicketBytes) == 0;
    const store::GroupKey key = {0, 0, order.key, order.keyBytes};
    return {recordHas(key), memcmp(record_.checksum, wanted.checksum, 2) == 0, ticket, claimed(),
            tableHas(key) && table_.entry.nodeNumber == order.nodeNumber};
  }

 protected:
  bool marked() const {
    return record_.magic[0] == store::kMagic0 && record_.magic[1] == store::kMagic1;
  }
  bool claimed() const { return *claimBytes() == kClaimed; }
  bool hasEntry() const { return hasEntry_; }

  uint16_t storeBytes() const {
    return hasEntry_ ? store::groupStoreBytes(table_.entry.groups, table_.entry.width)
                     : canseal::kStoreBytes;
  }

  bool holds(const store::GroupKey& key) { return recordHas(key) || tableHas(key); }

  bool isErased(uint16_t first, uint16_t end) {
    uint8_t common = store::kErased;
    for (; first < end; ++first) {
      common &= memory_.read(first);
    }
    return common == store::kErased;
  }

  Memory memory_;

 private:
  bool readable() const { return marked() && survey_.status != Status::StoreTooNew; }

  const uint8_t* claimBytes() const {
    return reinterpret_cast<const uint8_t*>(&record_) + kClaimAddress;
  }

  // Always over a key's whole place, or short guesses would read it out byte by byte.
  bool placeHas(uint16_t place, uint8_t first, uint8_t end, const store::GroupKey& key,
                uint8_t padding) {
    uint8_t difference = key.keyBytes > end ? 1 : 0;
    for (uint8_t index = first; index < end; ++index) {
      const uint8_t wanted = index < key.keyBytes ? key.key[index] : padding;
      difference = canseal::opaque(difference | (memory_.read(place + index) ^ wanted));
    }
    return difference == 0 && !isErased(place + first, place + end);
  }

  bool recordHas(const store::GroupKey& key) {
    return placeHas(kKeyAddress, 0, store::kMaxKeyBytes, key, 0);
  }

  bool tableHas(const store::GroupKey& key) {
    const uint8_t width = table_.entry.width;
    if (!hasEntry_ || width < kLeastKeyBytes) {
      return false;
    }
    bool has = placeHas(store::kNodeKeyAddress, 0, width, key, store::kErased);
    for (uint16_t slot = store::kNoSlot; (slot = table_.after(slot)) != store::kNoSlot;) {
      // A ticket's last byte lies on the first of slot 0's key.
      const uint8_t first = slot == kClaimAddress && claimed() ? 1 : 0;
      has |= placeHas(slot + store::kSlotKeyAt, first, width, key, store::kErased);
    }
    return has;
  }

  // A claim or an erasure that is cut off can leave half of the mark.
  bool unused() {
    const bool halfMarked = record_.magic[0] == store::kMagic0;
    return isErased(halfMarked ? 2 : 1, canseal::kStoreBytes);
  }

  void surveyGroups() {
    hasEntry_ = table_.load(memory_);
    survey_.found = store::findGroups(memory_, record_, table_);
    const bool hasFormat2 = memory_.read(0) == store::kGroupsFormat;
    if (hasFormat2 && survey_.found != store::Found::OneKey) {
      uint8_t groups = 0;
      forEachGroup([&groups](uint16_t /*id*/, const store::Holding& /*holding*/) { ++groups; });
      survey_.status = groups == table_.entry.groups ? Status::Ok : Status::KeyDamaged;
      noteNode(table_.entry.nodeNumber, table_.entry.cipherId);
    } else if (survey_.status == Status::Ok) {
      noteNode(record_.nodeNumber, record_.cipherId);
    } else if (survey_.status == Status::StoreTooNew && isRecordButForClaim()) {
      survey_.status = Status::KeyDamaged;  // the claim's next write has torn byte 0
    } else if (survey_.status == Status::StoreTooNew && (hasFormat2 || hasEntry_)) {
      survey_.status = Status::KeyDamaged;  // the entry is, or byte 0 is torn
      survey_.lostEntry = !hasEntry_;
    }
  }

  bool isRecordButForClaim() const {
    store::KeyRecord record = record_;
    record.format = store::kFormat;
    record.origin = store::Origin::Provisioned;
    bool intact = store::checksumOf(record, sizeof record) == 0;
    record.origin = store::Origin::Trial;
    intact |= store::checksumOf(record, sizeof record) == 0;
    canseal::wipe(&record, sizeof record);
    return intact && claimed();
  }

  void noteNode(uint8_t number, const uint8_t* cipherId) {
    survey_.nodeNumber = number;
    memcpy(survey_.cipherId, cipherId, sizeof survey_.cipherId);
  }

  void surveyEpochs() {
    const bool besideGroups = survey_.found == store::Found::Groups;
    store::BasicEpochRing<store::SomePairs> ring(
        store::SomePairs{besideGroups ? store::kPairsBesideGroups : store::kPairs});
    survey_.hasEpoch = ring.load(memory_);
    survey_.epoch = ring.reserved().value();
    if (survey_.status == Status::Ok && !survey_.hasEpoch) {
      survey_.status = Status::EpochsDamaged;
    }
    if (survey_.hasEpoch && survey_.epoch == canseal::kLastEpoch) {
      survey_.status = Status::EpochsExhausted;
    }
  }

  store::KeyRecord record_;
  store::SlotTable table_;
  Survey survey_;
  bool hasEntry_ = false;
};

}  // namespace provision
