// Bit timing, delay compensation and the check of the crystal.
#include <cmath>

#include "mcp2518/fd_rig.h"

namespace canseal::test {
namespace {

constexpr FdCrystal kCrystals[] = {FdCrystal::MHz4, FdCrystal::MHz20, FdCrystal::MHz40};
constexpr uint16_t kTdc = 0x00C;

int quantaOf(const mcp2518::PhaseTiming& phase) {
  return phase.beforeSample + phase.afterSample + 3;
}

void checkPhase(const mcp2518::PhaseTiming& phase, double clockHz, uint32_t rate) {
  CHECK(std::abs(clockHz / (phase.prescaler + 1) / quantaOf(phase) / rate - 1) < 0.0031);
  CHECK(std::abs(phase.beforeSample + 2 - 0.8 * quantaOf(phase)) <= 0.5);
  CHECK(phase.jumpWidth == phase.afterSample);
}

TEST_CASE("the registers are those of Microchip's table for 40 MHz") {
  struct Row {
    uint32_t rate, dataRate, nbtcfg, dbtcfg, tdc;
  };
  for (const Row& row : {Row{500000, 2000000, 0x003E0F0F, 0x000E0303, 0x00020F00},
                         Row{250000, 1000000, 0x007E1F1F, 0x001E0707, 0x00021F00},
                         Row{1000000, 4000000, 0x001E0707, 0x00060101, 0x00020700},
                         Row{125000, 500000, 0x00FE3F3F, 0x011E0707, 0x00023E00}}) {
    const FdNetwork network({FdCrystal::MHz40, Variant::Mcp2518fd, row.rate, row.dataRate});
    CHECK(network.chip.peekWord(0x004) == row.nbtcfg);
    CHECK(network.chip.peekWord(0x008) == row.dbtcfg);
    CHECK(network.chip.peekWord(kTdc) == row.tdc);
  }
}

TEST_CASE("every rate that is accepted is exact, fits its registers and is sampled near 80%") {
  int accepted = 0;
  for (const FdCrystal crystal : {FdCrystal::MHz20, FdCrystal::MHz40}) {
    const double clockHz = static_cast<int>(crystal) * 1e6;
    for (uint32_t rate = 5000; rate <= 8000000; rate += rate / 200) {
      const uint32_t nominal = rate <= 1000000 ? rate : 1000000;
      mcp2518::BitTiming timing{};
      if (mcp2518::computeBitTiming(crystal, nominal, rate, timing) == Status::Ok) {
        ++accepted;
        checkPhase(timing.nominal, clockHz, nominal);
        checkPhase(timing.data, clockHz, rate);
        CHECK((timing.nominal.afterSample < 128 && timing.data.afterSample < 16 &&
               timing.data.beforeSample < 32));
        CHECK((mcp2518::delayCompensation(timing.data) >> 8 & 0xFF) < 64);
      }
    }
  }
  CHECK(accepted > 1000);
}

TEST_CASE("frames pass on every crystal, at slow rates and at those that need compensation") {
  for (const FdCrystal crystal : kCrystals) {
    for (const auto& [rate, dataRate] :
         {std::pair{20000U, 20000U}, std::pair{125000U, 500000U}, std::pair{1000000U, 5000000U},
          std::pair{500000U, 8000000U}}) {
      FdRig rig({crystal, Variant::Mcp2518fd, rate, dataRate});
      if (crystal == FdCrystal::MHz20 && dataRate == 8000000) {
        CHECK(rig.restart() == Status::BitRateImpossible);
        continue;
      }
      REQUIRE(rig.restart() == Status::Ok);
      CHECK(passesBothWays(rig, fdNumbered(1)));
      CHECK(rig.driver.health().timing.data.prescaler == rig.chip.peek(0x00B));
    }
  }
}

TEST_CASE("an impossible rate is named, and a running driver goes on") {
  FdNetwork network;
  for (const auto& [rate, dataRate] :
       {std::pair{0U, 0U}, std::pair{500000U, 0U}, std::pair{2000000U, 500000U},
        std::pair{500000U, 250000U}, std::pair{2000000U, 2000000U}, std::pair{500000U, 3000000U},
        std::pair{500000U, 10000000U}, std::pair{500000U, UINT32_MAX}, std::pair{500U, 2000U}}) {
    CHECK(network.driver.begin(rate, dataRate) == Status::BitRateImpossible);
  }
  CHECK(passesBothWays(network, fdNumbered(1)));
}

TEST_CASE("a wrong crystal is measured, with the PLL off and without touching the bus") {
  for (const FdCrystal fitted : kCrystals) {
    FdRig rig({fitted});
    for (const FdCrystal named : kCrystals) {
      rig.driver.setCrystal(named);
      CHECK(rig.restart() == (named == fitted ? Status::Ok : Status::WrongCrystal));
      CHECK(std::abs(rig.driver.measuredCrystalHz() / 1e6 / static_cast<int>(fitted) - 1) < 0.03);
      if (named != fitted) {
        CHECK((rig.chip.peek(0xE00) & 1) == 0);
        CHECK((rig.chip.peek(0x002) >> 5) == 4);
        CHECK(rig.driver.send(fdNumbered(1)) == Status::NotStarted);
      }
    }
  }
}

TEST_CASE("wherever a long interrupt falls in begin(), the crystal is still right") {
  for (int transaction = 0; transaction < 12; ++transaction) {
    FdRig rig;
    rig.chip.skipOscillatorStart();
    rig.onSelect = [&rig, left = transaction]() mutable { rig.wait(left-- == 0 ? 20ms : 0ms); };
    rig.onMicros = [&rig, left = transaction]() mutable { rig.wait(left-- == 0 ? 20ms : 0ms); };
    CHECK(rig.restart() == Status::Ok);
  }
}

TEST_CASE("begin() names a bus that is never idle, and wakes a chip that sleeps") {
  FdRig rig;
  rig.bus.setStuckDominant(true);
  CHECK(rig.restart() == Status::BusBusy);
  CHECK(rig.bus.now() < 30ms);
  rig.bus.setStuckDominant(false);
  rig.chip.select();
  for (const uint8_t byte : {0x20, 0x03, 0x01}) {
    rig.chip.transfer(byte);
  }
  rig.chip.deselect();
  REQUIRE((rig.chip.peek(0xE00) & 0x04) != 0);
  REQUIRE(rig.restart() == Status::Ok);
  CHECK(passesBothWays(rig, fdNumbered(1)));
}

}  // namespace
}  // namespace canseal::test
