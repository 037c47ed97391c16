// Judges K1, K3, K4 and G1 to G3 from outside: by what enters the algorithms, what is on the wire
// and in EEPROM, and what sketches send and receive.
#pragma once

#include <map>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "../breach.h"
#include "../tally.h"
#include "network.h"
#include "store_image.h"

namespace soak::fleet {

// Begins every payload of the thief's. A sender's begins with its number in the stream.
inline const std::string kThiefsMark = "\xFF\xFF";

class Ledger {
 public:
  static constexpr size_t kManager = 100;
  static constexpr size_t kThief = 101;

  Ledger(const Network& network, Tally& tally)
      : network_(network),
        tally_(tally),
        boards_(network.members.size()),
        sent_(network.flows.size()) {
    Run::listener = [this](const Run& run) { ran(run); };
    for (const KeyFile& file : network.files) {
      keyMade(file.keys[0]);
    }
  }
  Ledger(const Ledger&) = delete;
  Ledger& operator=(const Ledger&) = delete;
  ~Ledger() { Run::listener = nullptr; }

  // Before any code runs for a member, the manager or the thief.
  void watch(size_t actor) { actor_ = actor; }

  void keyMade(const Secret& key) {
    secrets_.push_back(key);
    for (size_t at = 0; at + kTellingBytes <= key.size(); ++at) {
      keyParts_.insert(partAt(dataOf(key) + at));
    }
  }

  void keyStolen(const Secret& key) { stolen_.insert(key); }

  void provisioned(size_t member) {
    for (const size_t group : network_.members[member].groups) {
      const int generation = network_.files[group].settled;
      boards_[member].groups[group] = {generation, generation, generation, generation};
    }
  }

  void started(size_t member, uint32_t epoch) {
    if (epoch <= boards_[member].highestEpoch) {
      throw Breach("G1", nameOf(member) + " has started on an epoch that it had used");
    }
    boards_[member].startEpoch = boards_[member].highestEpoch = epoch;
  }

  uint32_t startEpoch(size_t member) const { return boards_[member].startEpoch; }
  int generationOf(size_t member, size_t group) const { return boards_[member].groups[group].used; }

  // It may still take a thief's frames, which no guarantee forbids.
  bool isExposed(size_t member, size_t group) const {
    return boards_[member].groups[group].settled <= network_.files[group].lastStolen;
  }

  // The manager has sealed it, for the start with this epoch.
  void ordered(size_t member, size_t group, const order::Order& sealed, uint32_t epoch) {
    const order::Header& header = sealed.header;
    orders_[randomOf(header.random)] = {member, header.step, epoch, false};
    Holding& holding = boards_[member].groups[group];
    const int generation = header.generation.value();
    if (header.step == order::Step::Use) {
      holding.mayUse = generation;
    } else if (header.step == order::Step::Load) {
      holding.mayHold = generation;
      checkMasks(sealed, network_.files[group].keys[generation]);
    }
  }

  // The manager has verified a receipt.
  void confirmed(size_t member, size_t group, order::Code code, int generation) {
    Holding& holding = boards_[member].groups[group];
    holding.used = code == order::Code::Loaded ? holding.used : generation;
    holding.settled = code == order::Code::Settled ? generation : holding.settled;
  }

  // Whenever a store has changed, or a board has confirmed something.
  void checkSlots(size_t member, const StoreImage& image) const {
    const std::vector<StoredKey> stored = image.keys();
    size_t known = 0;
    for (const size_t group : network_.members[member].groups) {
      known += checkGroup(member, group, stored);
    }
    if (known != stored.size()) {
      throw Breach("K1", nameOf(member) + " has a slot for a group that is not its own");
    }
  }

  void checkRemains(size_t member, const StoreImage& image) {
    ++tally_.storesSearched;
    std::set<Secret> allowed = {network_.members[member].nodeKey};
    for (const size_t group : network_.members[member].groups) {
      const std::vector<Secret>& keys = network_.files[group].keys;
      const Holding& holding = boards_[member].groups[group];
      allowed.insert(keys.begin() + holding.settled, keys.begin() + holding.mayHold + 1);
    }
    for (const Secret& secret : secrets_) {
      if (allowed.count(secret) == 0 && image.reveals(secret)) {
        throw Breach("K1", nameOf(member) + " holds a key that is retired, or not its own");
      }
    }
  }

