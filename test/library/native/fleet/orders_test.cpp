// What a node does with each order, also with a wrong one, and when power fails.
#include "members.h"

namespace canseal::test {
namespace {

struct OneMember : FleetBus {
  OneMember() {
    boards = {&board};
    REQUIRE(board.provision({kCommands, kTelemetry}) == Status::Ok);
    REQUIRE(board.boot() == Status::Ok);
  }

  Member<Sending> board{1};
};

TEST_CASE("orders only move forward") {
  OneMember bus;
  CHECK(bus.tell(bus.board, Step::Use) == Code::Settled);
  CHECK(bus.tell(bus.board, Step::Load, 5) == Code::Loaded);
  const uint64_t writes = bus.board.eeprom.writes;
  CHECK(bus.tell(bus.board, Step::Load, 5) == Code::Loaded);
  CHECK(bus.tell(bus.board, Step::Load, 4) == Code::Loaded);
  CHECK(bus.tell(bus.board, Step::Use, 4) == Code::Loaded);
  CHECK(bus.tell(bus.board, Step::Retire, 5) == Code::Loaded);
  CHECK(bus.tell(bus.board, {Step::Load, kCommands, 5, Secret(1).vector()}) == Code::Conflict);
  CHECK(bus.tell(bus.board, Step::Load, 1, kTelemetry) == Code::Full);
  CHECK(bus.tell(bus.board, Step::Load, 1, 0x1234) == Code::UnknownGroup);
  CHECK(bus.tell(bus.board, {Step::Load, kCommands, 6, Bytes(32)}) == Code::UnknownGroup);
  CHECK(bus.board.eeprom.writes == writes);
  CHECK(bus.board->node.generation() == 0);

  CHECK(bus.tell(bus.board, Step::Load, 6) == Code::Loaded);
  CHECK(bus.tell(bus.board, Step::Use, 6) == Code::InUse);
  CHECK(bus.tell(bus.board, Step::Load, 7) == Code::InUse);
  CHECK(bus.tell(bus.board, Step::Retire, 6) == Code::Settled);
  CHECK(bus.board->node.generation() == 6);
}

TEST_CASE("a key that an inbox has moved to is not replaced") {
  Traffic bus;
  bus.tellAll(Step::Load);
  bus.tell(bus.sender, Step::Use);
  bus.run(20);
  CHECK(bus.tell(bus.receiver, Step::Load, 2) == Code::Conflict);
  CHECK(bus.delivers());
}

TEST_CASE("a replay of all orders wears nothing, before and after a reset") {
  OneMember bus;
  bus.rotate(1);
  bus.rotate(2);
  const Frames recording = bus.log;
  for (int start = 0; start < 2; ++start) {
    const uint64_t writes = bus.board.eeprom.writes;
    for (const Frame& frame : recording) {
      bus.put(frame);
      bus.run(3);
    }
    CHECK(bus.board.eeprom.writes == writes);
    CHECK(bus.board->node.generation() == 2);
    REQUIRE(bus.board.boot() == Status::Ok);
  }
}

TEST_CASE("an order for another start, or under another key, is unverified") {
  OneMember bus;
  Exchange<Commands> query(bus.board.nodeKey.bytes, 1, 0x123, {Step::Query, kCommands}, {}, 1);
  bus.converse(query);
  REQUIRE(query.receipt.has_value());
  Secret key = bus.board.nodeKey;
  SUBCASE("start") {
    REQUIRE(bus.board.boot() == Status::Ok);
  }
  SUBCASE("key") {
    key = keyOfGroup(kCommands, 0);
  }
  const uint64_t writes = bus.board.eeprom.writes;
  Exchange<Commands> load(key.bytes, 1, 0x123, {Step::Load, kCommands, 1, Secret(1).vector()},
                          query.epoch, 2);
  bus.converse(load);
  CHECK(load.last == Code::Unverified);
  CHECK(bus.board.eeprom.writes == writes);
}

TEST_CASE("every byte of an order is covered by its tag") {
  Key<Commands> key;
  key.set(Secret(1).bytes);
  const uint8_t epoch[3] = {1, 2, 3};
  order::Order sealed;
  order::Crypto<Commands>::seal(key, epoch, {Step::Load, {}, {}, {}}, Secret(2).bytes, 16, sealed);
  CHECK(order::Crypto<Commands>::verify(key, epoch, sealed));
  for (uint8_t index = 0; index != sealed.length; ++index) {
    order::Order changed = sealed;
    changed.bytes()[index] ^= 1;
    CHECK_FALSE(order::Crypto<Commands>::verify(key, epoch, changed));
  }
}

TEST_CASE("after a power cut in any write of a rotation, the same orders finish it") {
  int cuts = 0;
  for (const uint8_t torn : {0xFF, 0x00, int{store::kWaiting}}) {
    for (unsigned write = 1;; ++write, ++cuts) {
      OneMember bus;
      bus.board.eeprom.cutInWrite = write;
      try {
        bus.rotate();
        break;
      } catch (const PowerCut&) {
        REQUIRE(bus.board.boot(torn) == Status::Ok);
      }
      bus.rotate();
      CHECK(bus.board->node.generation() == 1);
      CHECK(contains(bus.board.eeprom.cells, keyOfGroup(kCommands, 1), 16));
      CHECK_FALSE(contains(bus.board.eeprom.cells, keyOfGroup(kCommands, 0)));
    }
  }
  CHECK(cuts > 3 * 40);
}

TEST_CASE("a worn slot is reported to the manager, and the node runs on") {
  OneMember bus;
  bus.board.eeprom.wornOutAddress = 10;
  CHECK(bus.tell(bus.board, Step::Load) == Code::WriteFailed);
  CHECK(bus.tell(bus.board, Step::Query) == Code::Settled);
  CHECK(bus.board->node.send(bus.board->brake, "Stop", 4) == Status::Ok);
}

TEST_CASE("a store of format 1 runs, and tells the manager that it has no node key") {
  FleetBus bus;
  Member<BrakeSender<FleetNode>> board(1);
  bus.boards = {&board};
  REQUIRE(board.provisionFormat1() == Status::Ok);
  REQUIRE(board.boot() == Status::Ok);
  CHECK(bus.tell(board, Step::Load) == Code::NoNodeKey);
  CHECK(board.eeprom.cells[0] == 1);
}

}  // namespace
}  // namespace canseal::test
