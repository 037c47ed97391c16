// Each erratum of the MCP2517FD and MCP2518FD, provoked in the model.
#include "mcp2518/fd_rig.h"

namespace canseal::test {
namespace {

constexpr uint16_t kFirstReceived = 0x420;

bool passesCrcCheck(const Bytes& transfer) {
  mcp2518::CrcCheck check(transfer[0], transfer[1]);
  std::for_each(transfer.begin() + 2, transfer.end(), [&](uint8_t byte) { check.add(byte); });
  return check.intact();
}

TEST_CASE("the CRC check takes the right CRC, and none of the other 65,535") {
  // The catalogue's check value for CRC-16/CMS is 0xAEE7.
  Bytes transfer = {'1', '2', '3', '4', '5', '6', '7', '8', '9', 0, 0};
  std::vector<int> taken;
  for (int crc = 0; crc <= 0xFFFF; ++crc) {
    transfer[9] = crc >> 8;
    transfer[10] = crc;
    if (passesCrcCheck(transfer)) {
      taken.push_back(crc);
    }
  }
  CHECK(taken == std::vector{0xAEE7});
}

TEST_CASE("RAM is never written too fast, IOCON never at all, and every read has a CRC") {
  for (const FdCrystal crystal : {FdCrystal::MHz4, FdCrystal::MHz20, FdCrystal::MHz40}) {
    FdRig rig({crystal});
    Bytes sent;
    int tooFast = 0;
    int forbidden = 0;
    rig.onSelect = [&] { sent.clear(); };
    rig.onByte = [&](uint8_t byte) {
      sent.push_back(byte);
      tooFast += rig.spiHz > 0.85 * rig.chip.systemClockHz() / 2 ? 1 : 0;
      const bool iocon = sent.size() > 2 && sent[0] == 0x2E && (sent[1] + sent.size() - 3) / 4 == 1;
      forbidden += iocon || sent[0] >> 4 == 0x3 ? 1 : 0;
    };
    for (int start = 0; start < 2; ++start) {
      REQUIRE(rig.restart() == Status::Ok);
      CHECK(passesBothWays(rig, fdNumbered(1)));
      CHECK(rig.spiHz == 8000000);
    }
    CHECK(tooFast == 0);
    CHECK(forbidden == 0);
  }
}

TEST_CASE("wrong reads are repeated, whichever byte they hit") {
  FdNetwork network;
  network.chip.corruptReads({1000, 2});
  REQUIRE(network.restart() == Status::Ok);
  CHECK(passesBothWays(network, fdNumbered(1)));
  for (uint16_t offset = 0; offset < 72; ++offset) {
    const uint16_t address = 0x400 + network.chip.peekWord(0x064) + offset;
    const uint16_t before = network.driver.health().badReads;
    network.chip.corruptReads({3, 1, address, static_cast<uint8_t>(1 << offset % 8)});
    CHECK(passesBothWays(network, fdNumbered(offset)));
    CHECK(network.driver.health().badReads >= before + 3);
  }
}

TEST_CASE("a frame that cannot be read is reported, and stays in the chip") {
  FdNetwork network;
  network.deliver(wire(fdNumbered(1)));
  network.chip.corruptReads({4, 1, kFirstReceived + 40});
  FdFrame frame{};
  CHECK(network.driver.receive(frame) == Status::NoController);
  CHECK(frame.length == 0);
  CHECK(network.drain() == Bytes{1});
}

TEST_CASE("a wrong FIFO index delivers no old frame") {
  FdNetwork network;
  network.chip.misreportFifoIndex(100000, 3);
  for (uint8_t number = 0; number < 60; ++number) {
    network.deliver(wire(fdNumbered(number)));
    CHECK(network.drain() == Bytes{number});
  }
}

TEST_CASE("after an underflow the chip leaves restricted mode, and sends each frame once") {
  FdNetwork network({FdCrystal::MHz40, Variant::Mcp2517fd});
  network.deliver(wire(fdNumbered(9)));
  bool wasRestricted = false;
  network.onSelect = [&] { wasRestricted |= network.chip.peek(0x002) >= 0xE0; };
  uint8_t mailbox = 0;
  SUBCASE("on request") {
    network.chip.underflowTransmissions(3);
  }
  REQUIRE(network.driver.post(fdNumbered(1), false, mailbox) == Status::Queued);
  REQUIRE(network.driver.post(fdNumbered(2), false, mailbox) == Status::Queued);
  SUBCASE("from an interrupt in the middle of a read") {
    network.onByte = [&, left = 50](uint8_t) mutable { network.wait(left-- == 0 ? 30us : 0us); };
  }
  CHECK(network.drain() == Bytes{9});
  CHECK(network.driver.awaitSend() == Status::Ok);
  CHECK(numbersOf(network.peer.received()) == Bytes{1, 2});
  CHECK(wasRestricted);
  const BusCounts counts = network.driver.health().counts;
  CHECK((counts.restarts == 0 && counts.overflows == 0 && counts.failedSends == 0));
}

TEST_CASE("RAM is initialised, so that a short frame raises no ECC flag") {
  FdNetwork network;
  REQUIRE((network.chip.peek(0xE0C) & 1) == 1);
  for (uint8_t number = 0; number < 25; ++number) {
    CHECK(passesBothWays(network, fdNumbered(number, 0)));
  }
  CHECK(network.driver.health().ramErrors == 0);
}

TEST_CASE("a received frame with an ECC flag is dropped, even if the chip has corrected it") {
  for (const auto& [bits, correctable] :
       {std::pair{1U, true}, std::pair{1U, false}, std::pair{3U, false}}) {
    FdNetwork network;
    network.deliver(wire(fdNumbered(1)));
    network.chip.flipRamBits(kFirstReceived + 68, bits, correctable);
    CHECK(network.drain().empty());
    const FdBusHealth health = network.driver.health();
    CHECK((health.ramErrors == 1 && health.counts.restarts == 1 && health.counts.overflows == 1));
    CHECK(passesBothWays(network, fdNumbered(2)));
  }
}

TEST_CASE("a frame that was sent from damaged RAM is not reported as Ok") {
  for (const uint32_t bits : {1, 3}) {
    FdNetwork network;
    network.peer.send(wire(fdNumbered(0, 64, standardId(1))));
    network.wait(10us);
    REQUIRE(network.driver.startSend(fdNumbered(1)) == Status::Queued);
    network.chip.flipRamBits(mcp2518::kMailboxRam + 8, bits, false);
    CHECK(network.driver.awaitSend() == Status::NoController);
    CHECK(passesBothWays(network, fdNumbered(2)));
    CHECK(network.driver.health().ramErrors == 1);
  }
}

}  // namespace
}  // namespace canseal::test
