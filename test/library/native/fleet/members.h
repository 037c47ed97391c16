// Boards of a fleet with two groups, on an honest bus with a manager.
#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "CanSeal.h"
#include "manager.h"
#include "node/fake_ports.h"
#include "printers.h"

namespace canseal::test {

using Bytes = std::vector<uint8_t>;
using Frames = std::vector<Frame>;
using order::Code;
using order::Step;

using Commands = AsconAead128;
using Telemetry = Chaskey12;
using FleetNode = BasicNode<Fleet<Commands>, FakeCan, FakeEeprom, FakeClock>;
using OneKeyNode = BasicNode<Commands, FakeCan, FakeEeprom, FakeClock>;
using Wide = store::WideMemory<FakeEeprom, FakeClock>;

constexpr GroupName kCommandsName = groupName("commands.key");
constexpr GroupName kTelemetryName = groupName("telemetry.key");
constexpr uint16_t kCommands = groupId<Commands>(kCommandsName);
constexpr uint16_t kTelemetry = groupId<Telemetry>(kTelemetryName);

constexpr StreamSpec kBrake(standardId(0x123), 4);
constexpr StreamSpec kSteer(standardId(0x124), 8);
constexpr DetachedSpec kTorque(standardId(0x130), standardId(0x131), 8);
constexpr StreamSpec kSpeed(standardId(0x200), 4, Mode::Auth);

struct Secret {
  explicit Secret(unsigned seed) {
    for (uint8_t& byte : bytes) {
      seed = seed * 1103515245 + 12345;
      byte = static_cast<uint8_t>(seed >> 16);
    }
  }
  Bytes vector() const { return {bytes, bytes + sizeof bytes}; }

  uint8_t bytes[16];
};

inline Secret keyOfGroup(uint16_t group, uint16_t generation) {
  return Secret(group * 1000U + generation);
}

inline bool contains(const Bytes& bytes, const Secret& secret, int part = 4) {
  for (const uint8_t* start = secret.bytes; start != std::end(secret.bytes); start += part) {
    if (std::search(bytes.begin(), bytes.end(), start, start + part) != bytes.end()) {
      return true;
    }
  }
  return false;
}

struct Hardware {
  explicit Hardware(uint8_t nodeNumber) : number(nodeNumber), nodeKey(7777U + nodeNumber) {}
  virtual ~Hardware() = default;
  virtual void poll() {}

  Wide memory() { return {{&eeprom}, {&eeprom.micros}, 0}; }

  Status provision(const std::vector<uint16_t>& groups, uint16_t generation = 0,
                   uint32_t leastEpoch = 0) {
    std::deque<Secret> secrets;
    std::vector<store::GroupKey> keys;
    keys.reserve(groups.size());
    for (const uint16_t group : groups) {
      keys.push_back(
          {group, generation, secrets.emplace_back(keyOfGroup(group, generation)).bytes, 16});
    }
    Wide wide = memory();
    return store::provisionGroups(
        wide, {number, CipherId<Commands>::kValue, nodeKey.bytes, 16, keys.data(),
               static_cast<uint8_t>(keys.size()), leastEpoch, false});
  }

  Status provisionFormat1(uint32_t leastEpoch = 0) {
    Wide wide = memory();
    return store::provision(wide, {store::Origin::Provisioned, number, CipherId<Commands>::kValue,
                                   keyOfGroup(kCommands, 0).bytes, 16, leastEpoch, false});
  }

  uint8_t number;
  Secret nodeKey;
  EepromChip eeprom;
  FakeCan can;
};

template <class NodeType>
struct Sketch {
  explicit Sketch(Hardware& on) : node(on.can, {&on.eeprom}, {&on.eeprom.micros}, 0) {}

  NodeType node;
};

template <template <class> class Box>
struct AllStreams : Sketch<FleetNode> {
  explicit AllStreams(Hardware& on) : Sketch(on) { node.setGroup(kCommandsName); }

  Group<Telemetry, FleetNode> telemetry{node, kTelemetryName};
  Box<Commands> brake{node, kBrake};
  Box<Unprepared<Commands>> steer{node, kSteer};
  Box<Detached<Commands>> torque{node, kTorque};
  Box<Telemetry> speed{telemetry, kSpeed};
};

template <class Cipher>
using DeepInbox = Inbox<Cipher, 8>;
using Sending = AllStreams<Outbox>;
using Receiving = AllStreams<DeepInbox>;

template <class NodeType>
struct BrakeSender : Sketch<NodeType> {
  using Sketch<NodeType>::Sketch;

  Outbox<Commands> brake{this->node, kBrake};
};

template <class Program>
struct Member : Hardware {
  using Hardware::Hardware;

  Status boot(uint8_t torn = 0xFF) {
    eeprom.losePower(torn);
    can.arrived.clear();
    can.pollsLeft = 0;
    program.reset();
    program = std::make_unique<Program>(*this);
    return program->node.begin();
  }

  void poll() override {
    if (program) {
      program->node.poll();
    }
  }

  Program* operator->() { return program.get(); }

