// Groups in a sketch, and the store that holds their keys.
#include "members.h"

namespace canseal::test {
namespace {

// The epoch that a start of this kind of node takes from the board's store, or 0 if it refuses.
template <class NodeType>
uint64_t start(Hardware& board) {
  BrakeSender<NodeType> sketch(board);
  if constexpr (std::is_same_v<NodeType, FleetNode>) {
    sketch.node.setGroup(kCommandsName);
  }
  return sketch.node.begin() == Status::Ok ? sketch.brake.nextCounter().value() >> 24 : 0;
}

// Runs `job` on copies of the board, with a power cut in each write in turn.
template <class Job, class Check>
void cutEverywhere(const Hardware& original, Job job, Check check) {
  unsigned write = 1;
  for (bool cut = true; cut; ++write) {
    for (const uint8_t torn : {0xFF, 0x00, 0x01, 0x02, 0x7B}) {
      Hardware board = original;
      board.eeprom.cutInWrite = write;
      try {
        job(board);
        cut = false;
      } catch (const PowerCut&) {
        board.eeprom.losePower(torn);
        CAPTURE(write);
        CAPTURE(int{torn});
        check(board);
      }
    }
  }
  CHECK(write > 20);
}

std::vector<uint16_t> someGroups(int count) {
  std::vector<uint16_t> groups = {kCommands};
  while (static_cast<int>(groups.size()) < count) {
    groups.push_back(groups.size());
  }
  return groups;
}

TEST_CASE("37 groups fit an Uno's store, 4 a Nano Every's, and 3 the bytes of format 1") {
  for (const auto& [bytes, most] : {std::pair{1024, 37}, {256, 4}, {int{kStoreBytes}, 3}}) {
    Hardware board(1);
    board.eeprom = EepromChip(bytes);
    CHECK(board.provision(someGroups(most + 1)) == Status::StoreOutOfRange);
    CHECK(board.eeprom.writes == 0);
    CHECK(board.provision(someGroups(most)) == Status::Ok);
    CHECK(start<FleetNode>(board) == 1);
  }
}

TEST_CASE("a node stops if its store lacks a group, or has it for another cipher") {
  Member<Sending> board(1);
  SUBCASE("format 1") {
    REQUIRE(board.provisionFormat1() == Status::Ok);
  }
  SUBCASE("one group") {
    REQUIRE(board.provision({kCommands}) == Status::Ok);
  }
  SUBCASE("another cipher") {
    REQUIRE(board.provision({kCommands, groupId<SipHash24>(kTelemetryName)}) == Status::Ok);
  }
  CHECK(board.boot() == Status::NoKey);
  CHECK(board->node.send(board->speed, "Fast", 4) == Status::NoKey);
  CHECK(board.can.sent.empty());
}

TEST_CASE("a stored key that is too short for its cipher is refused") {
  Member<BrakeSender<FleetNode>> board(1);
  Wide memory = board.memory();
  REQUIRE(store::provision(memory, {store::Origin::Provisioned, 1, CipherId<Commands>::kValue,
                                    Secret(1).bytes, 3, 0, false}) == Status::Ok);
  CHECK(board.boot() == Status::WrongCipher);
}

TEST_CASE("a record that claims a longer key than it has room for is refused") {
  Member<BrakeSender<FleetNode>> board(1);
  REQUIRE(board.provisionFormat1() == Status::Ok);
  store::KeyRecord record;
  memcpy(&record, board.eeprom.cells.data(), sizeof record);
  record.keyBytes = store::kMaxKeyBytes + 1;
  store::completeKeyRecord(record);
  memcpy(board.eeprom.cells.data(), &record, sizeof record);
  CHECK(board.boot() == Status::WrongCipher);
}

TEST_CASE("a sketch from before a group was split off does not run") {
  Hardware board(1);
  REQUIRE(board.provision({kCommands, kTelemetry}) == Status::Ok);
  BrakeSender<FleetNode> sketch(board);
  sketch.node.setGroup(kCommandsName, 1);
  CHECK(sketch.node.begin() == Status::WrongNode);
  sketch.node.setGroup(kCommandsName, 2);
  CHECK(sketch.node.begin() == Status::Ok);
}

TEST_CASE("a node needs its group's name only if the store has several") {
  Member<BrakeSender<FleetNode>> board(1);
  REQUIRE(board.provision({kCommands}) == Status::Ok);
  CHECK(board.boot() == Status::Ok);
  REQUIRE(board.provision({kCommands, kTelemetry}) == Status::Ok);
  CHECK(board.boot() == Status::NoKey);
}

TEST_CASE("a group that is declared in an odd place") {
  Member<BrakeSender<FleetNode>> board(1);
  REQUIRE(board.provision({kCommands, kTelemetry}) == Status::Ok);
  REQUIRE(board.boot() == Status::NoKey);
  FleetNode& node = board->node;
  node.setGroup(kCommandsName);
  REQUIRE(node.begin() == Status::Ok);
  auto group = std::make_unique<Group<Telemetry, FleetNode>>(node, kTelemetryName);
  Outbox<Telemetry> speed(*group, kSpeed);

  SUBCASE("after begin() gets its key before its first frame") {
    REQUIRE(node.send(speed, "Fast", 4) == Status::Ok);
    node.flush();
    Key<Telemetry> key;
    key.set(keyOfGroup(kTelemetry, 0).bytes);
    Opener<Telemetry> opener(key, kSpeed);
    REQUIRE(opener.begin(speed.nextCounter().value() - 1) == Status::Ok);
    Message message;
    CHECK(opener.open(board.can.sent.back(), message) == Status::Ok);
  }
  SUBCASE("and ends before its streams stops the node") {
    group.reset();
    CHECK(node.send(speed, "Fast", 4) == Status::StreamGone);
    REQUIRE(node.begin() == Status::Ok);
    CHECK(node.send(speed, "Fast", 4) == Status::NodeClash);
  }
  SUBCASE("twice is a clash") {
    Group<Telemetry, FleetNode> again(node, kTelemetryName);
    const Inbox<Telemetry> other(again, StreamSpec(standardId(0x201), 4, Mode::Auth));
    CHECK(node.poll() == Status::StreamClash);
  }
  SUBCASE("may outlive its node") {
    board.program.reset();
    CHECK(group->generation() == 0);
  }
}

// Globals of different files are constructed in any order. These are in the worst one.
namespace early {
EepromChip eeprom;
FakeCan can;
extern Group<Telemetry, FleetNode> telemetry;
FleetNode node(can, {&eeprom}, {&eeprom.micros}, 0);
Outbox<Telemetry> speed(telemetry, kSpeed);
Group<Telemetry, FleetNode> telemetry(node, kTelemetryName);
}  // namespace early

TEST_CASE("a global stream may be constructed before its group") {
  Hardware board(1);
  REQUIRE(board.provision({kCommands, kTelemetry}, 3, 44) == Status::Ok);
  early::eeprom = board.eeprom;
  early::node.setGroup(kCommandsName);
  REQUIRE(early::node.begin() == Status::Ok);
  CHECK(early::node.send(early::speed, "Fast", 4) == Status::Ok);
  CHECK((early::speed.nextCounter().value() >> 24) == 44);
  CHECK(early::telemetry.generation() == 3);
}

// A generated header's node is constructed at run time, and so forgets a stream that came earlier.
TEST_CASE_TEMPLATE("an outbox that its node does not know seals nothing", Kind, FleetNode,
                   OneKeyNode) {
  Hardware board(1);
  REQUIRE(board.provision({kCommands}) == Status::Ok);
  Sketch<Kind> sketch(board);
  alignas(Outbox<Commands>) uint8_t place[sizeof(Outbox<Commands>)];
  auto& brake = *new (place) Outbox<Commands>(sketch.node, kBrake);
  new (&sketch) Sketch<Kind>(board);
  REQUIRE(sketch.node.begin() == Status::Ok);
  CHECK(sketch.node.send(brake, "Stop", 4) == Status::NodeClash);
}

TEST_CASE("a trial key works on a blank board, and never replaces a fleet's keys") {
  Member<BrakeSender<FleetNode>> board(1);
  REQUIRE(board.boot() == Status::StoreBlank);
  CHECK(board->node.storeTrialKey(Secret(1).bytes, 1) == Status::Ok);
  CHECK(board->node.begin() == Status::Ok);
  REQUIRE(board.provision({kCommands, kTelemetry}) == Status::Ok);
  REQUIRE(board.boot() == Status::NoKey);
  CHECK(board->node.storeTrialKey(Secret(1).bytes, 1) == Status::AlreadyProvisioned);
}

TEST_CASE("a node with one key runs on a seed, and refuses the store once it is migrated") {
  Member<BrakeSender<OneKeyNode>> board(1);
  REQUIRE(board.provision({kCommands}) == Status::Ok);
  CHECK(board.boot() == Status::Ok);
  board.program.reset();
  CHECK(start<FleetNode>(board) > 1);
  CHECK(board.boot() == Status::StoreTooNew);
}

TEST_CASE("no epoch repeats, however long a node with one key has run on a seed") {
  for (uint32_t first = 1; first <= 16; ++first) {
    for (int starts = 1; starts <= 10; starts += 3) {
      Hardware board(1);
      REQUIRE(board.provision({kCommands}, 0, first) == Status::Ok);
      uint64_t last = 0;
      for (int each = 0; each < starts; ++each) {
        last = start<OneKeyNode>(board);
      }
      REQUIRE(last >= first);
      CHECK(start<FleetNode>(board) > last);
    }
  }
}

TEST_CASE("a seed's migration survives a power cut in every write") {
  Hardware seed(1);
  REQUIRE(seed.provision({kCommands}, 3, 45) == Status::Ok);
  const uint64_t used = start<OneKeyNode>(seed);
  cutEverywhere(seed, start<FleetNode>, [&](Hardware& cut) {
    FleetBus bus;
    Member<BrakeSender<FleetNode>> board(1);
    board.eeprom = cut.eeprom;
    bus.boards = {&board};
    REQUIRE(board.boot() == Status::Ok);
    CHECK(epochOf(board) > used);
    CHECK(board->node.generation() == 3);
    CHECK(board.eeprom.cells[0] == 2);
    CHECK(bus.tell(board, Step::Query) == Code::Settled);
  });
}

TEST_CASE("provisioning keeps the epochs through a power cut in every write") {
  Hardware before(1);
  before.eeprom = EepromChip(300);
  SUBCASE("from format 1") {
    REQUIRE(before.provisionFormat1(44) == Status::Ok);
  }
  SUBCASE("from format 2") {
    REQUIRE(before.provision(someGroups(5), 0, 44) == Status::Ok);
  }
  const uint64_t used = start<FleetNode>(before);
  for (const int groups : {1, 2}) {
    const auto job = [&](Hardware& board) {
      REQUIRE(board.provision(someGroups(groups), 1) == Status::Ok);
    };
    cutEverywhere(before, job, [&](Hardware& board) {
      Hardware unfinished = board;
      const uint64_t early = start<FleetNode>(unfinished);
      CHECK((early == 0 || early > used));
      job(board);
      CHECK(start<FleetNode>(board) > used);
      for (const uint16_t group : someGroups(5)) {
        CHECK_FALSE(contains(board.eeprom.cells, keyOfGroup(group, 0)));
      }
    });
  }
}

TEST_CASE("removing the groups wipes every key and keeps the epochs") {
  Hardware before(1);
  REQUIRE(before.provision(someGroups(4), 0, 44) == Status::Ok);
  const uint64_t used = start<FleetNode>(before);
  const auto job = [](Hardware& board) {
    Wide memory = board.memory();
    REQUIRE(store::removeGroups(memory) == Status::Ok);
  };
  cutEverywhere(before, job, [&](Hardware& board) {
    job(board);
    CHECK_FALSE(contains(board.eeprom.cells, board.nodeKey));
    for (const uint16_t group : someGroups(4)) {
      CHECK_FALSE(contains(board.eeprom.cells, keyOfGroup(group, 0)));
    }
    REQUIRE(board.provisionFormat1() == Status::Ok);
    CHECK(start<OneKeyNode>(board) > used);
  });
}

TEST_CASE("a key whose epochs are lost is not provisioned again") {
  Hardware board(1);
  REQUIRE(board.provision({kCommands, kTelemetry}) == Status::Ok);
  std::fill(&board.eeprom.cells[store::kRingAddress], &board.eeprom.cells[store::kEntryAddress], 0);
  CHECK(start<FleetNode>(board) == 0);
  CHECK(board.provision({kCommands, kTelemetry}) == Status::EpochsDamaged);
  CHECK(board.provision({kCommands, kTelemetry}, 1) == Status::Ok);
}

TEST_CASE("a start wears each of eight pairs in turn") {
  Hardware board(1);
  REQUIRE(board.provision({kCommands, kTelemetry}) == Status::Ok);
  std::fill(board.eeprom.wear.begin(), board.eeprom.wear.end(), 0);
  for (int each = 0; each < 800; ++each) {
    start<FleetNode>(board);
  }
  CHECK(*std::max_element(board.eeprom.wear.begin(), board.eeprom.wear.end()) == 100);
}

}  // namespace
}  // namespace canseal::test
