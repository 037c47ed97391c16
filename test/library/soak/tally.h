// What a run has been through.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace soak {

struct Tally {
  uint64_t episodes = 0, frames = 0, seals = 0, deliveries = 0;
  uint64_t dropped = 0, duplicated = 0, delayed = 0, replayed = 0, flipped = 0, spliced = 0;
  uint64_t powerCuts = 0, cutsInStart = 0, cutsInRollOver = 0, cutsInProvisioning = 0;
  uint64_t corruptRecords = 0, rotations = 0, rollOvers = 0, epochCarries = 0, exhaustions = 0;
  uint64_t recoveries = 0, slowestMillis = 0, slowestListenerMillis = 0;
  uint64_t slowPasses = 0, unevenPasses = 0, sleeps = 0;
  uint64_t lateStreams = 0, goneStreams = 0, absences = 0, losslessMessages = 0;
  uint64_t slowestPacedMillis = 0;
  uint64_t guesses = 0, guessesOf28Bits = 0, longGuesses = 0, luckyGuesses = 0;

  // Only a fleet has these.
  uint64_t cutsInMigration = 0, cutsInOrder = 0, migrations = 0, oldFirmwareStarts = 0;
  uint64_t storesSearched = 0, abandonedKeys = 0, managerDeaths = 0, receipts = 0;
  uint64_t nodeKeySeals = 0, ordersReplayed = 0, replaysConfirmed = 0;
  uint64_t thefts = 0, hugeCounters = 0, lowCounters = 0, futureRequests = 0, answersPlayed = 0;
  uint64_t forgedOrders = 0, forgedInTime = 0, forgedLate = 0;
  uint64_t honestHandovers = 0, losslessHandovers = 0;
};

// A run in which one of its events stays 0 has not tested what it claims, and fails.
using Event = std::pair<uint64_t Tally::*, const char*>;
using Events = std::vector<Event>;

inline Events eventsWith(const Events& more) {
  Events events = {
      {&Tally::episodes, "episodes, each with new keys and streams"},
      {&Tally::frames, "frames sent by nodes"},
      {&Tally::seals, "nonces checked"},
      {&Tally::deliveries, "messages delivered"},
      {&Tally::dropped, "frames dropped"},
      {&Tally::duplicated, "frames duplicated"},
      {&Tally::delayed, "frames delayed and reordered"},
      {&Tally::replayed, "frames replayed"},
      {&Tally::flipped, "frames with a bit flipped"},
      {&Tally::spliced, "frames spliced or moved to another identifier"},
      {&Tally::powerCuts, "power cuts"},
  };
  events.insert(events.end(), more.begin(), more.end());
  return events;
}

}  // namespace soak
