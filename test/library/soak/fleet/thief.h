// Holds the whole store of every board that has been stolen, and has recorded the bus.
#pragma once

#include "canseal/protocol/whole/whole_stream.h"
#include "fleet_site.h"
#include "manager.h"

namespace soak::fleet {

class Thief {
 public:
  Thief(const Network& network, std::deque<Site>& sites, Ledger& ledger, Dice& dice, Tally& tally)
      : network_(network),
        sites_(sites),
        ledger_(ledger),
        dice_(dice),
        tally_(tally),
        recordings_(network.flows.size()),
        lastSyncs_(network.flows.size()) {}

  // The node key also opens every Load that was ever sent to the board.
  void steal(const Site& site, const std::vector<Manager::Sealed>& orders) {
    const StoreImage image = site.image();
    nodeKey_ = image.nodeKey();
    for (size_t group = 0; group < GroupCount; ++group) {
      for (const Secret& key : network_.files[group].keys) {
        const auto opens = [&](const Manager::Sealed& order) {
          return order.groupKey == key && image.reveals(order.nodeKey);
        };
        if (image.reveals(key) || std::any_of(orders.begin(), orders.end(), opens)) {
          keys_[group].push_back(key);
          ledger_.keyStolen(key);
        }
      }
    }
  }

  void record(const Frame& frame) {
    const bool isControl = test::isControlId(frame.id);
    const uint32_t type = frame.id.value >> 8 & 3;
    for (size_t index = 0; index < network_.flows.size(); ++index) {
      const Flow& flow = network_.flows[index];
      if (isControl ? (frame.id.value >> 10 & kMaxChannel) == flow.channel() && type != kOrderType
                    : frame.id == flow.spec.id || frame.id == flow.sealId()) {
        recordings_[index].push_back(frame);
        if (isControl && type == kTailType) {
          collect(index, frame);
        }
      }
    }
  }

  // One trick, on a stream whose key it has had, and most often in the group that is rotating.
  void meddle(std::optional<size_t> rotating) {
    ledger_.watch(Ledger::kThief);
    size_t index = 0;
    do {
      index = dice_.below(network_.flows.size());
    } while (rotating && network_.flows[index].group != rotating && !dice_.oneIn(10));
    const Flow& flow = network_.flows[index];
    const std::vector<Secret>& keys = keys_[flow.group];
    if (keys.empty()) {
      return;
    }
    Site& target = sites_[flow.receivers[dice_.below(flow.receivers.size())]];
    if (dice_.oneIn(20)) {
      return forgeOrder(flow.group, target);
    }
    const Secret& secret = keys[keys.size() - 1 - dice_.below(std::min<size_t>(keys.size(), 2))];
    withKey(network_.files[flow.group].usesMac, secret,
            [&](const auto& key) { playTrick(key, index, target); });
  }

  // A board that has just started is played any answer that was collected for this start, or else
  // a stream's last sync, and the stream as it went on from there.
  void greet(Site& site) {
    const uint8_t number = network_.members[site.index].number;
    for (size_t flow = 0; flow < recordings_.size(); ++flow) {
      const auto found = answers_.find(placeOf(flow, number, ledger_.startEpoch(site.index)));
      if (found != answers_.end()) {
        ++tally_.answersPlayed;
        site.misled = true;
        play(flow, found->second, site);
      } else if (dice_.oneIn(3)) {
        play(flow, lastSyncs_[flow], site);
      }
    }
  }

 private:
  static constexpr uint32_t kRequestType = 0, kHeadType = 1, kTailType = 2;

  static uint64_t placeOf(uint64_t flow, uint64_t number, uint32_t epoch) {
    return flow << 32 | number << 24 | epoch;
  }

  void play(size_t flow, size_t first, Site& to) const {
    const Frames& frames = recordings_[flow];
    for (size_t at = first; at < std::min(first + 12, frames.size()); ++at) {
      to.can.hear(frames[at]);
    }
  }

  // Honest answers are for starts that have begun, so greet() never finds those.
  void collect(size_t flow, const Frame& tail) {
    const Frames& frames = recordings_[flow];
    if (frames.size() >= 2) {
      const Frame& head = frames[frames.size() - 2];
      const uint32_t asked = head.data[6] << 16 | head.data[7] << 8 | tail.data[0];
      answers_[placeOf(flow, tail.id.value & 0xFF, asked)] = lastSyncs_[flow] = frames.size() - 2;
    }
  }

  control::Challenge challengeOf(const Site& site, uint32_t startsAhead) const {
    control::Challenge challenge = {network_.members[site.index].number, {}};
    const Epoch epoch = Epoch::of(ledger_.startEpoch(site.index) + startsAhead);
    std::memcpy(challenge.epoch, epoch.bigEndian, sizeof challenge.epoch);
    return challenge;
  }

