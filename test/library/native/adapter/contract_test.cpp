// What a Node expects of its driver. To test another, add it to rigs.h.
#include <algorithm>
#include <random>
#include <type_traits>
#include <vector>

#include "adapter/rigs.h"
#include "printers.h"

namespace canseal::test {
namespace {

using namespace std::chrono_literals;
using Numbers = std::vector<int>;

template <class Driver>
struct Running : Driver {
  Running() {
    this->bus.advanceBy(1ms);
    REQUIRE(this->start() == Status::Ok);
    this->bus.advanceBy(1ms);
  }

  void deliver(const sim::Frame& frame) {
    this->peer.send(frame);
    this->bus.advanceBy(400us);
  }

  // The first byte of each waiting frame, or -1 for one that is refused for its length.
  Numbers drain() {
    Numbers numbers;
    Frame frame{};
    for (Status status; (status = this->can.receive(frame)) != Status::NoFrame;) {
      REQUIRE(numbers.size() < 3);
      numbers.push_back(status == Status::WrongLength && frame.dlc == 0 ? -1 : frame.data[0]);
    }
    return numbers;
  }
};

Frame ours(uint8_t number, CanId id = standardId(0x123)) {
  return {id, false, 8, {number}};
}

sim::Frame theirs(uint8_t number, uint8_t dlc = 8, CanId id = standardId(0x123)) {
  return {id.value, id.extended, false, dlc, {number}};
}

TEST_CASE_TEMPLATE("every kind of frame passes unchanged, both ways", Driver, DRIVERS) {
  Running<Driver> rig;
  for (const CanId id : {standardId(0), standardId(0x7FF), extendedId(0), extendedId(0x123),
                         extendedId(0x1FFFFFFF), extendedId(0x12345678)}) {
    for (uint8_t shape = 0; shape < 18; ++shape) {
      Frame frame{id, shape % 2 != 0, static_cast<uint8_t>(shape / 2), {}};
      sim::Frame wire{id.value, id.extended, frame.remote, frame.dlc, {}};
      for (size_t i = 0; i < wire.dataLength(); ++i) {
        wire.data[i] = frame.data[i] = static_cast<uint8_t>(0xF8 + i);
      }
      REQUIRE(rig.can.startSend(frame) == Status::Queued);
      REQUIRE(rig.can.awaitSend() == Status::Ok);
      CHECK((rig.peer.received().back() == wire));

      rig.deliver(wire);
      Frame got{extendedId(1), true, 9, {9, 9, 9, 9, 9, 9, 9, 9}};
      REQUIRE(rig.can.receive(got) == Status::Ok);
      CHECK((got.id == id && got.remote == frame.remote && got.dlc == frame.dlc));
      CHECK(memcmp(got.data, frame.data, sizeof got.data) == 0);
      CHECK(rig.can.receive(got) == Status::NoFrame);
    }
  }
}

TEST_CASE_TEMPLATE("nothing works before begin, or without a chip", Driver, DRIVERS) {
  Driver rig;
  Frame frame = ours(1);
  CHECK(rig.can.startSend(frame) == Status::NotStarted);
  CHECK(rig.can.receive(frame) == Status::NotStarted);
  for (const uint8_t level : {0x00, 0xFF}) {
    rig.stuckMiso = level;
    CHECK(rig.start() == Status::NoController);
  }
}

TEST_CASE_TEMPLATE("an impossible frame is refused, not masked", Driver, DRIVERS) {
  Running<Driver> rig;
  CHECK(rig.can.send(ours(1, standardId(0x923))) == Status::BadId);
  CHECK(rig.can.send(ours(1, extendedId(0x20000123))) == Status::BadId);
  CHECK(rig.can.send(Frame{standardId(1), false, 9, {}}) == Status::WrongLength);
  rig.bus.advanceBy(1ms);
  CHECK(rig.peer.received().empty());
}

TEST_CASE_TEMPLATE("frames that lose arbitration go out once, in order, as Ok", Driver, DRIVERS) {
  Running<Driver> rig;
  for (uint8_t number = 0; number < 8; ++number) {
    rig.peer.send(theirs(0, 8, standardId(1)));
    rig.peer.send(theirs(0, 8, standardId(1)));
    rig.bus.advanceBy(10us);
    Status status = rig.can.startSend(ours(number));
    while (status == Status::Busy) {
      status = rig.can.startSend(ours(number));
    }
    REQUIRE(status == Status::Queued);
  }
  CHECK(rig.can.awaitSend() == Status::Ok);
  Numbers numbers;
  for (const sim::Frame& frame : rig.peer.received()) {
    numbers.push_back(frame.data[0]);
  }
  CHECK(numbers == Numbers{0, 1, 2, 3, 4, 5, 6, 7});
}

TEST_CASE_TEMPLATE("a failed send ends in time, says why and leaves nothing", Driver, DRIVERS) {
  Running<Driver> rig;
  Status expected = Status::NoController;
  SUBCASE("no peer") {
    rig.peer.setAcknowledging(false);
    expected = Status::NotAcknowledged;
  }
  SUBCASE("a bus that is never free") {
    rig.bus.setStuckDominant(true);
    expected = Status::BusBusy;
  }
  const sim::Time start = rig.bus.now();
  CHECK(rig.can.send(ours(1)) == expected);
  CHECK(rig.bus.now() - start < 25ms);

  rig.peer.setAcknowledging(true);
  rig.bus.setStuckDominant(false);
  rig.bus.advanceBy(5ms);
  CHECK(rig.can.send(ours(2)) == Status::Ok);
  REQUIRE(rig.peer.received().size() == 1);
  CHECK(rig.peer.received()[0].data[0] == 2);
}

TEST_CASE_TEMPLATE("a loose MISO wire is neither a frame nor a success", Driver, DRIVERS) {
  for (const uint8_t level : {0x00, 0xFF}) {
    Running<Driver> rig;
    rig.stuckMiso = level;
    Frame frame = ours(1);
    CHECK(rig.can.send(frame) == Status::NoController);
    CHECK(rig.can.receive(frame) != Status::Ok);
  }
}

TEST_CASE_TEMPLATE("two frames can wait, and the older is read first", Driver, DRIVERS) {
  Running<Driver> rig;
  rig.deliver(theirs(1));
  rig.deliver(theirs(2));
  Frame frame{};
  REQUIRE(rig.can.receive(frame) == Status::Ok);
  CHECK(frame.data[0] == 1);
  rig.deliver(theirs(3));
  CHECK(rig.drain() == Numbers{2, 3});
}

TEST_CASE_TEMPLATE("each loss of frames is counted once", Driver, ADAPTERS) {
  Running<Driver> rig;
  int losses = 0;
  for (const int burst : {2, 3, 1, 2, 5, 2}) {
    for (int number = 0; number < burst; ++number) {
      rig.deliver(theirs(number));
    }
    rig.drain();
    losses += burst > 2 ? 1 : 0;
    const sim::Time before = rig.bus.now();
    CHECK(rig.can.overflows() == losses);
    CHECK(rig.bus.now() == before);
  }
}

TEST_CASE_TEMPLATE("frames that were lost before begin() are not counted", Driver, ADAPTERS) {
  Running<Driver> rig;
  for (int number = 0; number < 3; ++number) {
    rig.deliver(theirs(number));
  }
  REQUIRE(rig.can.begin() == Status::Ok);
  CHECK(rig.drain() == Numbers{0, 1});
  CHECK(rig.can.overflows() == 0);
}

TEST_CASE_TEMPLATE("the chip select pin is known before begin()", Driver, ADAPTERS) {
  CHECK(Driver().can.chipSelect() == kCsPin);
}

TEST_CASE_TEMPLATE("order holds on a full bus, however slow the sketch", Driver, DRIVERS) {
  Running<Driver> rig;
  for (int number = 0; number < 250; ++number) {
    rig.peer.send(theirs(number));
  }
  std::mt19937 random(11);
  Numbers numbers;
  while (rig.peer.queued() != 0) {
    rig.bus.advanceBy(1us * static_cast<int>(random() % 400));
    Frame frame{};
    if (rig.can.receive(frame) == Status::Ok) {
      numbers.push_back(frame.data[0]);
    }
  }
  CHECK(numbers.size() > 125);
  CHECK(std::adjacent_find(numbers.begin(), numbers.end(), std::greater_equal<>()) ==
        numbers.end());
}

TEST_CASE_TEMPLATE("a DLC above 8 is refused and costs no other frame", Driver, DRIVERS) {
  Running<Driver> rig;
  for (uint8_t dlc = 9; dlc < 16; ++dlc) {
    rig.deliver(theirs(1, dlc));
    rig.deliver(theirs(2));
    CHECK(rig.drain() == Numbers{-1, 2});
    rig.deliver(theirs(3));
    rig.deliver(theirs(4, dlc));
    CHECK(rig.drain() == Numbers{3, -1});
  }
}

TEST_CASE_TEMPLATE("filters are on, and pass a standard and an extended pattern", Driver, DRIVERS) {
  Running<Driver> rig;
  if constexpr (std::is_base_of_v<Wiring, Driver>) {
    // With both RXM bits set an MCP2515 would keep damaged frames.
    CHECK(((rig.chip.peek(0x60) | rig.chip.peek(0x70)) & 0x60) == 0);
  }
  REQUIRE(rig.can.receiveMatching({standardId(0x123), 0}, {extendedId(0x1FC48C00), 0x3FF}) ==
          Status::Ok);
  rig.bus.advanceBy(1ms);
  rig.deliver(theirs(1, 8, standardId(0x124)));
  rig.deliver(theirs(2));
  rig.deliver(theirs(3, 8, extendedId(0x123)));
  rig.deliver(theirs(4, 8, extendedId(0x1FC48D07)));
  CHECK(rig.drain() == Numbers{2, 4});
}

TEST_CASE("an adapter waits for a frame that the sketch sent itself, but not for ever") {
  Running<Autowp> rig;
  rig.peer.setAcknowledging(false);
  const can_frame own = {0x55, 1, {7}};
  rig.library.sendMessage(MCP2515::TXB0, &own);
  CHECK(rig.can.startSend(ours(1)) == Status::Busy);
  size_t expected = 2;
  SUBCASE("the peer comes back") {}
  SUBCASE("it comes back too late") {
    CHECK(rig.can.awaitSend() == Status::NotAcknowledged);
    expected = 1;
  }
  rig.peer.setAcknowledging(true);
  CHECK(rig.can.send(ours(1)) == Status::Ok);
  CHECK(rig.peer.received().size() == expected);
}

TEST_CASE_TEMPLATE("an adapter names a module that has lost power", Driver, ADAPTERS) {
  Running<Driver> rig;
  rig.chip.powerCycle();
  rig.bus.advanceBy(1ms);
  Frame frame = ours(1);
  CHECK(rig.can.send(frame) == Status::NoController);
  CHECK(rig.can.receive(frame) == Status::NoController);
}

TEST_CASE_TEMPLATE("a receiving adapter names a MISO wire that is stuck low", Driver, ADAPTERS) {
  Running<Driver> rig;
  rig.stuckMiso = 0;
  Frame frame{};
  int faults = 0;
  for (int poll = 0; poll < 32; ++poll) {
    faults += rig.can.receive(frame) == Status::NoController ? 1 : 0;
  }
  CHECK(faults == 1);
}

TEST_CASE_TEMPLATE("no call says ok while the chip is in loopback", Driver, ADAPTERS) {
  Running<Driver> rig;
  REQUIRE(rig.can.send(ours(1)) == Status::Ok);
  SUBCASE("from before begin()") {
    rig.loopBack();
    CHECK(rig.can.begin() == Status::Loopback);
  }
  SUBCASE("from after it") {
    rig.loopBack();
  }
  SUBCASE("once the sketch has stopped asking for it") {
    REQUIRE(rig.can.begin(BusMode::Loopback) == Status::Ok);
    REQUIRE(rig.can.send(ours(2)) == Status::Ok);
    CHECK(rig.can.begin() == Status::Loopback);
  }
  Frame frame = ours(3);
  CHECK(rig.can.startSend(frame) == Status::Loopback);
  CHECK(rig.can.awaitSend() == Status::Loopback);
  CHECK(rig.can.send(frame) == Status::Loopback);
  CHECK(rig.can.receive(frame) == Status::Loopback);
  CHECK(rig.can.receiveMatching({frame.id, 0}, {frame.id, 0}) == Status::Loopback);
  CHECK(rig.peer.received().size() == 1);

  REQUIRE(rig.can.begin(BusMode::Normal) == Status::Ok);
  CHECK(rig.can.send(ours(4)) == Status::Ok);
  CHECK(rig.peer.received().size() == 2);
}

TEST_CASE_TEMPLATE("an adapter works in the mode that the sketch asks for", Driver, ADAPTERS) {
  Running<Driver> rig;
  REQUIRE(rig.can.begin(BusMode::Loopback) == Status::Ok);
  REQUIRE(rig.can.receiveMatching({standardId(0x123), 0}, {extendedId(1), 0}) == Status::Ok);
  CHECK(rig.can.send(ours(7)) == Status::Ok);
  CHECK(rig.drain() == Numbers{7});
  REQUIRE(rig.can.begin(BusMode::ListenOnly) == Status::Ok);
  CHECK(rig.can.send(ours(8)) == Status::ListenOnly);
  CHECK(rig.peer.received().empty());
}

TEST_CASE("an adapter notices a library that was left in Configuration mode") {
  Running<Autowp> rig;
  rig.configure();
  Frame frame = ours(1);
  CHECK(rig.can.send(frame) == Status::NotStarted);
  CHECK(rig.can.receive(frame) == Status::NotStarted);
  CHECK(rig.can.begin() == Status::NotStarted);
}

TEST_CASE("MCP_CAN starts in loopback, and setMode() may come after the adapter's begin()") {
  Fowler rig;
  REQUIRE(rig.library.begin(MCP_ANY, CAN_500KBPS, MCP_16MHZ) == CAN_OK);
  CHECK(rig.can.begin() == Status::Loopback);
  rig.library.setMode(MCP_NORMAL);
  CHECK(rig.can.send(ours(1)) == Status::Ok);
  CHECK(rig.peer.received().size() == 1);
}

TEST_CASE("no frame is left with a chip that sleeps") {
  Running<Fowler> rig;
  REQUIRE(rig.library.setMode(MCP_SLEEP) == MCP2515_OK);
  CHECK(rig.can.startSend(ours(1)) == Status::NotStarted);
}

TEST_CASE("a rate that MCP_CAN lacks is named, though the library says OK") {
  Fowler rig;
  REQUIRE(rig.library.begin(MCP_ANY, CAN_4K096BPS, MCP_16MHZ) == CAN_OK);
  REQUIRE(rig.library.setMode(MCP_NORMAL) == MCP2515_OK);
  CHECK(rig.can.begin() == Status::BitRateImpossible);
  CHECK(rig.can.send(ours(1)) == Status::NotStarted);
}

TEST_CASE("MCP_CAN's abortTX() costs one frame, not all that follow") {
  Running<Fowler> rig;
  rig.library.abortTX();
  CHECK(rig.can.send(ours(1)) == Status::Aborted);
  CHECK(rig.can.send(ours(2)) == Status::Ok);
  CHECK(rig.peer.received().size() == 1);
}

TEST_CASE("wherever a long interrupt falls in a send, Ok means that the frame went out") {
  int notLoaded = 0;
  for (int reading = 0; reading < 8; ++reading) {
    Running<Fowler> rig;
    rig.onMicros = [&rig, left = reading]() mutable { rig.bus.advanceBy(left-- == 0 ? 3ms : 0ms); };
    if (rig.can.startSend(ours(1)) == Status::Busy) {
      ++notLoaded;
      CHECK(rig.can.awaitSend() != Status::Ok);
      REQUIRE(rig.can.startSend(ours(1)) == Status::Queued);
    }
    CHECK(rig.can.awaitSend() == Status::Ok);
    CHECK(rig.peer.received().size() == 1);
  }
  CHECK(notLoaded == 1);
}

}  // namespace
}  // namespace canseal::test
