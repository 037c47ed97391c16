// Streams while their key is replaced, with resets, lost frames and a thief.
#include "members.h"

namespace canseal::test {
namespace {

// It has generation 0 of the commands' key.
struct Thief {
  Thief() { key.set(keyOfGroup(kCommands, 0).bytes); }

  static Frame controlFrame(control::Type type, uint8_t node, const uint8_t* data) {
    Frame frame = {};
    control::Address{kDefaultControlPrefix, 0x123, type, node}.writeTo(frame.id);
    frame.dlc = kMaxFrameBytes;
    memcpy(frame.data, data, kMaxFrameBytes);
    return frame;
  }

  void sync(FleetBus& bus, const Counter& counter) const {
    detail::ControlData data = {};
    memcpy(data.sync.counter, counter.bigEndian(), Counter::kBytes);
    control::writeTag(key, kBrake, {}, data.sync.counter, data.sync.tag);
    bus.put(controlFrame(control::Type::SyncHead, 0, data.frames[0]));
    bus.put(controlFrame(control::Type::SyncTail, 0, data.frames[1]));
  }

  Frame request(const control::Challenge& challenge) const {
    detail::ControlData data = {};
    memcpy(data.request.epoch, challenge.epoch, sizeof challenge.epoch);
    control::writeTag(key, kBrake, challenge, nullptr, data.request.tag);
    return controlFrame(control::Type::Request, challenge.node, data.frames[0]);
  }

  Frame forge(const Counter& counter) const {
    Sealer<Commands> sealer(key, kBrake);
    Frame frame;
    REQUIRE(sealer.begin(counter) == Status::Ok);
    REQUIRE(sealer.seal("\xFF\xFF\xFF\xFF", 4, frame) == Status::Ok);
    return frame;
  }

