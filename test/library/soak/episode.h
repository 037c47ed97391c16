// Four nodes that share a key and a listen-only one, through spells of attack and of calm. G4 is
// judged in each calm.
#pragma once

#include <utility>

#include "attacker.h"
#include "site.h"

namespace soak {

class Episode {
 public:
  static constexpr const char* kGuarantees = "G1 to G4";

  Episode(uint64_t seed, Tally& tally)
      : dice_(seed), tally_(tally), oracle_(tally), attacker_(dice_, tally) {
    for (uint8_t number : {1, 2, 3, 200, 255}) {
      sites_.emplace_back(number, dice_, tally, oracle_);
    }
    sites_.back().board.role = NodeRole::ListenOnly;
    for (uint16_t stream = 0; stream < kStreams; ++stream) {
      addStream(stream);
    }
    for (Block& key : keys_) {
      std::generate(key.begin(), key.end(), [&] { return dice_.byte(); });
    }
  }

  static Events events() {
    return eventsWith({
        {&Tally::cutsInStart, "  inside an EEPROM write of begin()"},
        {&Tally::cutsInRollOver, "  inside an EEPROM write of poll()"},
        {&Tally::cutsInProvisioning, "  inside an EEPROM write of a provisioning or rotation"},
        {&Tally::corruptRecords, "epoch records corrupted"},
        {&Tally::rotations, "key rotations"},
        {&Tally::rollOvers, "sequence roll-overs into the next epoch"},
        {&Tally::epochCarries, "carries into an epoch's top byte"},
        {&Tally::exhaustions, "nodes that ran out of epochs and stopped"},
        {&Tally::recoveries, "recoveries of a stream at a receiver"},
        {&Tally::slowestMillis, "slowest recovery (ms)"},
        {&Tally::slowestListenerMillis, "slowest recovery of a listen-only node (ms)"},
        kGuesses,
    });
  }

  void run() {
    ++tally_.episodes;
    for (int round = 0; round < kRounds; ++round) {
      if (round != 0 && dice_.oneIn(4)) {
        ++tally_.rotations;
        keyInUse_ = (keyInUse_ + 1 + dice_.below(2)) % keys_.size();  // an old key may come back
      }
      for (uint32_t spells = 1 + dice_.below(4); spells != 0; --spells) {
        attack();
      }
      calm();
    }
    guessBlindly(sites_[1 + dice_.below(sites_.size() - 1)]);
  }

 private:
  static constexpr uint16_t kStreams = 6;
  static constexpr int kRounds = 8;
  static constexpr int kPollsPerMilli = 4;
  static constexpr int kSteadyMillis = 5 * kCalmSendMillis;

  // The time that docs/internals/testing.md states.
  static int limitMillis(const Board& board) {
    return 900 + 100 * static_cast<int>(board.receives.size());
  }

  void addStream(uint16_t index) {
    // Pairs of streams have one number, as a standard and an extended identifier.
    const CanId id = {0x120U + index / 2, index % 2 != 0};
    const Stream stream = anyStream(id, id.extended ? index : kChannelFromId, dice_);
    const size_t sender = index % (sites_.size() - 1);
    sites_[sender].board.sends.push_back(stream);
    for (size_t other = 0; other < sites_.size(); ++other) {
      if (other != sender && (other == sender + 1 || dice_.oneIn(3))) {
        sites_[other].board.receives.push_back(stream);
      }
    }
  }

  void attack() {
    attacker_.choosePlan(dice_.oneIn(3) ? &sites_[dice_.below(sites_.size())].board.can : nullptr);
    const uint32_t cutOdds = dice_.among({0, 1000, 100, 30});
    const uint32_t sendOdds = dice_.among({1, 3, 20});
    for (Site& site : sites_) {
      site.attacked = true;
      site.board.can.pollsPerFrame = dice_.below(4);
    }
    for (uint32_t millis = dice_.among({20, 150, 600}); millis != 0; --millis) {
      for (Site& site : sites_) {
        harass(site, cutOdds);
        for (size_t outbox = 0; outbox < site.board.outboxes.size(); ++outbox) {
          if (dice_.oneIn(sendOdds) && site.send(outbox) && dice_.oneIn(300)) {
            site.skipAhead(outbox);
          }
        }
      }
      passMillisecond([](Site&, size_t, int64_t) {});
    }
  }

  void harass(Site& site, uint32_t cutOdds) {
    if (!site.exhausted() && !site.holds(keys_[keyInUse_]) && dice_.oneIn(20)) {
      site.provision(keys_[keyInUse_], dice_.among({0, 8, 30, 150}));
    }
    if (site.running() && dice_.oneIn(cutOdds)) {
      site.cutPower();
      if (dice_.oneIn(3)) {
        site.corruptRecord();
      }
    }
    if (!site.running() && dice_.oneIn(4)) {
      site.start(dice_.among({0, 4, 12}));
      if (site.running()) {
        attacker_.greet(site.board.can, site.number);
      }
      if (site.running() && dice_.oneIn(3)) {
        site.board.node->setGuessInterval(0);  // so that more forgeries reach the cipher
      }
    }
    attacker_.meddle(site.board.can);
    auto& arrived = site.board.can.arrived;
    arrived.resize(std::min<size_t>(arrived.size(), 40));
  }

