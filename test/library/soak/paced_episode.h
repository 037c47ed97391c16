// Four nodes, each with its own driver and pace, through spells of attack and of calm. Some inboxes
// never have a sender, and in some calms a node stays off.
#pragma once

#include "attacker.h"
#include "paced_site.h"

namespace soak {

class PacedEpisode {
 public:
  static constexpr const char* kGuarantees = "G1 to G4";

  PacedEpisode(uint64_t seed, Tally& tally)
      : dice_(seed), tally_(tally), oracle_(tally), attacker_(dice_, tally) {
    Block key;
    std::generate(key.begin(), key.end(), [&] { return dice_.byte(); });
    for (uint8_t number : {1, 2, 3, 255}) {
      sites_.emplace_back(wire_, number, dice_, tally, oracle_).board.provision(key);
    }
    for (uint16_t index = 0; index < kStreams; ++index) {
      addStream(index);
    }
    wire_.carry = [this](const Frame& frame, Controller& from) { broadcast(frame, from); };
  }

  static Events events() {
    return eventsWith({
        {&Tally::cutsInStart, "  inside an EEPROM write of begin()"},
        {&Tally::slowPasses, "passes of a slow loop"},
        {&Tally::unevenPasses, "passes of an uneven loop"},
        {&Tally::sleeps, "sleeps, with the clock standing still"},
        {&Tally::lateStreams, "streams constructed after begin()"},
        {&Tally::goneStreams, "streams destroyed while their node ran"},
        {&Tally::absences, "calms that an inbox spent without its sender"},
        {&Tally::recoveries, "recoveries of a stream at a receiver"},
        {&Tally::slowestMillis, "slowest recovery between tight loops (ms)"},
        {&Tally::slowestPacedMillis, "slowest recovery between any others (ms)"},
        {&Tally::losslessMessages, "messages that then had to arrive with none lost"},
        kGuesses,
    });
  }

  void run() {
    ++tally_.episodes;
    for (int round = 0; round < kRounds; ++round) {
      attack();
      calm();
    }
  }

 private:
  static constexpr uint16_t kStreams = 8;
  static constexpr uint16_t kSentStreams = 5;
  static constexpr int kRounds = 4;
  static constexpr int kSteadyMessages = 5;

  // One inbox in one calm.
  struct Watch {
    const PacedSite* receiver;
    const PacedSite* sender;  // null if nothing need arrive
    int64_t firstNew;
    uint64_t lastAtMillis;
    int messages;
  };

  // A polled controller keeps only two frames through a pause. Those of one stream can then keep
  // out another stream's, and its requests, for good.
  static bool hasRoomFor(const PacedSite& site, size_t inboxes, size_t outboxes) {
    return site.board.kind == DriverKind::Interrupts || site.loop == Loop::Tight || inboxes == 0 ||
           (inboxes == 1 && outboxes == 0);
  }

  // G4 is not judged for other streams. A burst of three messages outruns a polled receiver.
  static bool mustRecover(const PacedSite& receiver, const PacedSite& sender) {
    const bool outrun = receiver.board.kind != DriverKind::Interrupts && sender.sends.size() > 2 &&
                        receiver.receives.size() > 2;
    return !outrun && hasRoomFor(receiver, receiver.receives.size(), receiver.sends.size()) &&
           hasRoomFor(sender, sender.receives.size(), sender.sends.size());
  }

  // Its driver's queue and its inboxes hold all that can come in one pause.
  static bool keepsUp(const PacedSite& site) {
    return site.board.kind == DriverKind::Interrupts && site.pauseMillis <= 20;
  }

  // The time that docs/internals/testing.md states.
  static uint64_t limitMillis(const Watch& watch) {
    const uint64_t pauses = watch.receiver->pauseMillis + watch.sender->pauseMillis;
    return 900 + 100 * watch.receiver->receives.size() + PacedSite::kLatestJoinMillis + 20 * pauses;
  }

  void addStream(uint16_t index) {
    const CanId id = {0x120U + index / 2, index % 2 != 0};
    const Stream stream = anyStream(id, id.extended ? index : kChannelFromId, dice_);
    const size_t sender = dice_.below(sites_.size());
    const auto fits = [&](const PacedSite& site, size_t inboxes, size_t outboxes) {
      return dice_.oneIn(8) ||
             hasRoomFor(site, site.receives.size() + inboxes, site.sends.size() + outboxes);
    };
    // Three long messages fill the queue.
    if (index < kSentStreams && sites_[sender].sends.size() < 3 && fits(sites_[sender], 0, 1)) {
      sites_[sender].sends.push_back(stream);
    }
    for (size_t other = 0; other < sites_.size(); ++other) {
      if (other != sender && dice_.oneIn(2) && fits(sites_[other], 1, 0)) {
        sites_[other].receives.push_back(stream);
      }
    }
  }

