#include "can_model/fd_bench.h"

namespace can_model::fd {
namespace {

Bytes withCrc(Bytes bytes) {
  uint32_t remainder = 0xFFFF;
  for (size_t bit = 0; bit < 8 * bytes.size(); ++bit) {
    remainder = remainder << 1 ^ (bytes[bit / 8] >> (7 - bit % 8) & 1) << 16;
    remainder = (remainder ^ (remainder >> 16 != 0 ? 0x8005 : 0)) & 0xFFFF;
  }
  bytes.push_back(remainder >> 8);
  bytes.push_back(remainder);
  return bytes;
}

// The command and what came back, which together end in a right CRC if all is well.
Bytes readWithCrc(FdBench& bench, Bytes command, size_t length) {
  for (const uint8_t byte : bench.instruct(command, length + 2)) {
    command.push_back(byte);
  }
  return command;
}

}  // namespace

TEST_CASE_FIXTURE(FdBench, "RESET restores the registers and keeps the RAM") {
  set(Ram, 0x12345678);
  start();
  instruct({0, 0});
  CHECK(get(Con) == 0x04980760);
  CHECK(get(Vec) == 0x40400040);
  CHECK(get(Trec) == 0x00200000);
  CHECK(get(Fifo1) == 0x00600400);
  CHECK(get(Osc) == 0x460);
  CHECK(get(Ram) == 0x12345678);
}

TEST_CASE_FIXTURE(FdBench, "a power cut loses everything, and the oscillator takes time") {
  set(Ram, 0x12345678);
  start();
  chip.setPowered(false);
  CHECK(get(Con) == 0xFFFFFFFF);
  chip.setPowered(true);
  CHECK(get(Con) == 0);
  bus.advanceBy(3ms);
  CHECK(mode() == Configuring);
  CHECK(get(Ram) != 0x12345678);
}

TEST_CASE_FIXTURE(FdBench, "RAM takes only whole words, and wraps around") {
  instruct({0x2B, 0xFE, 1, 2, 3, 4, 5, 6, 7, 8});
  set(Ram, 0, 3);
  CHECK(get(0xBFC) == 0x04030201);
  CHECK(get(Ram) == 0x08070605);
}

TEST_CASE_FIXTURE(FdBench, "commands with a CRC count bytes in registers and words in RAM") {
  REQUIRE(withCrc({'1', '2', '3', '4', '5', '6', '7', '8', '9'}).back() == 0xE7);
  instruct(withCrc({0xA4, 0x00, 1, 9, 8, 7, 6}));
  instruct(withCrc({0xC4, 0x04, 5, 4, 3, 2}));
  instruct(withCrc({0xC0, 0x04, 0x01}));
  CHECK(readWithCrc(*this, {0xB4, 0x00, 2}, 8) == withCrc({0xB4, 0x00, 2, 9, 8, 7, 6, 5, 4, 3, 2}));
  CHECK(readWithCrc(*this, {0xB0, 0x04, 2}, 2) == withCrc({0xB0, 0x04, 2, 0x01, 0x0F}));
  CHECK(get(Crc) == 0);
}

TEST_CASE_FIXTURE(FdBench, "a wrong CRC is flagged, and stops only a safe write") {
  instruct({0xC0, 0x04, 0x01, 0, 0});
  CHECK(get(Nbtcfg) == 0x003E0F0F);
  CHECK((get(Crc) >> 16) == 1);
  set(Crc, 0);
  instruct({0xA0, 0x04, 1, 0x01, 0, 0});
  CHECK(get(Nbtcfg) == 0x003E0F01);
  CHECK((get(Crc) >> 16) == 1);
  set(Crc, 0x02000000);
  instruct({0xB0, 0x04, 1}, 2);
  CHECK((get(Crc) >> 16) == 0x202);
  CHECK(get(Int) == 0x200);
}

TEST_CASE("the PLL takes time to lock, and SPI must be slow until then") {
  Bus bus;
  Mcp2518 chip(bus, 4'000'000);
  bus.advanceBy(3ms);
  chip.setSpiClock(1'000'000);
  exchange(chip, {0x2E, 0x00, 0x01}, 0);
  CHECK(exchange(chip, {0x3E, 0x01}, 1)[0] == 0x04);
  chip.setSpiClock(8'000'000);
  CHECK(exchange(chip, {0x3E, 0x01}, 1)[0] == 0);
  bus.advanceBy(500us);
  CHECK(exchange(chip, {0x3E, 0x01}, 1)[0] == 0x05);
}

TEST_CASE_FIXTURE(FdBench, "SPI above 17 MHz corrupts what is written to RAM") {
  for (const uint32_t hertz : {17'000'000, 17'000'001}) {
    chip.setSpiClock(hertz);
    set(Ram, 7);
    CHECK((get(Ram) == 7) == (hertz == 17'000'000));
  }
}

TEST_CASE_FIXTURE(FdBench, "a wrong read shows only in its CRC, and a wrong index not even there") {
  start();
  chip.corruptReads({1, 2});
  const Bytes right = withCrc({0xB0, 0x04, 1, 0x0F});
  Bytes wrong = right;
  wrong[3] ^= 0x80;
  for (const Bytes& expected : {right, wrong, right, right}) {
    CHECK(readWithCrc(*this, {0xB0, 0x04, 1}, 1) == expected);
  }
  chip.misreportFifoIndex(1, 3);
  CHECK(readWithCrc(*this, {0xB0, 0x6D, 1}, 1) == withCrc({0xB0, 0x6D, 1, 3}));
  CHECK(status(Fifo2) == 0);
}

TEST_CASE_FIXTURE(FdBench, "ECC flags words that were not written under it, and flipped bits") {
  set(Ram + 4, 3);
  set(Ecccon, 1);
  set(Ram + 8, 3);
  for (const uint16_t address : {Ram + 0, Ram + 4, Ram + 8}) {
    get(address);
    CHECK(((get(Eccstat) & 6) != 0) == (address != Ram + 8));
    set(Eccstat, 0);
  }
  chip.flipRamBits(Ram + 8, 0x10);
  CHECK(get(Ram + 8) == 3);
  CHECK(get(Eccstat) == 0x04080002);
  set(Ram + 8, 3);
  chip.flipRamBits(Ram + 8, 0x10, false);
  CHECK(get(Ram + 8) == 0x13);
  CHECK(get(Eccstat) == 0x04080002);
  chip.flipRamBits(Ram + 8, 0x20);
  CHECK(get(Ram + 8) == 0x33);
  CHECK(get(Eccstat) == 0x04080006);
}

TEST_CASE_FIXTURE(FdBench, "IOCON loses its latches unless it is written byte by byte") {
  set(Iocon, 0x03000300);
  CHECK(get(Iocon) == 0x03000000);
  set(Iocon + 1, 3, 1);
  set(Iocon + 3, 3, 1);
  CHECK(get(Iocon) == 0x03030300);
}

}  // namespace can_model::fd