  // A running board has begun to write one of its slots.
  void wroteSlot(size_t member) const {
    const Order& order = requireOwn(member, boards_[member].lastChecked.data() + kRandomInNonce);
    if (order.carriedOut) {
      throw Breach("K4", "a replayed order has worn the EEPROM of " + nameOf(member));
    }
  }

  void onWire(const Frame& frame) const {
    for (size_t at = 0; at + kTellingBytes <= frame.dlc; ++at) {
      if (keyParts_.count(partAt(frame.data + at)) != 0) {
        throw Breach("K4", "part of a key is on the bus in clear");
      }
    }
  }

  int messagesSent(size_t flow) const { return static_cast<int>(sent_[flow].size()); }

  std::string nextPayload(size_t flow, Dice& dice) const {
    const std::string number = {static_cast<char>(messagesSent(flow) >> 8),
                                static_cast<char>(messagesSent(flow))};
    return number + anySecret(network_.flows[flow].spec.length - number.size(), dice);
  }

  // send() has answered Ok.
  void sent(size_t flow, const std::string& payload, uint32_t epoch) {
    const Flow& its = network_.flows[flow];
    Board& board = boards_[its.sender];
    board.highestEpoch = std::max(board.highestEpoch, epoch);
    sent_[flow].push_back({payload, lastDataKey_});
    if (board.groups[its.group].used > network_.files[its.group].lastStolen &&
        isStolen(lastDataKey_)) {
      throw Breach("K3", "the thief can read what " + nameOf(its.sender) + " sends after its Use");
    }
  }

  // The message's number, or `last` if the thief was free to make it.
  int delivered(size_t member, size_t flow, const std::string& payload, int last, bool misled) {
    const int number = dataOf(payload)[0] << 8 | dataOf(payload)[1];
    const bool genuine = number < messagesSent(flow) && sent_[flow][number].payload == payload;
    if (!genuine || isStolen(sent_[flow][number].key)) {
      const bool forged = payload.compare(0, kThiefsMark.size(), kThiefsMark) == 0;
      if (isExposed(member, network_.flows[flow].group)) {
        tally_.forgedInTime += forged ? 1 : 0;
        return last;
      }
      throw genuine || forged
          ? Breach("K3", nameOf(member) + " takes messages under a stolen key after its Retire")
          : Breach("G3", nameOf(member) + " has delivered a message that nobody sent");
    }
    if (number <= last) {
      throw misled ? Breach("K3", "a collected answer has let a recording into " + nameOf(member))
                   : Breach("G2", nameOf(member) + " has delivered a message again, or late");
    }
    ++tally_.deliveries;
    return number;
  }

  std::string nameOf(size_t member) const {
    return "node " + std::to_string(network_.members[member].number);
  }

 private:
  static constexpr size_t kTellingBytes = 6;  // too many to match by chance

  // The nonces of docs/reference/protocol.md and rotation-protocol.md.
  static constexpr size_t kKindInNonce = 4;
  static constexpr uint8_t kFirstControlKind = 0x80;
  static constexpr uint8_t kRequestKind = 0x81;
  static constexpr uint8_t kOrderTagKind = 0x80;
  static constexpr uint8_t kReceiptKind = 0xA0;
  static constexpr size_t kRandomInNonce = 6;

  // Generations. The first two follow the manager's orders, and the others a board's receipts.
  struct Holding {
    int mayHold, mayUse, used, settled;
  };

  struct Board {
    std::array<Holding, GroupCount> groups = {};
    uint32_t startEpoch = 0;
    uint32_t highestEpoch = 0;
    Nonce lastChecked = {};  // of the last order whose tag it worked out
  };

  struct Order {
    size_t member;
    order::Step step;
    uint32_t epoch;
    bool carriedOut;
  };

  struct Sent {
    std::string payload;
    KeyBytes key;
  };

  static uint64_t partAt(const uint8_t* bytes, size_t length = kTellingBytes) {
    uint64_t part = 0;
    std::memcpy(&part, bytes, length);
    return part;
  }

  static uint64_t randomOf(const uint8_t* bytes) { return partAt(bytes, order::kRandomBytes); }

  bool isStolen(const KeyBytes& key) const {
    return !stolen_.empty() && stolen_.count(Secret(key.begin(), key.end())) != 0;
  }

