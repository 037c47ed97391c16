#include "can_model/fd_bench.h"

namespace can_model::fd {

TEST_CASE_FIXTURE(FdBench, "a mode begins on an idle bus, and locks the configuration") {
  bus.setStuckDominant(true);
  start();
  CHECK(mode() == Configuring);
  bus.setStuckDominant(false);
  bus.advanceBy(11 * kBit);
  set(Nbtcfg, 0);
  set(Fifo1, 0);
  start(Classic);
  CHECK(mode() == Mixed);
  CHECK(get(Nbtcfg) == 0x003E0F0F);
  CHECK(get(Fifo1) == 0xE3000080);
}

TEST_CASE_FIXTURE(FdBench, "Configuration mode waits for the frame's end, and empties the FIFOs") {
  start();
  load(Fifo1, 1);
  load(Fifo1, 2);
  bus.advanceBy(5 * kBit);
  start(Configuring);
  CHECK(mode() == Mixed);
  bus.advanceBy(1ms);
  CHECK(mode() == Configuring);
  start();
  CHECK(status(Fifo1) == 7);
  CHECK(seen.size() == 1);
}

TEST_CASE("each mode sends, hears and acknowledges what the datasheet says") {
  struct Case {
    uint8_t mode;
    bool sends, hearsItself, acknowledges;
  };
  for (const Case& each : {Case{Mixed, true, false, true}, Case{Looped, false, true, false},
                           Case{LoopedOut, true, true, false}, Case{Listening, false, false, false},
                           Case{Restricted, false, false, true}}) {
    CAPTURE(each.mode);
    FdBench bench;
    bench.start(each.mode);
    bench.load(Fifo1, 1);
    bench.bus.advanceBy(500us);
    CHECK(bench.peer.received().size() == each.sends);
    CHECK((bench.status(Fifo2) & 1) == each.hearsItself);
    bench.deliver(fastFrame(2));
    CHECK((bench.peer.queued() == 0) == each.acknowledges);
  }
}

TEST_CASE_FIXTURE(FdBench, "the bus wakes a sleeping chip into Configuration mode") {
  set(Int, 0x40000000);
  start(Asleep);
  CHECK((get(Osc) & 0x404) == 0x004);
  deliver(standard(1));
  CHECK(chip.interruptAsserted());
  bus.advanceBy(3ms);
  CHECK((get(Osc) & 0x404) == 0x400);
  CHECK(mode() == Configuring);
}

TEST_CASE_FIXTURE(FdBench, "bus-off empties the transmit FIFOs, and ends by itself") {
  start();
  chip.failTransmissions(32);
  load(Fifo1, 1);
  advanceUntil([&] { return chip.errors().busOff(); });
  CHECK((get(Trec) & 0x200000) != 0);
  CHECK((get(Int) & 0xA000) == 0xA000);
  CHECK((status(Fifo1) & 4) != 0);
  bus.advanceBy(4ms);
  CHECK(get(Trec) == 0);
  CHECK((get(Bdiag1) & 0x800000) != 0);
  CHECK(seen.empty());
}

TEST_CASE_FIXTURE(FdBench, "an underflow restricts the chip until it is asked to send again") {
  set(Ecccon, 1);
  start();
  const uint16_t object = next(Fifo1);
  load(Fifo1, 1);
  SUBCASE("on request") {
    chip.underflowTransmissions(1);
  }
  SUBCASE("after an ECC error") {
    chip.flipRamBits(object + 8, 3);
  }
  bus.advanceBy(1ms);
  CHECK(mode() == Restricted);
  CHECK(get(Int) == 0x9008);
  CHECK(get(Trec) == 0);
  CHECK(peer.errors().receive == 1);
  set(object + 8, 0x04030201);
  start();
  bus.advanceBy(1ms);
  CHECK(peer.received() == std::vector{fastFrame(1)});
}

TEST_CASE("only the MCP2517FD underflows when a read of RAM pauses") {
  using Variant = Mcp2518::Variant;
  for (const Variant variant : {Variant::Mcp2517fd, Variant::Mcp2518fd}) {
    for (const Time pause : {8500ns, 8501ns}) {
      FdBench bench(variant);
      bench.start();
      bench.load(Fifo1, 1);
      bench.bus.advanceBy(20 * kBit);
      bench.chip.select();
      bench.chip.transfer(0x34);
      bench.chip.transfer(0x00);
      bench.bus.advanceBy(pause);
      bench.chip.deselect();
      bench.bus.advanceBy(1ms);
      CHECK((bench.mode() == Restricted) == (variant == Variant::Mcp2517fd && pause > 8500ns));
    }
  }
}

}  // namespace can_model::fd
