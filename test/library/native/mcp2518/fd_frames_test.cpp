// FD frames, the depth of the receive FIFO, filters, modes and the causes of a failed send.
#include <numeric>

#include "mcp2518/fd_rig.h"

namespace canseal::test {
namespace {

Bytes countTo(size_t count) {
  Bytes numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

TEST_CASE("every FD length passes unchanged, both ways and at both rates") {
  FdNetwork network;
  for (const CanId id : {standardId(0x555), extendedId(0x15A5C3E1)}) {
    for (const uint8_t length : sim::kFdLengths) {
      FdFrame frame = fdNumbered(length, length, id);
      CHECK(passesBothWays(network, frame));
      frame.fast = false;
      CHECK(passesBothWays(network, frame));
    }
  }
  for (int bit = 0; bit < 29; ++bit) {
    CHECK(passesBothWays(network, fdNumbered(1, 1, extendedId(1U << bit))));
  }
}

TEST_CASE("a frame that CAN FD does not have is refused, not padded") {
  FdNetwork network;
  FdFrame frame = fdNumbered(1);
  for (const uint8_t length : {9, 13, 33, 63, 65, 255}) {
    frame.length = length;
    CHECK(network.driver.send(frame) == Status::WrongLength);
  }
  frame.length = 12;
  frame.fd = false;
  CHECK(network.driver.send(frame) == Status::WrongLength);
  frame.length = 0;
  frame.fd = frame.remote = true;
  CHECK(network.driver.send(frame) == Status::WrongLength);
  CHECK(network.peer.received().empty());
}

TEST_CASE("an FD frame is not passed off as a classic one") {
  FdNetwork network;
  Frame frame{};
  for (const uint8_t length : {8, 64}) {
    network.deliver(wire(fdNumbered(1, length)));
    CHECK(network.driver.receive(frame) == Status::WrongLength);
    CHECK(frame.dlc == 0);
  }
  CHECK(network.driver.health().counts.oversized == 2);
}

TEST_CASE("25 frames of any kind wait in order, and each loss beyond is counted once") {
  FdNetwork network;
  int losses = 0;
  for (const uint8_t burst : {25, 26, 3, 30, 25}) {
    for (uint8_t number = 0; number < burst; ++number) {
      network.deliver(number % 3 == 0 ? wire(numbered(number, extendedId(99 - number)))
                                      : wire(fdNumbered(number)));
    }
    CHECK(network.chip.interruptAsserted());
    CHECK(network.drain() == countTo(std::min<size_t>(burst, 25)));
    CHECK_FALSE(network.chip.interruptAsserted());
    losses += burst > 25 ? 1 : 0;
    CHECK(network.driver.overflows() == losses);
  }
}

TEST_CASE("a list of 32 is filtered in the chip, and a longer one in software") {
  std::vector<CanId> ids;
  for (uint32_t i = 0; i < 33; ++i) {
    ids.push_back(i % 2 == 0 ? standardId(0x100 + i) : extendedId(0x100 + i));
  }
  FdNetwork network;
  for (const uint8_t count : {33, 32, 1}) {
    REQUIRE(network.driver.receiveOnly(ids.data(), count) == Status::Ok);
    Bytes numbers;
    for (uint8_t i = 0; i < 33; ++i) {
      network.deliver(wire(numbered(99, CanId{ids[i].value, !ids[i].extended})));
      network.deliver(wire(numbered(i, ids[i])));
      const Bytes more = network.drain();
      numbers.insert(numbers.end(), more.begin(), more.end());
    }
    CHECK(numbers == countTo(count));
    CHECK(network.driver.health().counts.unwanted == 33);
  }
  const CanId bad = standardId(0x800);
  CHECK(network.driver.receiveOnly(&bad, 1) == Status::BadId);
  REQUIRE(network.driver.receiveOnly(nullptr, 0) == Status::Ok);
  CHECK(passesBothWays(network, fdNumbered(1, 8, extendedId(7))));
}

TEST_CASE("loopback and listen-only modes leave the bus alone") {
  FdNetwork network;
  REQUIRE(network.restart(BusMode::Loopback) == Status::Ok);
  CHECK(network.driver.send(fdNumbered(7)) == Status::Ok);
  CHECK(network.drain() == Bytes{7});
  REQUIRE(network.restart(BusMode::ListenOnly) == Status::Ok);
  CHECK(network.driver.send(fdNumbered(8)) == Status::ListenOnly);
  CHECK(network.peer.received().empty());
  const sim::IdealNode acknowledger(network.bus, Wires::kBitRate, Wires::kDataBitRate);
  network.wait(1ms);
  network.deliver(wire(fdNumbered(9)));
  CHECK(network.drain() == Bytes{9});
}

TEST_CASE("a frame that bus-off takes out of its mailbox is not reported as sent") {
  FdNetwork network;
  network.chip.failTransmissions(32);
  CHECK(network.driver.send(fdNumbered(1)) == Status::BusOff);
  CHECK(network.peer.received().empty());
  CHECK(passesBothWays(network, fdNumbered(2)));
}

TEST_CASE("health() follows the error counters") {
  FdNetwork network;
  CHECK(network.driver.health().state == ErrorState::Active);
  network.chip.failTransmissions(13);
  REQUIRE(network.driver.send(fdNumbered(1, 0)) == Status::Ok);
  CHECK(network.driver.health().state == ErrorState::Warning);
  CHECK(network.driver.health().transmitErrors == 103);
  network.chip.unplug();
  CHECK(network.driver.send(fdNumbered(1)) == Status::NotAcknowledged);
  CHECK(network.driver.health().state == ErrorState::Passive);
  network.chip.failTransmissions(16);
  REQUIRE(network.driver.startSend(fdNumbered(1, 0)) == Status::Queued);
  while (!network.chip.errors().busOff()) {
    network.wait(100us);
  }
  CHECK(network.driver.health().state == ErrorState::BusOff);
}

TEST_CASE("the longest frame is Ok if abortSend() comes too late for it") {
  FdNetwork network;
  FdFrame frame{extendedId(0), false, true, false, 64, {}};
  REQUIRE(network.driver.startSend(frame) == Status::Queued);
  CHECK(network.driver.abortSend() == Status::Ok);
  CHECK(network.peer.received().size() == 1);
}

TEST_CASE("a chip that has lost power is set up again, with its filters") {
  for (const FdCrystal crystal : {FdCrystal::MHz4, FdCrystal::MHz40}) {
    FdNetwork network({crystal});
    const CanId wanted = standardId(0x123);
    REQUIRE(network.driver.receiveOnly(&wanted, 1) == Status::Ok);
    FdFrame frame{};
    network.chip.setPowered(false);
    CHECK(network.driver.receive(frame) == Status::NoController);
    network.chip.setPowered(true);
    network.wait(5ms);
    SUBCASE("for a receiver") {
      network.driver.checkChipSoon();
      CHECK(network.driver.receive(frame) == Status::NoFrame);
    }
    SUBCASE("for one that only sends") {
      CHECK(network.driver.send(fdNumbered(1)) == Status::NoController);
    }
    CHECK(passesBothWays(network, fdNumbered(2)));
    network.deliver(wire(fdNumbered(3, 8, standardId(0x124))));
    CHECK_FALSE(network.chip.interruptAsserted());
    CHECK(network.driver.health().counts.restarts == 1);
    CHECK(network.peer.received().size() == 1);
  }
}

TEST_CASE("a frame that was sent while MISO was loose does not vouch for the next") {
  FdNetwork network;
  network.stuckMiso = 0;
  CHECK(network.driver.send(fdNumbered(1)) == Status::NoController);
  network.stuckMiso.reset();
  network.chip.unplug();
  CHECK(network.driver.send(fdNumbered(2)) == Status::NotAcknowledged);
}

TEST_CASE("nor does one whose event could not be read until it was given up") {
  FdNetwork network;
  REQUIRE(network.driver.startSend(fdNumbered(1)) == Status::Queued);
  for (const Status fate : {Status::Queued, Status::NoController}) {
    network.wait(20ms);
    network.chip.corruptReads({4});
    CHECK(network.driver.pollSend() == fate);
  }
  network.chip.unplug();
  CHECK(network.driver.send(fdNumbered(2)) != Status::Ok);
}

}  // namespace
}  // namespace canseal::test