  // A mask that serves twice gives away the difference between two keys, or two parts of one.
  void checkMasks(const order::Order& sealed, const Secret& key) {
    for (size_t at = 0; at < key.size(); at += sizeof(uint64_t)) {
      const uint64_t mask = partAt(sealed.rest + at, 8) ^ partAt(dataOf(key) + at, 8);
      if (mask != 0 && !masks_.insert(mask).second) {
        throw Breach("K4", "one mask hides two parts of keys");
      }
    }
  }

  // Returns how many slots the group has.
  size_t checkGroup(size_t member, size_t group, const std::vector<StoredKey>& stored) const {
    const KeyFile& file = network_.files[group];
    const Holding& holding = boards_[member].groups[group];
    size_t slots = 0;
    int oldest = INT32_MAX;
    int used = -1;
    for (const StoredKey& slot : stored) {
      if (slot.id == file.id()) {
        if (slot.generation > holding.mayHold ||
            slot.key.compare(0, file.keyBytes, file.keys[slot.generation]) != 0) {
          throw Breach("K4", nameOf(member) + " has stored a key that the manager never gave it");
        }
        ++slots;
        oldest = std::min(oldest, slot.generation);
        used = std::max(used, slot.waiting ? -1 : slot.generation);
      }
    }
    used = std::max(used, oldest);
    if (slots == 0 || used < holding.used || oldest < holding.settled) {
      throw Breach("K2", nameOf(member) + " has lost a key or a step that it had confirmed");
    }
    if (used > holding.mayUse) {
      throw Breach("K4", nameOf(member) + " uses a key without an order to");
    }
    return slots;
  }

  const Order& requireOwn(size_t member, const uint8_t* random) const {
    const auto found = orders_.find(randomOf(random));
    if (found == orders_.end() || found->second.member != member) {
      throw Breach("K4", nameOf(member) + " obeys an order that the manager never gave it");
    }
    const Order& order = found->second;
    if (order.step != order::Step::Query && order.epoch != startEpoch(member)) {
      throw Breach("K4", nameOf(member) + " obeys an order that is replayed from another start");
    }
    return order;
  }

  // Each end also works out the other's tags, but only to compare them.
  void ran(const Run& run) {
    if (actor_ == kManager) {
      return run.nonce[0] < kReceiptKind ? sealed(run, tally_.nodeKeySeals) : void();
    }
    if (actor_ == kThief) {
      return;
    }
    const Secret& nodeKey = network_.members[actor_].nodeKey;
    if (!nodeKey.empty() && std::equal(run.key.begin(), run.key.end(), dataOf(nodeKey))) {
      return ranUnderNodeKey(run);
    }
    const size_t flow = (run.nonce[0] | run.nonce[1] << 8) - network_.flows[0].spec.id.value;
    const uint8_t kind = run.nonce[kKindInNonce];
    if (flow < network_.flows.size() &&
        (network_.flows[flow].sender == actor_) != (kind == kRequestKind)) {
      lastDataKey_ = kind < kFirstControlKind ? run.key : lastDataKey_;
      sealed(run, tally_.seals);
    }
  }

  void ranUnderNodeKey(const Run& run) {
    if (run.nonce[0] == kOrderTagKind) {
      boards_[actor_].lastChecked = run.nonce;
    } else if (run.nonce[0] >= kReceiptKind) {
      const uint8_t* const random = run.nonce.data() + kRandomInNonce;
      tally_.replaysConfirmed += requireOwn(actor_, random).carriedOut ? 1 : 0;
      orders_[randomOf(random)].carriedOut = true;
      sealed(run, tally_.nodeKeySeals);
    }
  }

  void sealed(const Run& run, uint64_t& count) {
    ++count;
    const size_t keyAndNonce =
        Run::hashOf(run.key.data(), run.key.size()) ^ Run::hashOf(run.nonce.data(), sizeof(Nonce));
    if (inputs_.try_emplace(keyAndNonce, run.input).first->second != run.input) {
      throw Breach("G1", "one key and nonce sealed two different inputs");
    }
  }

  const Network& network_;
  Tally& tally_;
  size_t actor_ = kThief;
  std::vector<Board> boards_;
  std::vector<std::vector<Sent>> sent_;  // by flow
  KeyBytes lastDataKey_ = {};
  std::vector<Secret> secrets_;
  std::set<Secret> stolen_;
  std::unordered_set<uint64_t> keyParts_;
  std::unordered_set<uint64_t> masks_;
  std::unordered_map<uint64_t, Order> orders_;  // by their random bytes
  std::unordered_map<size_t, size_t> inputs_;
};

}  // namespace soak::fleet
