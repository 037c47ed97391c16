// What a node does with each order, also with a wrong one, and when power fails.
#include <numeric>

#include "members.h"

struct canseal::NodeProbe {
  // As if the stream had sent that much.
  template <class Cipher>
  static void jump(Outbox<Cipher>& outbox, uint64_t counter) {
    outbox.end_.next = counter;
    outbox.end_.phase = detail::Link::Phase::Running;
  }
};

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

TEST_CASE("the manual's example of an order and its receipt") {
  uint8_t keys[2][16];
  std::iota(&keys[0][0], std::end(keys[0]), 0);
  std::iota(&keys[1][0], std::end(keys[1]), 0x10);
  Key<AsconAead128> key;
  key.set(keys[0]);
  const uint8_t epoch[3] = {0, 0, 7};
  const order::Header header = {Step::Load,
                                order::Word::of(groupId<AsconAead128>(groupName("bus.key"))),
                                order::Word::of(1),
                                {0xA0, 0xA1, 0xA2, 0xA3, 0xA4, 0xA5}};
  order::Order load;
  order::Crypto<AsconAead128>::seal(key, epoch, header, keys[1], 16, load);
  order::Receipt receipt = {Code::Loaded, order::Word::of(1), {}};
  order::Crypto<AsconAead128>::sign(key, epoch, header, receipt);

  const auto numberOf = [](const void* data) {
    const auto* const bytes = static_cast<const uint8_t*>(data);
    return std::accumulate(bytes, bytes + 8, uint64_t{0},
                           [](uint64_t sum, uint8_t byte) { return sum << 8 | byte; });
  };
  std::vector<uint64_t> pieces;
  for (uint8_t data[8]; pieces.size() != order::piecesOf(load); pieces.push_back(numberOf(data))) {
    order::writePiece(load, pieces.size(), data);
  }
  CHECK(pieces == std::vector<uint64_t>{0x000115B10001A0A1, 0x01A2A3A4A5B0530A, 0x029C680EE5A4D901,
                                        0x03C11593227D1D91, 0x84220FD57DAF4BDC});
  CHECK(numberOf(&receipt) == 0x010001911F6C288E);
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

TEST_CASE("the next epoch is stored while a key is being written") {
  OneMember bus;
  const uint64_t epoch = epochOf(bus.board);
  const uint64_t writes = bus.board.eeprom.writes;
  bool jumped = false;
  bus.everyMilli = [&] {
    if (bus.board.eeprom.writes > writes + 5 && !std::exchange(jumped, true)) {
      NodeProbe::jump(bus.board->brake, epoch << 24 | 0x800000);
      CHECK(bus.board->node.send(bus.board->brake, "Half", 4) == Status::Ok);
    }
  };
  bus.rotate();
  CHECK(bus.board->node.poll() == Status::Ok);
  REQUIRE(bus.board.boot() == Status::Ok);
  CHECK(epochOf(bus.board) == epoch + 2);
  CHECK(bus.board->node.generation() == 1);
}

TEST_CASE("a worn slot is reported to the manager, and the node runs on") {
  OneMember bus;
  bus.board.eeprom.wornOutAddress = 10;
  CHECK(bus.tell(bus.board, Step::Load) == Code::WriteFailed);
  CHECK(bus.tell(bus.board, Step::Query) == Code::Settled);
  CHECK(bus.board->node.send(bus.board->brake, "Stop", 4) == Status::Ok);
}

TEST_CASE("two boards with one number do not answer each other's replies for ever") {
  OneMember bus;
  Member<BrakeSender<FleetNode>> twin(1);
  SUBCASE("with a node key") {
    REQUIRE(twin.provision({kCommands}) == Status::Ok);
  }
  SUBCASE("without") {
    REQUIRE(twin.provisionFormat1() == Status::Ok);
  }
  REQUIRE(twin.boot() == Status::Ok);
  bus.boards.push_back(&twin);
  // As wide as those of a node with many streams, or of a controller that has none.
  for (Hardware* board : bus.boards) {
    board->can.filters.push_back({extendedId(0), 0x1FFFFFFF});
  }
  bus.put(
      Exchange<Commands>(twin.nodeKey.bytes, 1, 0x123, {Step::Query, kCommands}, {}, 1).piece());
  bus.run(100);
  const auto isOrder = [](const Frame& frame) {
    return control::Address::of(frame.id).type == control::Type::Order;
  };
  CHECK(std::count_if(bus.log.begin(), bus.log.end(), isOrder) == 3);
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
