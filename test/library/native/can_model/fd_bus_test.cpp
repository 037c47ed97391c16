#include "can_model/fd_bench.h"

namespace can_model::fd {

TEST_CASE("FD CRCs and lengths match polynomial long division and stuffing done on text") {
  const auto filled = [](Frame frame, uint8_t byte) {
    frame.data.fill(byte);
    return frame;
  };
  struct Known {
    Frame frame;
    uint32_t crc;
    int bits;
  };
  const Known table[]{
      {{0x000, false, false, 0, {}, true}, 0x072BF, 65},
      {fastFrame(0x123), 0x16F50, 134},
      {fastFrame(0x123, 1, 0x1F), 0x07D20, 70},  // ends in five equal bits
      {filled(fastFrame(0x555, 10), 0x55), 0x0CFF1, 190},
      {filled({0x555, false, false, 11, {}, true, false, true}, 0x55), 0x0AF732, 227},
      {filled(fastFrame(0x7FF, 15), 0xFF), 0x0F6D3D, 684},
      {{0x1ABCDEF0, true, false, 15, {}, true, true}, 0x1C500E, 702},
  };
  for (const Known& known : table) {
    CAPTURE(known.crc);
    const EncodedFrame encoded = encode(known.frame);
    CHECK(encoded.crc == known.crc);
    CHECK(encoded.bitsWithIntermission() == known.bits);
    CHECK(decode(encoded.bits) == known.frame);
  }
  CHECK(encode(fastFrame(0x123), false).crc == 0x076C2);
  CHECK(encode(fastFrame(0x123), false).bitsWithIntermission() == 129);
}

TEST_CASE_FIXTURE(FdBench, "only the bits from BRS to the CRC delimiter are fast") {
  start();
  Frame frame = fastFrame(0x555, 11);
  frame.data.fill(0x55);
  deliver(frame);
  frame.fast = false;
  deliver(frame);
  // Nothing is stuffed. BRS and the CRC delimiter together last one slow bit and one fast bit.
  CHECK(seen.at(0).end - seen.at(0).start == (17 + 9) * kBit + (5 + 160 + 32 + 1) * 500ns);
  CHECK(seen.at(1).end - seen.at(1).start == 224 * kBit);
}

TEST_CASE_FIXTURE(FdBench, "FD and classic frames arbitrate by identifier") {
  start();
  load(Fifo1, 0x100);
  load(Fifo1, 0x300);
  peer.send(standard(0x200));
  deliver(standard(0x400));
  bus.advanceBy(1ms);
  CHECK(idsSeen() == std::vector<uint32_t>{0x100, 0x200, 0x300, 0x400});
  CHECK(get(Trec) == 0);
}

TEST_CASE_FIXTURE(FdBench, "an MCP2515 destroys FD frames until it is error-passive") {
  Chip classic(bus);
  classic.start();
  start();
  load(Fifo1, 0x123);
  advanceUntil([&] { return !seen.empty(); });
  CHECK(classic.get(Rec) == 15 * 9 + 1);
  CHECK(chip.errors().transmit == 15 * 8 - 1);
  CHECK((classic.get(Canintf) & 0x83) == 0x80);  // an error, and no frame
  CHECK(peer.received() == std::vector{fastFrame(0x123)});
}

TEST_CASE_FIXTURE(FdBench, "a chip that is set differently takes no FD frame") {
  bool takesSlowOnes = false;
  uint8_t wanted = Mixed;
  SUBCASE("classic mode") {
    wanted = Classic;
  }
  SUBCASE("the CRC before ISO's") {
    set(Con, 0x40, 1);
  }
  SUBCASE("another data bit rate") {
    set(Dbtcfg, 0x001E0707);
    takesSlowOnes = true;
  }
  start(wanted);
  deliver(standard(1));
  deliver({2, false, false, 0, {}, true});
  deliver(fastFrame(3));
  bus.advanceBy(5ms);
  CHECK(seen.size() == (takesSlowOnes ? 2 : 1));
  CHECK(peer.errors().passive());
  CHECK((get(Bdiag1) & 0x10100000) == (takesSlowOnes ? 0x10000000 : 0x00100000));
}

TEST_CASE("a fast sender has to make up for its transceiver's delay") {
  for (const uint32_t tdc : {0x00020400, 0x00021000, 0x00000000}) {
    FdBench bench;
    IdealNode fastPeer(bench.bus, 500'000, 8'000'000);
    bench.peer.unplug();
    bench.set(Dbtcfg, 0x00020000);
    bench.set(Tdc, tdc);
    bench.start();
    bench.load(Fifo1, 1);
    bench.bus.advanceBy(1ms);
    CHECK(bench.seen.size() == (tdc == 0x00020400 ? 1 : 0));
  }
}

}  // namespace can_model::fd