  // Every stream must deliver a new message in time, and from then on lose none.
  void calm() {
    attacker_.leave();
    for (Site& site : sites_) {
      site.attacked = false;
      site.board.eeprom.cutInWrite = 0;
      site.board.can.pollsPerFrame = 1;
      if (!site.holds(keys_[keyInUse_])) {
        site.provision(keys_[keyInUse_], 0);
      }
      if (!site.running()) {
        site.start(0);
      }
      if (kShortWindow && site.board.role == NodeRole::ListenOnly && site.running()) {
        site.board.node->setGuessInterval(0);  // or the window may pass while it waits for a guess
      }
    }
    std::vector<std::vector<int64_t>> firstNew(UINT8_MAX + 1);
    for (const Site& site : sites_) {
      for (const Stream& stream : site.board.receives) {
        firstNew[site.number].push_back(oracle_.messagesSent(stream.spec.id));
      }
    }
    for (int millis = 1, steady = 0; steady < kSteadyMillis; ++millis) {
      for (Site& site : sites_) {
        for (size_t outbox = 0; outbox < site.board.outboxes.size(); ++outbox) {
          if ((millis + outbox) % kCalmSendMillis == 0) {
            site.send(outbox);
          }
        }
      }
      passMillisecond([&](Site& site, size_t inbox, int64_t message) {
        const int64_t last = site.lastDelivered[inbox];
        if (last >= firstNew[site.number][inbox] && message != last + 1) {
          throw Breach("G4", "a stream that had recovered lost a message on an honest bus");
        }
        if (last < firstNew[site.number][inbox] && message >= firstNew[site.number][inbox]) {
          noteRecovery(site, millis);
        }
      });
      const bool recovered = std::all_of(sites_.begin(), sites_.end(), [&](const Site& site) {
        return hasRecovered(site, firstNew[site.number], millis);
      });
      steady += recovered ? 1 : 0;
    }
  }

  // Random frames, with the limit lifted.
  void guessBlindly(Site& site) {
    for (int guess = 0; guess < kBlindGuesses && site.running(); ++guess) {
      site.board.node->setGuessInterval(0);
      const Stream& stream = site.board.receives[dice_.below(site.board.receives.size())];
      for (const WireFrame& frame : forgery(stream, dice_)) {
        site.board.hear(frame);
      }
      do {
        site.poll([](size_t, int64_t) {});
      } while (!site.board.can.arrived.empty());
    }
  }

  void noteRecovery(const Site& site, uint64_t millis) {
    ++tally_.recoveries;
    uint64_t& slowest =
        site.board.role == NodeRole::Full ? tally_.slowestMillis : tally_.slowestListenerMillis;
    slowest = std::max(slowest, millis);
  }

  bool hasRecovered(const Site& site, const std::vector<int64_t>& firstNew, int millis) const {
    for (size_t inbox = 0; inbox < firstNew.size() && !site.exhausted(); ++inbox) {
      if (site.lastDelivered[inbox] < firstNew[inbox] &&
          !senderOf(site.board.receives[inbox]).exhausted()) {
        if (millis >= limitMillis(site.board)) {
          throw Breach("G4", "node " + std::to_string(site.number) +
                                 " still lacks a stream after " + std::to_string(millis) + " ms");
        }
        return false;
      }
    }
    return true;
  }

  const Site& senderOf(const Stream& stream) const {
    return *std::find_if(sites_.begin(), sites_.end(), [&](const Site& site) {
      return std::any_of(site.board.sends.begin(), site.board.sends.end(),
                         [&](const Stream& sent) { return sent.spec.id == stream.spec.id; });
    });
  }

  template <class OnDelivery>
  void passMillisecond(OnDelivery onDelivery) {
    for (int poll = 0; poll < kPollsPerMilli; ++poll) {
      for (Site& site : sites_) {
        site.board.eeprom.micros += 1000 / kPollsPerMilli;
        if (site.running()) {
          site.poll([&](size_t inbox, int64_t message) { onDelivery(site, inbox, message); });
          broadcast(site);
        }
      }
    }
  }

  void broadcast(Site& from) {
    for (const WireFrame& frame : from.board.can.sent) {
      ++tally_.frames;
      if (!isControlId(frame.id)) {
        oracle_.onWire(frame);
      }
      attacker_.record(frame);
      for (Site& to : sites_) {
        if (&to != &from) {
          attacker_.carry(frame, to.board.can);
        }
      }
    }
    from.board.can.sent.clear();
  }

  Dice dice_;
  Tally& tally_;
  Oracle oracle_;
  Attacker attacker_;
  std::deque<Site> sites_;
  std::array<Block, 3> keys_ = {};
  size_t keyInUse_ = 0;
};

}  // namespace soak
