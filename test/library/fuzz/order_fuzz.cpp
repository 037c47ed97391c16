// Raw pieces, and sealed orders of any content, whole, altered or replayed, into a node of a fleet.
#include "fleet_rig.h"

namespace {

using namespace fuzz;

Bytes provisioned(uint8_t groups, uint8_t width) {
  FleetRig rig;
  INVARIANT(rig.provision(groups, width, keyNamed(0), 0, false) == Status::Ok);
  INVARIANT(rig.start() == Status::Ok);
  return rig.eeprom.cells;
}

// Whatever the orders and cuts have left, the node runs, on the key that its store has in use.
void restart(FleetRig& rig) {
  const std::optional<Holdings> held = holdingsOf(rig.image());
  INVARIANT(held.has_value() && rig.start() == Status::Ok && holdingsOf(rig.image()) == held);
  rig.checkKeyInUse(held.value_or(Holdings()));
  rig.checkSparesErased();
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  FuzzedDataProvider input(data, size);
  static const Bytes kStores[] = {provisioned(1, 16), provisioned(2, 16), provisioned(3, 32)};
  FleetRig rig;
  rig.eeprom.cells = kStores[input.ConsumeIntegralInRange(0, 2)];
  restart(rig);
  std::vector<std::vector<Frame>> orders;
  while (input.remaining_bytes() != 0) {
    const auto choice = input.ConsumeIntegral<uint8_t>();
    std::vector<Frame> frames;
    if (choice % 8 < 4) {
      frames = orders.emplace_back(rig.sealAnyOrder(input));
    } else if (choice % 8 < 6 && !orders.empty()) {
      frames = orders[input.ConsumeIntegral<uint8_t>() % orders.size()];
    } else if (choice % 8 < 7) {
      input.ConsumeData(frames.emplace_back(rig.pieceFrame()).data, kMaxFrameBytes);
    } else {
      restart(rig);
    }
    // One more frame comes before any of the pieces, or in its place.
    if (choice >= 0x80 && !frames.empty()) {
      const auto any = [&] { return input.ConsumeIntegral<uint8_t>() % frames.size(); };
      const Frame other = altered(frames[any()], input);
      const size_t place = any();
      frames.insert(frames.begin() + static_cast<int>(place), (choice & 0x40) != 0 ? 1 : 0, other);
      frames[place] = other;
    }
    for (const Frame& frame : frames) {
      rig.give(frame, input);
      if (!rig.running()) {
        restart(rig);
      }
    }
  }
  return 0;
}