  std::unique_ptr<Program> program;
};

template <class Program>
uint64_t epochOf(Member<Program>& board) {
  return board->brake.nextCounter().value() >> 24;
}

struct FleetBus {
  static constexpr int kPollsPerMilli = 4;

  void run(int millis) {
    for (int poll = 0; poll < millis * kPollsPerMilli; ++poll) {
      if (poll % kPollsPerMilli == 0) {
        everyMilli();
      }
      for (Hardware* board : boards) {
        board->eeprom.micros += 1000 / kPollsPerMilli;
        board->poll();
        for (const Frame& frame : std::exchange(board->can.sent, {})) {
          put(frame, board);
        }
      }
    }
  }

  void put(const Frame& frame, const Hardware* from = nullptr) {
    log.push_back(frame);
    for (Hardware* board : boards) {
      if (board != from && !(loses && loses(frame))) {
        board->can.hear(frame);
      }
    }
  }

  // Until there is a receipt, or the node says why there will be none.
  void converse(Exchange<Commands>& exchange) {
    for (int tries = 0; tries < 400 && !exchange.receipt && exchange.last <= Code::Working;
         ++tries) {
      size_t heard = log.size();
      if (exchange.last != Code::Working) {
        put(exchange.piece());
      }
      run(3);
      for (; heard != log.size(); ++heard) {
        exchange.hear(log[heard]);
      }
    }
  }

  // The receipt's code, or else the last reply's.
  Code tell(const Hardware& board, const Command& command) {
    Exchange<Commands> query(board.nodeKey.bytes, board.number, 0x123, {Step::Query, command.group},
                             {}, ++serial);
    converse(query);
    Exchange<Commands> exchange(board.nodeKey.bytes, board.number, 0x123, command, query.epoch,
                                ++serial);
    converse(exchange);
    REQUIRE((exchange.receipt || exchange.last >= Code::More));
    return exchange.last;
  }

  Code tell(const Hardware& board, Step step, uint16_t generation = 1, uint16_t group = kCommands) {
    return tell(board, {step, group, generation,
                        step == Step::Load ? keyOfGroup(group, generation).vector() : Bytes()});
  }

  void tellAll(Step step, uint16_t generation = 1, uint16_t group = kCommands) {
    for (const Hardware* board : boards) {
      const Code reached = step == Step::Retire ? Code::Settled : static_cast<Code>(step);
      const Code code = tell(*board, step, generation, group);
      REQUIRE((code == reached || code == Code::Settled ||
               (code == Code::InUse && step == Step::Load)));
    }
  }

  void rotate(uint16_t generation = 1, uint16_t group = kCommands) {
    for (const Step step : {Step::Load, Step::Use, Step::Retire}) {
      tellAll(step, generation, group);
    }
  }

  std::vector<Hardware*> boards;
  Frames log;
  std::function<void()> everyMilli = [] {};
  std::function<bool(const Frame&)> loses;
  uint32_t serial = 0;
};

// Every stream carries a rising number, and the receiver checks that it never falls.
struct Traffic : FleetBus {
  static constexpr int kStreams = 4;

  Traffic() {
    boards = {&sender, &receiver};
    everyMilli = [this] { sendAndReceive(); };
    for (Hardware* board : boards) {
      REQUIRE(board->provision({kCommands, kTelemetry}) == Status::Ok);
    }
    REQUIRE(sender.boot() == Status::Ok);
    REQUIRE(receiver.boot() == Status::Ok);
    run(1000);
    sending = true;
  }

  void sendAndReceive() {
    take(receiver->brake, 0);
    take(receiver->steer, 1);
    take(receiver->torque, 2);
    take(receiver->speed, 3);
    if (sending && ++millis % 10 == 0) {
      const uint32_t number[2] = {++sent};
      CHECK(sender->node.send(sender->brake, number, 4) == Status::Ok);
      CHECK(sender->node.send(sender->steer, number, 8) == Status::Ok);
      CHECK(sender->node.send(sender->torque, number, 8) == Status::Ok);
      CHECK(sender->node.send(sender->speed, number, 4) == Status::Ok);
    }
  }

  template <class Box>
  void take(Box& inbox, int stream) {
    for (uint32_t number[2]; receiver->node.receive(inbox, number, sizeof number);
         ++received[stream]) {
      CHECK(number[0] > std::exchange(latest[stream], number[0]));
    }
  }

  // By the stream that has lost most, since the last call.
  uint32_t lost() {
    const bool wasSending = std::exchange(sending, false);
    run(5);
    sending = wasSending;
    const uint32_t most = sent - *std::min_element(received, received + kStreams);
    std::fill_n(received, kStreams, sent);
    return most;
  }

  bool delivers() {
    run(1500);
    lost();
    run(100);
    return lost() == 0;
  }

  Member<Sending> sender{1};
  Member<Receiving> receiver{2};
  bool sending = false;
  unsigned millis = 0;
  uint32_t sent = 0;
  uint32_t received[kStreams] = {};
  uint32_t latest[kStreams] = {};
};

}  // namespace canseal::test