  template <class Algorithm>
  void playTrick(const Key<Algorithm>& key, size_t index, Site& target) {
    const Flow& flow = network_.flows[index];
    const uint32_t trick = dice_.below(8);
    if (trick == 0) {
      ++tally_.hugeCounters;
      target.blocked = true;
      hugeCounter_ += 4;
      sync(key, flow, {}, hugeCounter_, target);
      forge(key, flow, hugeCounter_, target);
    } else if (trick == 1) {
      ++tally_.lowCounters;
      const uint64_t counter = 2 * uint64_t{dice_.below(4)};
      sync(key, flow, challengeOf(target, 0), counter, target);
      forge(key, flow, counter, target);
    } else if (trick == 2 && sites_[flow.sender].running()) {
      for (const auto& sender : sites_[flow.sender].sketch->senders) {
        if (sender->flow == index) {
          forge(key, flow, sender->counter(), target);  // which the bus has shown
        }
      }
    } else {
      ++tally_.futureRequests;
      const control::Challenge challenge = challengeOf(target, 1 + dice_.below(3));
      uint8_t request[kMaxFrameBytes];
      std::memcpy(request, challenge.epoch, sizeof challenge.epoch);
      writeTag(key, flow, challenge, nullptr, request + sizeof challenge.epoch);
      sendControl(flow, kRequestType, challenge.node, request, sites_[flow.sender]);
    }
  }

  template <class Algorithm>
  static void writeTag(const Key<Algorithm>& key, const Flow& flow,
                       const control::Challenge& challenge, const uint8_t* counter, uint8_t* tag) {
    using WholeTag = detail::WholeControlTag<Algorithm>;
    flow.detached()
        ? control::writeTag<Algorithm, WholeTag>(key, flow.spec, challenge, counter, tag)
        : control::writeTag(key, flow.spec, challenge, counter, tag);
  }

  template <class Algorithm>
  static void sync(const Key<Algorithm>& key, const Flow& flow, const control::Challenge& challenge,
                   const Counter& counter, Site& to) {
    detail::ControlData data;
    std::memcpy(data.sync.counter, counter.bigEndian(), Counter::kBytes);
    std::memcpy(data.sync.epoch, challenge.epoch, sizeof challenge.epoch);
    writeTag(key, flow, challenge, data.sync.counter, data.sync.tag);
    sendControl(flow, kHeadType, challenge.node, data.frames[0], to);
    sendControl(flow, kTailType, challenge.node, data.frames[1], to);
  }

  static void sendControl(const Flow& flow, uint32_t type, uint8_t number, const uint8_t* data,
                          Site& to) {
    Frame frame = {test::controlId(flow.channel(), type, number), false, kMaxFrameBytes, {}};
    std::memcpy(frame.data, data, kMaxFrameBytes);
    to.can.hear(frame);
  }

  // A message of two frames may lack its second, so that a genuine one can take its place.
  template <class Algorithm>
  void forge(const Key<Algorithm>& key, const Flow& flow, uint64_t counter, Site& to) {
    tally_.forgedLate += ledger_.isExposed(to.index, flow.group) ? 0 : 1;
    const std::string text = kThiefsMark + anySecret(flow.spec.length - kThiefsMark.size(), dice_);
    Frame frame;
    Frame second;
    if (flow.detached()) {
      Sealer<Detached<Algorithm, kLongestPayload>> sealer(key, flow.detachedSpec());
      require(sealer.begin(counter) == Status::Ok &&
              sealer.seal(text.data(), text.size()) == Status::Ok);
      while (sealer.nextFrame(frame)) {
        to.can.hear(frame);
      }
      return;
    }
    Sealer<Algorithm> sealer(key, flow.spec);
    require(sealer.begin(counter) == Status::Ok &&
            sealer.seal(text.data(), text.size(), frame, second) == Status::Ok);
    to.can.hear(frame);
    if (second.dlc != 0 && !dice_.oneIn(3)) {
      to.can.hear(second);
    }
  }

  static void require(bool sealed) {
    if (!sealed) {
      throw std::logic_error("the thief has failed to seal a message");
    }
  }

  // For another board, but under a stolen node key or a stolen group's key.
  void forgeOrder(size_t group, Site& to) {
    ++tally_.forgedOrders;
    const KeyFile& file = network_.files[group];
    const auto step = static_cast<order::Step>(dice_.below(4));
    const order::Header header = anyHeader(step, file, file.newest() + dice_.oneIn(2), dice_);
    const order::Order sealed = sealOrder(
        network_.members[to.index].usesMac(), dice_.oneIn(2) ? nodeKey_ : keys_[group].back(),
        ledger_.startEpoch(to.index), header, anySecret(file.keyBytes, dice_));
    for (const Frame& piece : piecesFor(network_, to.index, sealed)) {
      to.can.hear(piece);
    }
  }

  const Network& network_;
  std::deque<Site>& sites_;
  Ledger& ledger_;
  Dice& dice_;
  Tally& tally_;
  std::array<std::vector<Secret>, GroupCount> keys_;
  Secret nodeKey_;  // of the last board
  uint64_t hugeCounter_ = 0xFFFFFF000000;
  std::vector<Frames> recordings_;  // by flow
  std::vector<size_t> lastSyncs_;
  std::unordered_map<uint64_t, size_t> answers_;  // where each begins in its recording
};

}  // namespace soak::fleet
