// One node of a fleet, and a second reading of what it must do with each piece of an order.
#pragma once

#include <map>

#include "canseal/protocol/sealer.h"
#include "canseal/store/groups/group_provisioning.h"
#include "invariant.h"
#include "node/board.h"
#include "order_model.h"

namespace fuzz {

using namespace canseal;
using namespace canseal::test;
using Bytes = std::vector<uint8_t>;

constexpr GroupName kOwnGroup = groupName("own.key");
constexpr uint16_t kOwnId = groupId<AsconAead128>(kOwnGroup);

// 32 bytes that depend only on `name`.
inline Bytes keyNamed(uint8_t name) {
  Bytes key(32);
  for (size_t at = 0; at < key.size(); ++at) {
    key[at] = static_cast<uint8_t>(size_t{name} * 37 + at * at * 11 + at);
  }
  return key;
}

// Each look takes time, or every wait would last for as many looks as the node allows.
struct RunningClock {
  uint64_t* micros;

  uint16_t millis() const { return static_cast<uint16_t>((*micros += 250) / 1000); }
};

class FleetRig {
 public:
  using Memory = store::WideMemory<FakeEeprom, FakeClock>;

  FleetRig() { eeprom.askingMicros = EepromChip::kWriteMicros; }

  StoreImage image() const { return StoreImage(eeprom.cells); }
  bool running() const { return node_.has_value(); }
  uint32_t epoch() const { return epoch_; }

  void switchOff() {
    outbox_.reset();
    node_.reset();
    can_ = FakeCan();
  }

  // Nothing if the input has cut the power inside one of the action's writes.
  template <class Action>
  std::optional<Status> withCut(FuzzedDataProvider& input, Action action) {
    eeprom.cutInWrite = input.ConsumeBool() ? input.ConsumeIntegral<uint16_t>() % 512 : 0;
    std::optional<Status> status;
    try {
      status = action();
    } catch (const PowerCut&) {
      eeprom.losePower(input.ConsumeIntegral<uint8_t>());
      switchOff();
    }
    eeprom.cutInWrite = 0;
    return status;
  }

  // The first group is the sketch's, and has 16 bytes. The others have `width`.
  Status provision(uint8_t groups, uint8_t width, const Bytes& ownKey, uint32_t leastEpoch,
                   bool overwriteForeign) {
    switchOff();
    const Bytes nodeKey = keyNamed(ownKey[0] + 1);
    const Bytes otherKey = keyNamed(ownKey[0] + 2);
    std::vector<store::GroupKey> keys = {{kOwnId, 0, ownKey.data(), 16}};
    for (uint16_t id = 1; id < groups; ++id) {
      keys.push_back({id, 0, otherKey.data(), width});
    }
    Memory memory({&eeprom}, {&eeprom.micros}, 0);
    return store::provisionGroups(memory, {kNumber, CipherId<AsconAead128>::kValue, nodeKey.data(),
                                           16, keys.data(), groups, leastEpoch, overwriteForeign});
  }

  Status start() {
    switchOff();
    node_.emplace(can_, FakeEeprom{&eeprom}, RunningClock{&eeprom.micros}, 0).setGroup(kOwnGroup);
    outbox_.emplace(*node_, kShort.spec);
    const Status status = node_->begin();
    if (status != Status::Ok) {
      INVARIANT(can_.sent.empty());
      switchOff();
      return status;
    }
    epoch_ = outbox_->nextCounter().value() / kEpochFrames;
    pieces_ = 0;
    buffer_.assign(kLongest, 0);
    return status;
  }

  // The node's next frame is the one that a Sealer makes with this key.
  void checkSealsWith(const std::string& secret) {
    Key<AsconAead128> key;
    key.set(reinterpret_cast<const uint8_t(&)[16]>(*secret.data()));
    Sealer<AsconAead128> sealer(key, kShort.spec);
    Frame expected;
    INVARIANT(sealer.begin(outbox_->nextCounter()) == Status::Ok &&
              sealer.seal("ping", 4, expected) == Status::Ok);
    can_.sent.clear();
    INVARIANT(node_->send(*outbox_, "ping", 4) == Status::Ok && node_->flush() == Status::Ok);
    INVARIANT(std::any_of(can_.sent.begin(), can_.sent.end(),
                          [&](const Frame& frame) { return same(frame, expected); }));
  }

  void checkKeyInUse(const Holdings& all) {
    const auto& [generation, key] = all.at(kOwnId).used();
    INVARIANT(node_->generation() == generation);
    checkSealsWith(key);
  }

