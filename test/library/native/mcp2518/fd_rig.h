// The Arduino class on the simulator's register-level MCP2518FD, with one ideal peer.
#pragma once

#include <algorithm>
#include <vector>

#include "adapter/wiring.h"
#include "canseal/arduino/arduino_mcp2518fd.h"
#include "mcp2515/rig.h"

namespace canseal::test {

using Variant = sim::Mcp2518::Variant;

struct FdSetup {
  FdCrystal crystal = FdCrystal::MHz40;
  Variant variant = Variant::Mcp2518fd;
  uint32_t bitRate = Wires::kBitRate;
  uint32_t dataBitRate = Wires::kDataBitRate;
};

struct FdRig : FdWiring {
  explicit FdRig(const FdSetup& itsSetup = {})
      : FdWiring(static_cast<uint32_t>(itsSetup.crystal) * 1000000, itsSetup.variant,
                 itsSetup.bitRate, itsSetup.dataBitRate),
        setup(itsSetup),
        driver(10, itsSetup.crystal) {}

  Status restart(BusMode mode = BusMode::Normal) {
    return driver.begin(setup.bitRate, setup.dataBitRate, mode);
  }

  sim::Controller& model() { return chip; }
  void wait(sim::Time time) { bus.advanceBy(time); }

  void deliver(const sim::Frame& frame) {
    peer.send(frame);
    wait(800 * sim::Time(1s) / setup.bitRate);
  }

  // The first byte of each waiting frame.
  Bytes drain() {
    Bytes numbers;
    for (FdFrame frame{}; driver.receive(frame) == Status::Ok;) {
      numbers.push_back(frame.data[0]);
    }
    return numbers;
  }

  FdSetup setup;
  Mcp2518fd driver;
};

struct FdNetwork : FdRig {
  explicit FdNetwork(const FdSetup& itsSetup = {}) : FdRig(itsSetup) {
    REQUIRE(restart() == Status::Ok);
  }
};

inline FdFrame fdNumbered(uint8_t number, uint8_t length = 64, CanId id = standardId(0x123)) {
  FdFrame frame{id, false, true, true, length, {}};
  for (uint8_t i = 0; i < length; ++i) {
    frame.data[i] = number + 37 * i;
  }
  return frame;
}

inline sim::Frame wire(const FdFrame& frame) {
  sim::Frame result{frame.id.value, frame.id.extended, frame.remote, 0, {}, frame.fd, frame.fast};
  result.setLength(frame.length);
  std::copy(std::begin(frame.data), std::end(frame.data), result.data.begin());
  return result;
}

// True if the frame reaches the peer unchanged, and comes back unchanged.
inline bool passesBothWays(FdRig& rig, const FdFrame& frame) {
  if (rig.driver.send(frame) != Status::Ok || !(rig.peer.received().back() == wire(frame))) {
    return false;
  }
  rig.deliver(wire(frame));
  FdFrame got{};
  return rig.driver.receive(got) == Status::Ok && got.length == frame.length &&
         wire(got) == wire(frame);
}

}  // namespace canseal::test