  void attack() {
    attacker_.choosePlan(dice_.oneIn(3) ? &sites_[dice_.below(sites_.size())].board.can : nullptr);
    const uint32_t cutOdds = dice_.among({0, 1000, 200});
    for (uint32_t millis = dice_.among({150, 600, 1200}); millis != 0; --millis) {
      for (PacedSite& site : sites_) {
        site.attacked = true;
        if (site.running() && dice_.oneIn(cutOdds)) {
          site.cutPower();
        }
        if (!site.running() && dice_.oneIn(20)) {
          site.start();
        }
        if (dice_.oneIn(100)) {
          attacker_.greet(site.board.can, site.board.number);
        }
        attacker_.meddle(site.board.can);
      }
      wire_.run(1);
    }
  }

  // Every stream that has a sender must deliver a new message in time, and then go on.
  void calm() {
    attacker_.leave();
    const PacedSite* const absent = dice_.oneIn(2) ? &sites_[dice_.below(sites_.size())] : nullptr;
    for (PacedSite& site : sites_) {
      site.attacked = false;
      // A sleeper earns guesses only while it is awake, and a reset gives it one.
      const bool mayLackGuesses = site.loop == Loop::Sleeping && !site.receives.empty();
      if (site.running() && (&site == absent || mayLackGuesses)) {
        site.cutPower();
      }
      if (&site != absent && !site.running()) {
        site.start();
      }
    }
    watches_.clear();
    for (PacedSite& site : sites_) {
      const size_t first = watches_.size();
      for (const Stream& stream : site.receives) {
        const PacedSite* const sender = site.running() ? runningSenderOf(stream) : nullptr;
        tally_.absences += site.running() && sender == nullptr ? 1 : 0;
        const bool judged = sender != nullptr && mustRecover(site, *sender);
        watches_.push_back(
            {&site, judged ? sender : nullptr, oracle_.messagesSent(stream.spec.id), now(), 0});
      }
      site.onDelivery = [this, first, &site](size_t inbox, int64_t message) {
        noteDelivery(watches_[first + inbox], message, site.lastDelivered[inbox]);
      };
    }
    while (!allSteady()) {
      wire_.run(10);
    }
    for (PacedSite& site : sites_) {
      site.onDelivery = nullptr;
    }
  }

  void noteDelivery(Watch& watch, int64_t message, int64_t last) {
    if (watch.sender == nullptr || message < watch.firstNew) {
      return;
    }
    if (watch.messages++ == 0) {
      ++tally_.recoveries;
      const bool tight = watch.receiver->loop == Loop::Tight && watch.sender->loop == Loop::Tight;
      uint64_t& slowest = tight ? tally_.slowestMillis : tally_.slowestPacedMillis;
      slowest = std::max(slowest, now() - watch.lastAtMillis);
    } else if (keepsUp(*watch.receiver)) {
      ++tally_.losslessMessages;
      if (message != last + 1) {
        throw Breach("G4", watch.receiver->describe() + " lost a message of " +
                               watch.sender->describe() + " on an honest bus");
      }
    }
    watch.lastAtMillis = now();
  }

  bool allSteady() const {
    bool steady = true;
    for (const Watch& watch : watches_) {
      if (watch.sender == nullptr) {
        continue;
      }
      if (now() - watch.lastAtMillis > limitMillis(watch)) {
        throw Breach("G4", watch.receiver->describe() + " has had nothing from " +
                               watch.sender->describe() + " for " +
                               std::to_string(now() - watch.lastAtMillis) + " ms, after " +
                               std::to_string(watch.messages) + " messages");
      }
      steady = steady && watch.messages > kSteadyMessages;
    }
    return steady;
  }

  const PacedSite* runningSenderOf(const Stream& stream) const {
    for (const PacedSite& site : sites_) {
      for (const Stream& sent : site.sends) {
        if (sent.spec.id == stream.spec.id && site.running()) {
          return &site;
        }
      }
    }
    return nullptr;
  }

  void broadcast(const Frame& frame, const Controller& from) {
    ++tally_.frames;
    if (!isControlId(frame.id)) {
      oracle_.onWire(frame);
    }
    attacker_.record(frame);
    for (PacedSite& to : sites_) {
      if (&to.board.can != &from) {
        attacker_.carry(frame, to.board.can);
      }
    }
  }

  uint64_t now() const { return wire_.micros / 1000; }

  Dice dice_;
  Tally& tally_;
  Oracle oracle_;
  Attacker attacker_;
  Wire wire_;
  std::vector<Watch> watches_;
  std::deque<PacedSite> sites_;
};

}  // namespace soak