  // No part of a key stays in a slot that is free.
  void checkSparesErased() const {
    for (int slot = 0; slot <= image().groups(); ++slot) {
      const int at = image().slotAddress(slot);
      INVARIANT(image().isInUse(at) || image().isErased(at, at + image().slotBytes()));
    }
  }

  // Any step, group, generation and key. Small inputs give those that a rotation would have.
  std::vector<Frame> sealAnyOrder(FuzzedDataProvider& input) {
    const auto choice = input.ConsumeIntegral<uint8_t>();
    const auto anyOr = [&](uint8_t bit, int usual) {
      return (choice & bit) != 0 ? input.ConsumeIntegral<uint16_t>() : usual;
    };
    Command command = {anyOr(0x80, choice & 3) & 0xFF, anyOr(0x40, choice & 4 ? 1 : kOwnId), 0, {}};
    for (const StoredKey& slot : image().hasFormat2() ? image().keys() : std::vector<StoredKey>()) {
      command.generation =
          std::max(command.generation, slot.id == command.id ? slot.generation : 0);
    }
    command.generation = anyOr(0x20, command.generation + (choice >> 3 & 1)) & 0xFFFF;
    const Bytes key = keyNamed(input.ConsumeIntegral<uint8_t>());
    command.key.assign(key.begin(), key.begin() + anyOr(0x10, command.step == 1 ? 16 : 0) % 33);

    const order::Header header = {static_cast<order::Step>(command.step),
                                  order::Word::of(command.id),
                                  order::Word::of(command.generation),
                                  {static_cast<uint8_t>(sealed_.size())}};
    order::Order sealed;
    setNodeKey();
    Crypto::seal(nodeKey_, Epoch::of(epoch_).bigEndian, header, key.data(), command.key.size(),
                 sealed);
    sealed_[std::string(sealed.bytes(), sealed.bytes() + sealed.length)] = {
        command, header, epoch_, image().bytesAt(StoreImage::kNodeKey, 16)};
    std::vector<Frame> pieces(order::piecesOf(sealed), pieceFrame());
    for (size_t index = 0; index < pieces.size(); ++index) {
      order::writePiece(sealed, index, pieces[index].data);
    }
    return pieces;
  }

  Frame pieceFrame() const {
    return {controlId(kChannel, 3, node_->number()), false, kMaxFrameBytes, {}};
  }

  // Any frame. If it completes an order, the input may cut the power while that is carried out.
  void give(const Frame& frame, FuzzedDataProvider& input) {
    const uint64_t writes = eeprom.writes;
    const bool isPiece = frame.id.extended && !frame.remote && frame.dlc == kMaxFrameBytes &&
                         (frame.id.value ^ pieceFrame().id.value) % (1 << 10) == 0 &&
                         isControlId(frame.id) && (frame.data[0] < 0x10 || frame.data[0] >= 0x80);
    if (!isPiece) {
      INVARIANT(!exchange(frame, 4));
    } else if (!image().hasFormat2()) {
      checkProgress(frame, Code::NoNodeKey);
    } else if (!collect(frame.data)) {
      checkProgress(frame, Code::More);
    } else if (const auto found = sealed_.find(collected_);
               found == sealed_.end() || !isValidNow(found->second)) {
      checkProgress(frame, Code::Unverified);
    } else {
      return checkObeys(frame, found->second, input);
    }
    INVARIANT(eeprom.writes == writes);
  }

  EepromChip eeprom{384};

 private:
  using Crypto = order::Crypto<AsconAead128>;

  static constexpr uint8_t kNumber = 7;
  static constexpr uint16_t kChannel = 0x123;
  static constexpr int kMostPolls = 300;
  static constexpr size_t kShortest = 19, kLongest = 51;  // of an order

  struct Sealed {
    Command command;
    order::Header header;
    uint32_t epoch;
    std::string nodeKey;
  };

  void setNodeKey() {
    nodeKey_.set(reinterpret_cast<const uint8_t(&)[16]>(eeprom.cells[StoreImage::kNodeKey]));
  }

  bool isValidNow(const Sealed& sealed) const {
    return (sealed.command.step == 0 || sealed.epoch == epoch_) &&
           sealed.nodeKey == image().bytesAt(StoreImage::kNodeKey, 16);
  }

