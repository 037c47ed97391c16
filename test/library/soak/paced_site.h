// A board on the timed bus, whose sketch has a pace of its own and constructs some streams late.
#pragma once

#include "dice.h"
#include "node/timed/timed_board.h"
#include "oracle.h"

namespace soak {

enum class Loop : uint8_t { Tight, Slow, Uneven, Sleeping };

class PacedSite {
 public:
  static constexpr uint32_t kSendMillis = 25;
  static constexpr uint32_t kLatestJoinMillis = 200;

  PacedSite(Wire& wire, uint8_t number, Dice& dice, Tally& tally, Oracle& oracle)
      : board(wire, kDriverKinds[dice.below(std::size(kDriverKinds))], number),
        loop(static_cast<Loop>(dice.below(4))),
        pauseMillis(loop == Loop::Tight ? 0 : dice.among({5, 20, 50, 200})),
        dice_(dice),
        tally_(tally),
        oracle_(oracle) {
    board.cpu.onTakeOver = [this] { oracle_.watch(board.can, receives); };
    board.can.onTake = [this](const Frame& frame) { taken_.push_back(frame); };
    board.can.givesUp = false;  // the oracle follows every frame onto the bus
    board.cpu.clockOffset = dice.oneIn(2) ? 0 : (uint64_t{1000} << 32) - dice.below(10'000'000);
  }
  PacedSite(const PacedSite&) = delete;
  PacedSite& operator=(const PacedSite&) = delete;
  ~PacedSite() { board.powerOff(); }

  bool running() const { return running_; }

  void start() {
    running_ = true;
    lastDelivered.resize(receives.size(), Oracle::kNone);
    board.run([this](AnyNode& node) { sketch(node); });
  }

  void cutPower() {
    ++tally_.powerCuts;
    tally_.cutsInStart += board.eeprom.underWay ? 1 : 0;
    board.powerOff(dice_.byte());
    running_ = false;
    for (const Stream& stream : sends) {
      oracle_.senderLostPower(stream.spec.id);
    }
  }

  std::string describe() const {
    const char* const drivers[] = {"one mailbox", "three mailboxes", "interrupts"};
    const char* const loops[] = {"tight", "slow", "uneven", "sleeping"};
    return "node " + std::to_string(board.number) + " (" + drivers[static_cast<int>(board.kind)] +
           ", " + loops[static_cast<int>(loop)] + ", " + std::to_string(pauseMillis) + " ms)";
  }

  TimedBoard board;
  const Loop loop;
  const uint32_t pauseMillis;  // the longest between two passes
  Streams sends;
  Streams receives;
  std::vector<int64_t> lastDelivered;  // by inbox, across resets
  // Called before lastDelivered moves.
  std::function<void(size_t inbox, int64_t message)> onDelivery;
  bool attacked = false;

 private:
  template <class Box>
  struct Slot {
    uint64_t joinsAtMillis;
    std::unique_ptr<Box> box;
  };

  struct Boxes {
    std::vector<Slot<TimedOutbox>> out;
    std::vector<Slot<DeepInbox>> in;
  };

  void sketch(AnyNode& node) {
    Boxes boxes;
    const auto joinTime = [&] {
      return board.trueMillis() + (dice_.oneIn(3) ? 1 + dice_.below(kLatestJoinMillis) : 0);
    };
    std::generate_n(std::back_inserter(boxes.out), sends.size(), [&] {
      return Slot<TimedOutbox>{joinTime(), nullptr};
    });
    std::generate_n(std::back_inserter(boxes.in), receives.size(), [&] {
      return Slot<DeepInbox>{joinTime(), nullptr};
    });
    join(node, boxes);
    expect(node.begin(), Status::Ok, "begin()");
    for (uint64_t sendsAt = 0;; pause(node)) {
      tally_.lateStreams += join(node, boxes);
      poll(node);
      receive(node, boxes);
      if (board.trueMillis() >= sendsAt) {
        sendsAt = board.trueMillis() + kSendMillis - 2 + dice_.below(5);
        send(node, boxes);
        if (attacked && dice_.oneIn(50)) {
          loseAnOutbox(node, boxes);
        }
      }
    }
  }

  int join(AnyNode& node, Boxes& boxes) {
    int joined = 0;
    for (size_t index = 0; index < sends.size(); ++index) {
      if (!boxes.out[index].box && boxes.out[index].joinsAtMillis <= board.trueMillis()) {
        boxes.out[index].box = node.outbox(sends[index]);
        ++joined;
      }
    }
    for (size_t index = 0; index < receives.size(); ++index) {
      if (!boxes.in[index].box && boxes.in[index].joinsAtMillis <= board.trueMillis()) {
        boxes.in[index].box = node.deepInbox(receives[index]);
        ++joined;
      }
    }
    return joined;
  }

  // It joins again on the next pass.
  void loseAnOutbox(AnyNode& node, Boxes& boxes) {
    if (boxes.out.empty()) {
      return;
    }
    if (auto& box = boxes.out[dice_.below(boxes.out.size())].box) {
      ++tally_.goneStreams;
      box = nullptr;
      expect(node.poll(), Status::StreamGone, "poll() without a stream");
      expect(node.begin(), Status::Ok, "begin() after StreamGone");
    }
  }

  void poll(AnyNode& node) {
    replaysWait_ = replaysWait_ || attacked;
    const Status status = node.poll();
    // A recording of an earlier start looks like a second sender's victim.
    if (status != Status::SecondSender || !(replaysWait_ || attacked)) {
      expect(status, Status::Ok, "poll()");
    }
    replaysWait_ = attacked || (replaysWait_ && !board.can.arrived.empty());
  }

  void receive(AnyNode& node, Boxes& boxes) {
    for (size_t index = 0; index < receives.size(); ++index) {
      Message message;
      while (boxes.in[index].box && node.receive(*boxes.in[index].box, message)) {
        const int64_t which =
            oracle_.delivered(receives[index], payloadOf(message), lastDelivered[index], taken_);
        if (onDelivery) {
          onDelivery(index, which);
        }
        lastDelivered[index] = which;
      }
    }
    taken_ = {board.can.lastTaken};  // the node may have left it for its next poll()
  }

  void send(AnyNode& node, Boxes& boxes) {
    for (size_t index = 0; index < sends.size(); ++index) {
      if (!boxes.out[index].box) {
        continue;
      }
      const StreamSpec& spec = sends[index].spec;
      const std::string payload = oracle_.nextPayload(spec, dice_);
      oracle_.sent(sends[index], payload);
      expect(node.send(*boxes.out[index].box, payload), Status::Ok, "send()");
    }
  }

  void pause(AnyNode& node) {
    if (loop == Loop::Tight) {
      board.cpu.delayMicros(500);
    } else if (loop == Loop::Slow) {
      ++tally_.slowPasses;
      board.delay(pauseMillis);
    } else if (loop == Loop::Uneven) {
      ++tally_.unevenPasses;
      board.cpu.delayMicros(dice_.below(dice_.among({500, 3000, 1000 * pauseMillis})));
    } else {
      ++tally_.sleeps;
      expect(node.flush(), Status::Ok, "flush()");
      board.sleep(pauseMillis);
    }
  }

  void expect(Status status, Status wanted, const std::string_view call) const {
    if (status != wanted) {
      throw Breach("G4", std::string(call) + " gave status " +
                             std::to_string(static_cast<int>(status)) + " on " + describe());
    }
  }

  Dice& dice_;
  Tally& tally_;
  Oracle& oracle_;
  std::vector<Frame> taken_;
  bool running_ = false;
  bool replaysWait_ = false;
};

}  // namespace soak
