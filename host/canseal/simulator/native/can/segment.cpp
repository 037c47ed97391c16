#include "can/segment.h"

#include <algorithm>
#include <utility>

#include "can/controller.h"

namespace canseal::sim {
namespace {

constexpr int kErrorFlagBits = 6;
constexpr int kErrorDelimiterBits = 8;
constexpr int kSuspendTransmissionBits = 8;
constexpr int kTrailerBitsToAck = 2;

void erase(std::vector<Controller*>& nodes, const Controller& node) {
  nodes.erase(std::remove(nodes.begin(), nodes.end(), &node), nodes.end());
}

}  // namespace

void Segment::remove(Controller& node) {
  erase(members_, node);
  erase(receivers_, node);
  erase(misreaders_, node);
  const auto isNode = [&](const Sender& sender) { return sender.node == &node; };
  senders_.erase(std::remove_if(senders_.begin(), senders_.end(), isNode), senders_.end());
}

bool Segment::isSending(const Controller& node) const {
  return std::any_of(senders_.begin(), senders_.end(),
                     [&](const Sender& sender) { return sender.node == &node; });
}

bool Segment::involves(const Controller& node) const {
  const auto among = [&](const std::vector<Controller*>& nodes) {
    return std::find(nodes.begin(), nodes.end(), &node) != nodes.end();
  };
  return isSending(node) || among(receivers_) || among(misreaders_);
}

void Segment::setStuckDominant(bool stuck, Time now) {
  if (stuck == stuck_) {
    return;
  }
  stuck_ = stuck;
  if (busy_) {
    destroyFrame(now);
  }
  for (Controller* node : members_) {
    node->awaitIdleBus();
  }
}

Time Segment::earliestStart(const Controller& node) const {
  const int pause =
      std::max(node.pauseBits_, node.errors_.passive() ? kSuspendTransmissionBits : 0);
  return idleAt_ + node.timing_.bit * (node.sentLastFrame_ ? pause : 0);
}

Time Segment::nextEvent(Time now) const {
  if (busy_) {
    return bitEnd_;
  }
  Time next = kNever;
  if (stuck_) {
    return next;
  }
  for (const Controller* node : members_) {
    next = std::min(next, node->synchronisesAt(recessiveSince_));
    if (node->wantsToSend()) {
      // A frame starts on the bit clock, which the last frame synchronised.
      const Time bit = node->timing_.bit;
      const Time wait = std::max(now, earliestStart(*node)) - idleAt_;
      next = std::min(next, idleAt_ + bit * ((wait + bit - Time(1)) / bit));
    }
  }
  return next;
}

void Segment::step(Time now) {
  if (!busy_) {
    startIfRequested(now);
  } else if (inTrailer_) {
    endTrailerBit(now);
  } else {
    endStuffedBit(now);
  }
  bitLength_ = nextBitLength();
  bitEnd_ = now + bitLength_;
}

bool Segment::inDataPhase() const {
  const size_t rateSwitch = senders_.empty() ? 0 : senders_.front().encoded.rateSwitch;
  return rateSwitch != 0 && wire_.size() > rateSwitch && trailerBitsDone_ == 0;
}

// The rate changes at the sample points of BRS and of the CRC delimiter.
Time Segment::nextBitLength() const {
  if (senders_.empty() || senders_.front().encoded.rateSwitch == 0) {
    return bit_;
  }
  const FdTiming& fd = senders_.front().fd;
  if (wire_.size() == senders_.front().encoded.rateSwitch) {
    return fd.nominalSample + fd.dataBit - fd.dataSample;
  }
  if (!inDataPhase()) {
    return bit_;
  }
  return inTrailer_ ? fd.dataSample + bit_ - fd.nominalSample : fd.dataBit;
}

void Segment::startIfRequested(Time now) {
  for (Controller* node : members_) {
    node->countIdleRuns(recessiveSince_);
  }
  const auto ready = [&](const Controller* node) {
    return node->wantsToSend() && earliestStart(*node) <= now;
  };
  const auto first = std::find_if(members_.begin(), members_.end(), ready);
  if (first == members_.end()) {
    return;
  }

  const Controller* starter = *first;
  busy_ = true;
  inTrailer_ = false;
  trailerBitsDone_ = 0;
  start_ = now;
  bit_ = starter->timing_.bit;
  wire_.clear();
  // A copy, because a node that wakes up joins the segment afresh.
  for (Controller* node : std::vector(members_)) {
    const bool follows = node->timing_.canFollow(bit_);
    if (node == starter || (follows && ready(node))) {
      node->breaksOff_ = false;
      const Frame frame = node->beginTransmission();
      const FdTiming fd = node->timing_.fd.value_or(FdTiming{});
      senders_.push_back({node, encode(frame, fd.iso), Time(0), frame.fd, fd});
    } else if (node->synchronised() && !node->hearsItself()) {
      (follows ? receivers_ : misreaders_).push_back(node);
    }
    node->sentLastFrame_ = false;
    node->fault_ = Fault::NominalPhase;
    node->onStartOfFrame();
  }
}

// The wired AND of what the senders' transceivers let through.
bool Segment::driveBit(size_t index) {
  bool level = kRecessive;
  for (Sender& sender : senders_) {
    const bool dominant = sender.encoded.bits[index] == kDominant;
    sender.dominantFor = dominant ? sender.dominantFor + bitLength_ : Time(0);
    const bool timedOut = sender.node->role_ != Controller::Role::Loopback &&
                          sender.dominantFor > sender.node->dominantTimeout_;
    if (dominant && !timedOut) {
      level = kDominant;
    }
  }
  return level;
}

void Segment::endStuffedBit(Time now) {
  const size_t index = wire_.size();
  const bool level = driveBit(index);
  wire_.push_back(level);

  for (size_t i = senders_.size(); i-- > 0;) {
    Controller& node = *senders_[i].node;
    if (senders_[i].encoded.bits[index] == level) {
      continue;
    }
    const bool lost = level == kDominant && index < senders_[i].encoded.arbitrationEnd;
    if (!lost && !node.errors_.passive()) {
      destroyFrame(now);
      return;
    }
    senders_.erase(senders_.begin() + static_cast<ptrdiff_t>(i));
    if (lost) {
      if (!node.hearsItself()) {
        receivers_.push_back(&node);
      }
      node.breaksOff_ = false;
      node.endTransmission(Controller::Outcome::LostArbitration);
    } else {
      node.transmissionFailed(true);
    }
  }

  if (senders_.empty()) {
    destroyFrame(now);
    return;
  }
  const Sender& sender = senders_.front();
  const size_t arbitrationEnd = sender.encoded.arbitrationEnd;
  if ((index == arbitrationEnd && frameIsSpoiled()) || (sender.isFd && fdFrameIsSpoiled(index)) ||
      (sender.node->breaksOff_ && index >= arbitrationEnd)) {
    destroyFrame(now);
  } else {
    inTrailer_ = wire_.size() == sender.encoded.bits.size();
  }
}

// Turns receivers into misreaders. True if one of them answers with an error flag.
template <typename Predicate>
bool Segment::loseReceivers(Predicate cannotRead) {
  bool flagged = false;
  for (Controller* node : std::vector(receivers_)) {
    if (cannotRead(node->timing_.fd)) {
      erase(receivers_, *node);
      misreaders_.push_back(node);
      node->fault_ = faultHere();
      flagged = flagged || node->flagsErrors();
    }
  }
  return flagged;
}

// A mismatch strikes at the first bit that shows it: FDF, the first fast bit, or the CRC's last.
bool Segment::fdFrameIsSpoiled(size_t index) {
  using Fd = std::optional<FdTiming>;
  const Sender& sender = senders_.front();
  if (index == sender.encoded.arbitrationEnd) {
    return loseReceivers([](const Fd& fd) { return !fd; });
  }
  if (sender.encoded.rateSwitch != 0 && index == sender.encoded.rateSwitch + 1) {
    const bool flagged = loseReceivers(
        [&](const Fd& fd) { return !fd || !closeEnough(fd->dataBit, sender.fd.dataBit); });
    return flagged || !sender.fd.readsOwnBits;
  }
  return index + 1 == sender.encoded.bits.size() &&
         loseReceivers([&](const Fd& fd) { return !fd || fd->iso != sender.fd.iso; });
}

// Faults with no bit of their own all strike at the first bit after arbitration.
bool Segment::frameIsSpoiled() {
  bool spoiled = std::any_of(misreaders_.begin(), misreaders_.end(),
                             [](const Controller* node) { return node->flagsErrors(); });
  for (const Sender& sender : senders_) {
    if (sender.node->forcedFailures_ > 0) {
      --sender.node->forcedFailures_;
      spoiled = true;
    }
    spoiled = spoiled || !sender.node->timing_.legal;
  }
  return spoiled;
}

void Segment::endTrailerBit(Time now) {
  ++trailerBitsDone_;
  if (trailerBitsDone_ == kTrailerBitsToAck) {
    checkAcknowledgement(now);
  } else if (trailerBitsDone_ == kTrailerBits - 1) {
    deliver();  // a frame is valid for its receivers one bit before it is for its sender
  } else if (trailerBitsDone_ == kTrailerBits) {
    complete(now);
  }
}

void Segment::checkAcknowledgement(Time now) {
  if (!senders_.empty() && senders_.front().node->hearsItself()) {
    receivers_.push_back(senders_.front().node);
  } else if (std::none_of(receivers_.begin(), receivers_.end(),
                          [](const Controller* node) { return node->acknowledges(); })) {
    // A passive error flag is recessive, so nodes that only listen still see a whole frame.
    if (std::all_of(senders_.begin(), senders_.end(),
                    [](const Sender& sender) { return sender.node->errors_.passive(); })) {
      deliver();
    }
    destroyFrame(now, true);
  }
}

void Segment::deliver() {
  const Frame frame = decode(wire_);
  for (Controller* node : std::exchange(receivers_, {})) {
    node->receptionSucceeded(frame);
  }
  for (Controller* node : std::exchange(misreaders_, {})) {
    node->receptionFailed(nullptr, false);
  }
}

void Segment::complete(Time now) {
  busy_ = false;
  recessiveSince_ = now - bit_ * (kTrailerBits - kTrailerBitsToAck);
  idleAt_ = now + bit_ * kIntermissionBits;
  const std::vector<Sender> senders = std::exchange(senders_, {});
  for (const Sender& sender : senders) {
    sender.node->transmissionSucceeded();
  }
  if (senders.empty()) {
    return;
  }
  for (const FrameObserver& observer : observers_) {
    observer({decode(wire_), senders.front().node, start_, now});
  }
}

void Segment::destroyFrame(Time now, bool unacknowledged) {
  const Fault fault = unacknowledged ? Fault::NoAcknowledgement : faultHere();
  // Receivers learn of the error from the first flag, and answer it with their own.
  const bool echoed = std::any_of(receivers_.begin(), receivers_.end(),
                                  [](const Controller* node) { return node->flagsErrors(); });
  busy_ = false;
  recessiveSince_ = now + bit_ * kErrorFlagBits * (echoed ? 2 : 1);
  idleAt_ = recessiveSince_ + bit_ * (kErrorDelimiterBits + kIntermissionBits);

  const Frame fragment = decode(wire_);
  for (Controller* node : std::exchange(receivers_, {})) {
    node->fault_ = fault;
    node->receptionFailed(&fragment, false);
  }
  for (Controller* node : std::exchange(misreaders_, {})) {
    node->receptionFailed(nullptr, node->flagsErrors());
  }
  for (const Sender& sender : std::exchange(senders_, {})) {
    sender.node->fault_ = fault;
    sender.node->transmissionFailed(!unacknowledged || !sender.node->errors_.passive());
  }
}

}  // namespace canseal::sim