  // True if `collected_` is now complete, and long enough for an order.
  bool collect(const uint8_t* piece) {
    const size_t index = piece[0] % 16;
    const size_t used = 7 - piece[0] / 16 % 8;
    if ((index != 0 && index != pieces_) || 7 * index + used > kLongest) {
      return false;
    }
    buffer_.replace(7 * index, used, reinterpret_cast<const char*>(piece) + 1, used);
    collected_ = buffer_.substr(0, 7 * index + used);
    pieces_ = piece[0] >= 0x80 ? 0 : index + 1;
    if (piece[0] < 0x80 || collected_.size() < kShortest) {
      return false;
    }
    buffer_.assign(kLongest, 0);
    return true;
  }

  std::optional<Frame> exchange(const Frame& frame, int polls) {
    can_.sent.clear();
    can_.arrived.push_back(frame);
    for (; polls != 0; --polls) {
      INVARIANT(node_->poll() == Status::Ok);
      for (const Frame& sent : can_.sent) {
        if (isControlId(sent.id) && (sent.id.value >> 8 & 3) == 3) {
          INVARIANT(sent.id.value == (frame.id.value ^ kMaxChannel << 10) && sent.dlc == 8);
          return sent;
        }
      }
    }
    return std::nullopt;
  }

  void checkProgress(const Frame& frame, Code code) {
    const std::optional<Frame> reply = exchange(frame, kMostPolls);
    const Epoch epoch = Epoch::of(epoch_);
    const uint8_t expected[8] = {static_cast<uint8_t>(code), static_cast<uint8_t>(pieces_),
                                 epoch.bigEndian[0], epoch.bigEndian[1], epoch.bigEndian[2]};
    INVARIANT(reply && std::memcmp(reply->data, expected, sizeof expected) == 0);
  }

  void checkObeys(const Frame& frame, const Sealed& sealed, FuzzedDataProvider& input) {
    const Command& command = sealed.command;
    const Bytes before = eeprom.cells;
    const uint64_t writes = eeprom.writes;
    std::optional<Frame> reply;
    const bool cut = !withCut(input, [&] {
      reply = exchange(frame, kMostPolls);
      return Status::Ok;
    });
    checkLeftAlone(before, command.id);
    order::Receipt receipt = {};
    if (!cut) {
      INVARIANT(reply.has_value());
      std::memcpy(&receipt, reply.value_or(Frame()).data, sizeof receipt);
      order::Receipt genuine = receipt;
      setNodeKey();
      Crypto::sign(nodeKey_, Epoch::of(epoch_).bigEndian, sealed.header, genuine);
      INVARIANT(bytesOf(receipt) == bytesOf(genuine));
    }

    const std::optional<Holdings> held = holdingsOf(StoreImage(before));
    if (!held) {
      return;
    }
    Holdings wanted = *held;
    const Code code = carryOut(command, wanted, image().width());
    INVARIANT(wanted != held || eeprom.writes == writes);
    if (cut) {
      // A key that was only loaded goes before the one that replaces it comes.
      Holdings between = *held;
      if (command.step == 1) {
        between[command.id] = {{*between[command.id].keys.begin()}, Code::Settled};
      }
      const std::optional<Holdings> left = holdingsOf(image());
      INVARIANT(left == held || left == wanted || left == between);
      return;
    }
    INVARIANT(holdingsOf(image()) == wanted && receipt.code == code);
    INVARIANT(wanted.count(command.id) == 0 ||
              receipt.generation.value() == wanted[command.id].newest());
    checkSparesErased();
    checkKeyInUse(wanted);
  }

  // An order writes only its group's slots, and free ones.
  void checkLeftAlone(const Bytes& before, int id) const {
    const StoreImage old(before);
    Bytes expected = eeprom.cells;
    for (int slot = 0; slot <= old.groups(); ++slot) {
      const int at = old.slotAddress(slot);
      if (old.wordAt(at) == id || !old.isInUse(at)) {
        std::copy_n(&before[at], old.slotBytes(), &expected[at]);
      }
    }
    INVARIANT(expected == before);
  }

  FakeCan can_;
  std::optional<BasicNode<Fleet<AsconAead128>, FakeCan, FakeEeprom, RunningClock>> node_;
  std::optional<Outbox<AsconAead128>> outbox_;
  uint32_t epoch_ = 0;
  Key<AsconAead128> nodeKey_;
  std::map<std::string, Sealed> sealed_;  // by the order's bytes
  std::string buffer_;
  std::string collected_;
  size_t pieces_ = 0;
};

}  // namespace fuzz
