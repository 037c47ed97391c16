// One board's life: its power, its EEPROM's mishaps, its keys, and the sketch that it runs.
#pragma once

#include "dice.h"
#include "oracle.h"
#include "torn_write.h"

namespace soak {

class Site {
 public:
  Site(uint8_t itsNumber, Dice& dice, Tally& tally, Oracle& oracle)
      : number(itsNumber),
        dice_(dice),
        tally_(tally),
        oracle_(oracle),
        // Just below each carry, and the end.
        firstEpoch_(dice.among({0, 0, 0xF8, 0xF8, 0xFFF8, 0xFFF8, 0x7FFFF8, kLastEpoch - 40})) {
    board.sends.clear();
    board.can.onTake = [this](const WireFrame& frame) { taken_.push_back(frame); };
  }

  bool running() const { return board.node.has_value(); }
  bool exhausted() const { return exhausted_; }
  bool holds(const Block& key) const { return key_ == key; }

  void cutPower() { cutPower(tally_.cutsInRollOver); }

  // A cut may come in any of the first `writes` writes, or never if that is 0.
  void provision(const Block& key, uint32_t writes) {
    switchOff(dice_.byte());
    key_.reset();
    const uint32_t leastEpoch = dice_.oneIn(2) || !everStarted_ ? firstEpoch_ : firstEpoch_ + 30;
    const auto order = Board::order(number, key, leastEpoch);
    if (const auto status =
            withCut(writes, tally_.cutsInProvisioning, [&] { return board.provision(order); })) {
      if (expectOk(*status, "provisioning")) {
        key_ = key;
      }
    }
  }

  void start(uint32_t writes) {
    watch();
    lastDelivered.resize(board.receives.size(), Oracle::kNone);
    if (board.role == NodeRole::ListenOnly) {  // it waives G2 across its own resets
      std::fill(lastDelivered.begin(), lastDelivered.end(), Oracle::kNone);
    }
    const auto status = withCut(writes, tally_.cutsInStart, [&] { return board.boot(); });
    const bool awaitsKey = !key_ && (status == Status::StoreBlank || status == Status::KeyDamaged);
    if (!status || awaitsKey || !expectOk(*status, "begin()")) {
      return switchOff(0);
    }
    everStarted_ = mayCorrupt_ = true;
    if (!board.sends.empty()) {
      noteEpoch(board.epoch());
    }
  }

  // One record between two starts, most often of the newest epoch.
  void corruptRecord() {
    if (!mayCorrupt_ || running()) {
      return;
    }
    mayCorrupt_ = false;
    ++tally_.corruptRecords;
    const uint64_t pair = (dice_.oneIn(4) ? dice_.byte() : newestEpoch_) % store::kPairs;
    const uint64_t index = 2 * pair + dice_.below(2);
    uint8_t* const record = &board.eeprom.cells[store::kRingAddress + index * store::kRecordBytes];
    if (dice_.oneIn(2)) {
      const uint32_t bit = dice_.below(uint64_t{store::kRecordBytes} * 8);
      record[bit / 8] ^= 1 << bit % 8;
    } else {
      std::fill_n(record, store::kRecordBytes, dice_.among({0, 0xFF, dice_.byte()}));
    }
  }

  // False if the node has not taken the message.
  bool send(size_t outbox) {
    const StreamSpec& spec = board.sends[outbox].spec;
    const std::string payload = oracle_.nextPayload(spec, dice_);
    watch();
    const uint64_t counter = board.counter(outbox);
    const Status status = board.send(payload, outbox);
    if (status == Status::Busy || !expectOk(status, "send()")) {
      return false;
    }
    oracle_.sent(board.sends[outbox], payload);
    tally_.rollOvers += counter / kEpochFrames > newestEpoch_ ? 1 : 0;
    noteEpoch(counter / kEpochFrames);
    return true;
  }

