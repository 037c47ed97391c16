#include "can_model/fd_bench.h"

namespace can_model::fd {

TEST_CASE_FIXTURE(FdBench, "RAM holds the TEF, the TXQ and then the FIFOs") {
  set(Tef, 0x03000020);
  start();
  CHECK(next(Tef) == Ram);
  CHECK(next(Txq) == Ram + 4 * 12);
  CHECK(next(Fifo1) == next(Txq) + 4 * 16);
  CHECK(next(Fifo2) == next(Fifo1) + 4 * 72);
  start(Configuring);
  set(Con + 2, 0, 1);
  start();
  CHECK(next(Fifo1) == Ram);
}

TEST_CASE_FIXTURE(FdBench, "priority picks the queue, and only the TXQ sorts by identifier") {
  set(Fifo3, 0x00600080);
  start();
  load(Fifo1, 2, 0, false);
  load(Fifo1, 1, 0, false);
  load(Fifo3, 3, 0, false);
  load(Txq, 5, 0, false);
  load(Txq, 4, 0, false);
  std::vector<uint32_t> expected{4, 5, 3, 2, 1};
  SUBCASE("all equal") {}
  SUBCASE("FIFO 1 raised") {
    set(Fifo1 + 2, 0x61, 1);
    expected = {2, 1, 4, 5, 3};
  }
  set(Txreq, 0x0B);
  bus.advanceBy(1ms);
  CHECK(idsSeen() == expected);
  CHECK(get(Txreq) == 0);
  CHECK(status(Tef) == 0x0F);  // full, and the fifth was lost
  CHECK(get(next(Tef)) == expected[0]);
}

TEST_CASE("the TEF of an MCP2517FD keeps seven bits of the sequence number") {
  for (const auto variant : {Mcp2518::Variant::Mcp2517fd, Mcp2518::Variant::Mcp2518fd}) {
    FdBench bench(variant);
    bench.start();
    bench.load(Fifo1, 1, 0x12345600);
    bench.bus.advanceBy(1ms);
    CHECK(bench.get(Ram + 4) == (variant == Mcp2518::Variant::Mcp2517fd ? 0x5600 : 0x12345600));
  }
}

TEST_CASE_FIXTURE(FdBench, "an abort spares the frame on the wire, and keeps the others") {
  start();
  load(Fifo1, 1);
  load(Fifo1, 2);
  bus.advanceBy(5 * kBit);
  SUBCASE("by TXREQ") {
    set(Fifo1 + 1, 0, 1);
  }
  SUBCASE("by ABAT") {
    set(Con + 3, 0x08, 1);
  }
  CHECK(get(Txreq) == 2);
  bus.advanceBy(1ms);
  CHECK(seen.size() == 1);
  CHECK(status(Fifo1) == 0x183);
  set(Con + 3, 0, 1);
  set(Txreq, 2);
  bus.advanceBy(1ms);
  CHECK(idsSeen() == std::vector<uint32_t>{1, 2});
}

TEST_CASE("attempts are limited only under RTXAT") {
  struct Case {
    uint8_t con, attempts;
    int errors;
  };
  for (const Case& each : {Case{0x19, 0x00, 1}, Case{0x19, 0x20, 4}, Case{0x18, 0x00, 16}}) {
    FdBench bench;
    bench.chip.unplug();
    bench.set(Con + 2, each.con, 1);
    bench.set(Fifo1 + 2, each.attempts, 1);
    bench.start();
    bench.load(Fifo1, 1);
    bench.bus.advanceBy(3ms);
    CHECK(bench.chip.errors().transmit == 8 * each.errors);
    CHECK((bench.status(Fifo1) & 0xF0) == (each.con == 0x19 ? 0x30 : 0x20));
  }
}

TEST_CASE_FIXTURE(FdBench, "TXBWS leaves a pause after each frame") {
  start(0x40);
  load(Fifo1, 1);
  load(Fifo1, 2);
  bus.advanceBy(1ms);
  CHECK(seen.at(1).start - seen.at(0).end == (3 + 16) * kBit);
}

TEST_CASE_FIXTURE(FdBench, "a frame that outgrows its place is not sent, or is cut when received") {
  set(Fifo2, 0x03000000);
  start();
  SUBCASE("sent") {
    load(Txq, 1, kFdFlag | 9);
    bus.advanceBy(1ms);
    CHECK(seen.empty());
  }
  SUBCASE("received") {
    set(next(Fifo2) + 16, 7);
    deliver(fastFrame(1, 9));
    CHECK(get(next(Fifo2) + 12) == 0x08070605);
    CHECK(get(next(Fifo2) + 16) == 7);
  }
  CHECK((get(Bdiag1) >> 31) == 1);
}

TEST_CASE_FIXTURE(FdBench, "a received object has the identifier, flags, time stamp and data") {
  set(Fifo2, 0xE3000021);
  set(Int, 0x00020000);
  set(Tscon, 0x00010027);  // microseconds
  start();
  Frame frame = fastFrame(0x1ABCDEF0, 15);
  frame.extended = true;
  deliver(frame);
  const uint16_t object = next(Fifo2);
  CHECK(get(object) == (0x6AF | 0x0DEF0 << 11));
  CHECK(get(object + 4) == 0xDF);
  CHECK(get(object + 8) == 22);
  CHECK(get(object + 72) == 0x403F3E3D);
  CHECK(get(Tbc) == 522);
  CHECK(get(Vec) == 0x02400002);
  CHECK(chip.interruptAsserted());
  set(Fifo2 + 1, 1, 1);
  CHECK_FALSE(chip.interruptAsserted());
  CHECK(next(Fifo2) == object + 76);
}

TEST_CASE_FIXTURE(FdBench, "a frame goes to the first matching filter whose FIFO has room") {
  set(Fltobj + 4, 0x7FF);  // ignored, because filter 0 is on
  CHECK(get(Fltobj + 4) == 0);
  set(Fltcon, 0);
  for (const uint16_t filter : {Fltobj + 0, Fltobj + 8}) {
    set(filter, 0x120);
    set(filter + 4, 0x400007F0);
  }
  set(Fltcon, 0x8283);
  start();
  deliver(standard(0x130));
  deliver(extended(0x120 << 18));
  CHECK(status(Fifo3) == 0);
  for (uint32_t id = 0x120; id < 0x126; ++id) {
    deliver(standard(id));
  }
  CHECK(status(Fifo3) == 0x0F);
  CHECK(status(Fifo2) == 0x07);
  CHECK(get(next(Fifo2)) == 0x121);
  CHECK((get(next(Fifo2) + 4) >> 11) == 1);
}

TEST_CASE_FIXTURE(FdBench, "a FIFO can answer a remote frame") {
  set(Fifo1, 0xC0, 1);
  set(Fltcon, 0);
  set(Fltcon, 0x81);
  start();
  load(Fifo1, 2, 0, false);
  deliver({1, false, true});
  CHECK(idsSeen() == std::vector<uint32_t>{1, 2});
}

}  // namespace can_model::fd