  Key<Commands> key;
};

bool isSync(const Frame& frame) {
  const control::Type type = control::Address::of(frame.id).type;
  return frame.id.extended && (type == control::Type::SyncHead || type == control::Type::SyncTail);
}

TEST_CASE("rotations of both groups lose no message and count no bad tag") {
  Traffic bus;
  SUBCASE("on an honest bus") {}
  SUBCASE("with every sync lost") {
    bus.loses = isSync;
  }
  bus.rotate(1);
  bus.rotate(1, kTelemetry);
  bus.rotate(2);
  bus.run(50);
  CHECK(bus.sent > 100);
  CHECK(bus.lost() == 0);
  CHECK(bus.receiver->node.drops(Drop::BadTag) == 0);
  CHECK(bus.sender->node.generation() == 2);
  CHECK(bus.receiver->telemetry.generation() == 1);
}

TEST_CASE("a stream that is idle during the rotation loses nothing either") {
  Traffic bus;
  bus.sending = false;
  bus.rotate();
  bus.sending = true;
  bus.run(50);
  CHECK(bus.lost() == 0);
}

TEST_CASE("the older key is gone from the store, and no key is ever on the bus") {
  Traffic bus;
  bus.rotate();
  Bytes wire;
  for (const Frame& frame : bus.log) {
    wire.insert(wire.end(), frame.data + 1, frame.data + frame.dlc);
  }
  for (const Hardware* board : bus.boards) {
    CHECK(contains(board->eeprom.cells, keyOfGroup(kCommands, 1), 16));
    CHECK_FALSE(contains(board->eeprom.cells, keyOfGroup(kCommands, 0)));
    CHECK_FALSE(contains(wire, board->nodeKey));
  }
  CHECK_FALSE(contains(wire, keyOfGroup(kCommands, 1)));
}

TEST_CASE(
    "a receiver that was reset after Load loses at most two messages, and none if Load is "
    "repeated") {
  Traffic bus;
  bus.tellAll(Step::Load);
  REQUIRE(bus.receiver.boot() == Status::Ok);
  REQUIRE(bus.delivers());
  uint32_t limit = 2;
  SUBCASE("not repeated") {}
  SUBCASE("repeated") {
    bus.tellAll(Step::Load);
    limit = 0;
  }
  bus.tellAll(Step::Use);
  bus.tellAll(Step::Retire);
  CHECK(bus.lost() <= limit);
}

TEST_CASE("streams recover from a reset of either end at every stage") {
  Traffic bus;
  for (const Step step : {Step::Load, Step::Use, Step::Retire}) {
    for (const Hardware* board : bus.boards) {
      bus.tell(*board, step);
      REQUIRE(bus.receiver.boot() == Status::Ok);
      CHECK(bus.delivers());
      REQUIRE(bus.sender.boot() == Status::Ok);
      CHECK(bus.delivers());
    }
  }
  CHECK(bus.sender->node.generation() == 1);
}

TEST_CASE("a recording under the newer key is refused by a receiver that has been reset") {
  Traffic bus;
  bus.tellAll(Step::Load);
  bus.log.clear();
  REQUIRE(bus.tell(bus.sender, Step::Use) == Code::InUse);
  bus.run(1000);
  const Frames recording = bus.log;
  bus.sending = false;
  bus.run(5);
  bus.boards = {&bus.receiver};
  REQUIRE(bus.receiver.boot() == Status::Ok);
  for (const Frame& frame : recording) {
    bus.put(frame);
    bus.run(1);
  }
  CHECK_FALSE(bus.receiver->brake.synced());
}

TEST_CASE("a thief's huge counter does not outlast the rotation") {
  Traffic bus;
  const Thief thief;
  thief.sync(bus, 0xFFFFFFFFFF00);
  REQUIRE_FALSE(bus.delivers());
  bus.tellAll(Step::Load);
  SUBCASE("trusting") {}
  SUBCASE("with the syncs lost until afterwards") {
    bus.loses = isSync;
  }
  bus.tellAll(Step::Use);
  bus.tellAll(Step::Retire);
  bus.loses = nullptr;
  CHECK(bus.delivers());
}

TEST_CASE("a thief forges before the rotation, and not after it") {
  Traffic bus;
  const Thief thief;
  const auto forges = [&] {
    const uint64_t counter = bus.sender->brake.nextCounter().value();
    thief.sync(bus, counter);
    bus.put(thief.forge(counter));
    for (int poll = 0; poll < 8; ++poll) {
      bus.receiver.poll();
    }
    Message message;
    return bus.receiver->node.receive(bus.receiver->brake, message);
  };
  bus.sending = false;
  CHECK(forges());
  bus.rotate();
  bus.run(500);
  CHECK_FALSE(forges());
}

TEST_CASE("halves under two keys never make one message") {
  Traffic bus;
  bus.tellAll(Step::Load);
  bus.sending = false;
  bus.run(5);
  Frame halves[2][2];
  for (const uint16_t generation : {0, 1}) {
    Key<Commands> key;
    key.set(keyOfGroup(kCommands, generation).bytes);
    Sealer<Commands> sealer(key, kSteer);
    REQUIRE(sealer.begin(bus.sender->steer.nextCounter()) == Status::Ok);
    REQUIRE(sealer.seal("8 bytes!", 8, halves[generation][0], halves[generation][1]) == Status::Ok);
  }
  bus.lost();
  bus.put(halves[0][0]);
  bus.put(halves[1][1]);
  bus.run(5);
  CHECK(bus.received[1] == bus.sent);
}

TEST_CASE("a request under the older key is never answered under the newer one") {
  const Thief thief;
  const control::Challenge future = {9, {1, 2, 3}};
  for (int delay = 0; delay < 4; ++delay) {
    Traffic bus;
    bus.tellAll(Step::Load);
    bus.run(delay);
    bus.loses = [&](const Frame& frame) {
      if (control::Address::of(frame.id).type == control::Type::Order || isSync(frame)) {
        bus.sender.can.hear(thief.request(future));
      }
      return false;
    };
    bus.log.clear();
    bus.tell(bus.sender, Step::Use);
    bus.run(20);
    int answers = 0;
    for (size_t at = 0; at + 1 < bus.log.size(); ++at) {
      const control::Address address = control::Address::of(bus.log[at].id);
      if (isSync(bus.log[at]) && address.node == future.node &&
          address.type == control::Type::SyncHead) {
        uint8_t tag[control::kSyncTagBytes];
        control::writeTag(thief.key, kBrake, future, bus.log[at].data, tag);
        const Frame* const tail = std::find_if(&bus.log[at + 1], &bus.log.back(), isSync);
        CHECK(memcmp(tail->data + 1, tag, sizeof tag) == 0);
        ++answers;
      }
    }
    CHECK(answers > 0);
  }
}

TEST_CASE("an outbox that joins during a rotation seals with the key in use") {
  Traffic bus;
  bus.tellAll(Step::Load);
  bus.tellAll(Step::Use);
  constexpr StreamSpec kLate(standardId(0x300), 4);
  Outbox<Commands> late(bus.sender->node, kLate);
  bus.sending = false;
  bus.run(5);
  const Counter first = late.nextCounter();
  REQUIRE(bus.sender->node.send(late, "Late", 4) == Status::Ok);
  Key<Commands> key;
  key.set(keyOfGroup(kCommands, 1).bytes);
  Opener<Commands> opener(key, kLate);
  REQUIRE(opener.begin(first) == Status::Ok);
  Message message;
  CHECK(opener.open(bus.sender.can.sent.back(), message) == Status::Ok);
}

}  // namespace
}  // namespace canseal::test
