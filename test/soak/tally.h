// What a run has been through.
#pragma once

#include <cstdint>

// A run in which one of these stays 0 has not tested what it claims, and fails.
// clang-format off
#define SOAK_EVENTS(EVENT) \
  EVENT(episodes, "episodes, each with new keys and streams") \
  EVENT(frames, "frames sent by nodes") \
  EVENT(seals, "nonces checked") \
  EVENT(deliveries, "messages delivered") \
  EVENT(dropped, "frames dropped") \
  EVENT(duplicated, "frames duplicated") \
  EVENT(delayed, "frames delayed and reordered") \
  EVENT(replayed, "frames replayed") \
  EVENT(flipped, "frames with a bit flipped") \
  EVENT(spliced, "frames spliced or moved to another identifier") \
  EVENT(powerCuts, "power cuts") \
  EVENT(cutsInStart, "  inside an EEPROM write of begin()") \
  EVENT(cutsInRollOver, "  inside an EEPROM write of poll()") \
  EVENT(cutsInProvisioning, "  inside an EEPROM write of a provisioning or rotation") \
  EVENT(corruptRecords, "epoch records corrupted") \
  EVENT(rotations, "key rotations") \
  EVENT(rollOvers, "sequence roll-overs into the next epoch") \
  EVENT(epochCarries, "carries into an epoch's top byte") \
  EVENT(exhaustions, "nodes that ran out of epochs and stopped") \
  EVENT(recoveries, "recoveries of a stream at a receiver") \
  EVENT(slowestMillis, "slowest recovery (ms)") \
  EVENT(slowestListenerMillis, "slowest recovery of a listen-only node (ms)") \
  EVENT(guesses, "24-bit tags tried on frames that no sender sealed")
// clang-format on

namespace soak {

struct Tally {
#define SOAK_FIELD(name, meaning) uint64_t name = 0;
  SOAK_EVENTS(SOAK_FIELD)
#undef SOAK_FIELD
  uint64_t luckyGuesses = 0;
};

}  // namespace soak