  // Straight after a send: on to just before the middle or the end of that message's epoch.
  void skipAhead(size_t outbox) {
    const uint64_t now = board.counter(outbox);
    const uint64_t span = dice_.oneIn(4) ? kEpochFrames / 2 : kEpochFrames;
    const uint64_t target = ((now - 1) / span + 1) * span - 2 * uint64_t{1 + dice_.below(40)};
    if (target > now) {
      jump(board, outbox, target);
      board.eeprom.cutInWrite = dice_.oneIn(2) ? 0 : 1 + dice_.below(dice_.among({4, 12}));
    }
  }

  // Calls `onDelivery(inbox, message number)` before lastDelivered moves.
  template <class OnDelivery>
  void poll(OnDelivery onDelivery) {
    watch();
    const bool backlog = !board.can.arrived.empty() && replaysWait_;
    replaysWait_ = attacked || backlog;
    try {
      const Status status = board.node->poll();
      // A recording of an earlier start looks like a second sender's victim.
      const bool misled = status == Status::SecondSender && (attacked || backlog);
      if (!misled && !expectOk(status, "poll()")) {
        return;
      }
    } catch (const PowerCut&) {
      return cutPower();
    }
    for (size_t inbox = 0; inbox < board.inboxes.size(); ++inbox) {
      const std::string payload = receive(board, inbox);
      if (!payload.empty()) {
        const int64_t which =
            oracle_.delivered(board.receives[inbox], payload, lastDelivered[inbox], taken_);
        onDelivery(inbox, which);
        lastDelivered[inbox] = which;
      }
    }
    taken_ = {board.can.lastTaken};  // the node may have left it for its next poll()
  }

  const uint8_t number;
  Board board;
  std::vector<int64_t> lastDelivered;  // by inbox, across resets
  bool attacked = false;

 private:
  void watch() { oracle_.watch(board.can, board.receives); }

  void cutPower(uint64_t& cutsInWrites) {
    ++tally_.powerCuts;
    cutsInWrites += board.eeprom.underWay ? 1 : 0;
    switchOff(tornValue(board.eeprom, dice_));
  }

  void switchOff(uint8_t torn) {
    board.powerOff(torn);
    board.can.sent.clear();
    board.eeprom.cutInWrite = 0;
    for (const Stream& stream : board.sends) {
      oracle_.senderLostPower(stream.spec.id);
    }
  }

  // Nothing if the power was cut.
  template <class Action>
  std::optional<Status> withCut(uint32_t writes, uint64_t& cuts, Action action) {
    board.eeprom.cutInWrite = writes == 0 ? 0 : 1 + dice_.below(writes);
    try {
      const Status status = action();
      board.eeprom.cutInWrite = 0;
      return status;
    } catch (const PowerCut&) {
      cutPower(cuts);
      return std::nullopt;
    }
  }

  // The one good reason to stop is the end of the epochs, on a board that began near it.
  bool expectOk(Status status, const std::string_view call) {
    if (status == Status::EpochsExhausted && firstEpoch_ > kLastEpoch - 100) {
      tally_.exhaustions += exhausted_ ? 0 : 1;
      exhausted_ = true;
      switchOff(dice_.byte());
    } else if (status != Status::Ok) {
      throw Breach("G4", std::string(call) + " failed on node " + std::to_string(number) +
                             " with status " + std::to_string(static_cast<int>(status)));
    }
    return status == Status::Ok;
  }

  void noteEpoch(uint64_t epoch) {
    tally_.epochCarries += newestEpoch_ != 0 && epoch >> 16 > newestEpoch_ >> 16 ? 1 : 0;
    newestEpoch_ = std::max(newestEpoch_, epoch);
  }

  Dice& dice_;
  Tally& tally_;
  Oracle& oracle_;
  const uint32_t firstEpoch_;
  std::optional<Block> key_;  // unless its provisioning was cut short
  std::vector<WireFrame> taken_;
  bool replaysWait_ = false;
  uint64_t newestEpoch_ = 0;
  bool everStarted_ = false;
  bool mayCorrupt_ = false;
  bool exhausted_ = false;
};

}  // namespace soak
