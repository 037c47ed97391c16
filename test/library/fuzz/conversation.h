// Altered, replayed and made-up requests, syncs and data into two nodes, between resets. The soak's
// oracle judges G1 to G3. Only a genuine frame may start a receiver or spend a sender's counter,
// and afterwards the stream must recover.
#pragma once

#include <utility>

#include "../soak/oracle.h"
#include "invariant.h"

namespace soak {

class Rig {
 public:
  explicit Rig(const Stream& stream, NodeRole role) : stream_(stream), oracle_(tally_) {
    static const EepromChip kStores[] = {provisioned(1), provisioned(2)};
    sender.eeprom = kStores[0];
    receiver.eeprom = kStores[1];
    sender.sends = receiver.receives = {stream};
    receiver.sends = {};
    receiver.role = role;
    sender.can.onTake = [this](const WireFrame& frame) {
      requests_ += isGenuine(frame, 0) ? 1 : 0;
    };
    receiver.can.onTake = [this](const WireFrame& frame) { taken_.push_back(frame); };
    reset(sender);
    reset(receiver);
    pass(64, false);  // so that there is a request to alter
  }

  void reset(Board& board) {
    if (&board == &sender) {
      oracle_.senderLostPower(stream_.spec.id);
      requests_ = 0;
    } else {
      everSynced_ = false;
      lastDelivered_ = board.role == NodeRole::ListenOnly ? Oracle::kNone : lastDelivered_;
    }
    oracle_.watch(board.can, board.receives);
    INVARIANT(board.boot() == Status::Ok);
    poll(board);  // or send() and receive() would, unwatched
    collect(board, false);
  }

  void send() {
    const std::string payload(stream_.spec.length, static_cast<char>(history_.size()));
    oracle_.watch(sender.can, sender.receives);
    if (sender.send(payload) == Status::Ok) {
      oracle_.sent(stream_, payload);
    }
  }

  void pass(uint32_t millis, bool connected) {
    for (Board* board : {&sender, &receiver}) {
      board->eeprom.micros += uint64_t{1000} * millis;
      for (int polls = 0; polls < 3 || !board->can.arrived.empty(); ++polls) {
        poll(*board);
      }
      collect(*board, connected);
    }
  }

  // It gets past the filters.
  void inject(FuzzedDataProvider& input) {
    const size_t back = input.ConsumeIntegral<uint8_t>() % history_.size();
    const WireFrame frame = fuzz::altered(history_[history_.size() - 1 - back], input);
    injected_ = true;
    sender.can.arrived.push_back(frame);
    receiver.can.arrived.push_back(frame);
    pass(5, false);
  }

  bool recovers() {
    const int64_t firstNew = oracle_.messagesSent(stream_.spec.id);
    for (int millis = 0; millis < 1100 && lastDelivered_ < firstNew; millis += kStepMillis) {
      send();
      pass(kStepMillis, true);
    }
    return lastDelivered_ >= firstNew;
  }

  Board sender;
  Board receiver;

 private:
  static constexpr int kStepMillis = 50;

  static EepromChip provisioned(uint8_t number) {
    Board board;
    INVARIANT(board.provision(Board::order(number, kBusKey, 0)) == Status::Ok);
    return board.eeprom;
  }

  bool isGenuine(const WireFrame& frame, uint32_t type) const {
    return isControlId(frame.id) && (frame.id.value >> 8 & 3) == type &&
           std::any_of(history_.begin(), history_.end(),
                       [&](const WireFrame& sent) { return fuzz::same(sent, frame); });
  }

  void poll(Board& board) {
    const uint64_t counter = sender.counter();
    oracle_.watch(board.can, board.receives);
    const Status status = board.node->poll();
    // A recording of an earlier start looks like a second sender's victim.
    INVARIANT(status == Status::Ok || (status == Status::SecondSender && injected_));

    const uint64_t spent = sender.counter() - counter;
    const uint64_t answers = spent / countersOf(stream_);
    INVARIANT(answers <= requests_ && spent == answers * countersOf(stream_));
    requests_ -= answers;
    if (&board == &receiver) {
      checkReceiver();
    }
  }

  void checkReceiver() {
    if (!everSynced_ && isSynced(receiver, 0)) {
      INVARIANT(std::any_of(taken_.begin(), taken_.end(),
                            [&](const WireFrame& frame) { return isGenuine(frame, 2); }));
      everSynced_ = true;
    }
    const std::string payload = receive(receiver, 0);
    if (!payload.empty()) {
      lastDelivered_ = oracle_.delivered(stream_, payload, lastDelivered_, taken_);
    }
    taken_ = {receiver.can.lastTaken};  // the node may have left it for its next poll()
  }

  void collect(Board& from, bool connected) {
    for (const WireFrame& frame : std::exchange(from.can.sent, {})) {
      INVARIANT(from.role == NodeRole::Full);
      history_.push_back(frame);
      if (!isControlId(frame.id)) {
        oracle_.onWire(frame);
      }
      if (connected) {
        (&from == &sender ? receiver : sender).hear(frame);
      }
    }
  }

  Stream stream_;
  Tally tally_;
  Oracle oracle_;
  std::vector<WireFrame> history_;
  int64_t lastDelivered_ = Oracle::kNone;
  std::vector<WireFrame> taken_;  // by the receiver
  uint64_t requests_ = 0;         // genuine ones that the sender has taken and not answered
  bool everSynced_ = false;       // since the receiver's reset
  bool injected_ = false;
};

inline void converse(const Stream& stream, FuzzedDataProvider& input) {
  try {
    Rig rig(stream, input.ConsumeBool() ? NodeRole::ListenOnly : NodeRole::Full);
    while (input.remaining_bytes() != 0) {
      const auto step = input.ConsumeIntegral<uint8_t>();
      if (step % 8 == 0) {
        rig.reset(step < 128 ? rig.sender : rig.receiver);
      } else if (step % 8 == 1) {
        rig.send();
        rig.pass(0, step < 128);
      } else if (step % 8 <= 3) {
        rig.pass(step / 8U * (step / 8U), step % 8 == 2);
      } else {
        rig.inject(input);
      }
    }
    INVARIANT(rig.recovers());
  } catch (const LuckyGuess&) {
    return;
  }
}

}  // namespace soak
