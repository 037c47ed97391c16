#include "can/controller.h"

#include <algorithm>

#include "can/bus.h"

namespace canseal::sim {
namespace {

constexpr int kIdleRunBits = 11;
constexpr int kIdleRunsToLeaveBusOff = 128;

}  // namespace

Controller::Controller(Bus& bus) : bus_(bus), segment_(&bus.shared_) {
  bus_.segments_.push_back(&privateSegment_);
  segment_->add(*this);
}

Controller::~Controller() {
  segment_->remove(*this);
  auto& segments = bus_.segments_;
  segments.erase(std::find(segments.begin(), segments.end(), &privateSegment_));
  bus_.reschedule();
}

Time Controller::now() const {
  return bus_.now();
}

std::optional<Bitrates> Controller::ratesOnBus() const {
  if (role_ == Role::Off || segment_ == &privateSegment_) {
    return std::nullopt;
  }
  const Time second = std::chrono::seconds(1);
  return Bitrates(second / timing_.bit, timing_.fd ? second / timing_.fd->dataBit : 0);
}

void Controller::setRole(Role role, BitTiming timing) {
  role_ = role;
  timing_ = timing;
  if (role == Role::Off || role == Role::ListenOnly) {
    errors_ = {};
    idleRunsNeeded_ = 0;
  }
  moveToOwnSegment();
}

void Controller::transmitRequestsChanged() {
  bus_.reschedule();
}

void Controller::setPlugged(bool plugged) {
  if (plugged == plugged_) {
    return;
  }
  plugged_ = plugged;
  if (role_ == Role::Loopback) {
    return;
  }
  const bool cutShort = segment_->isSending(*this);
  moveToOwnSegment();
  if (cutShort) {
    transmissionFailed(true);
  }
}

void Controller::moveToOwnSegment() {
  segment_->remove(*this);
  segment_ = plugged_ && role_ != Role::Loopback ? &bus_.shared_ : &privateSegment_;
  segment_->add(*this);
  awaitIdleBus();
  bus_.reschedule();
}

bool Controller::wantsToSend() const {
  return synchronised() && role_ != Role::ListenOnly && role_ != Role::Restricted &&
         hasFrameToSend();
}

void Controller::awaitIdleBus() {
  idleRunsNeeded_ = std::max(idleRunsNeeded_, 1);
  countingSince_ = now();
}

Time Controller::synchronisesAt(Time recessiveSince) const {
  if (role_ == Role::Off || idleRunsNeeded_ == 0) {
    return kNever;
  }
  return std::max(recessiveSince, countingSince_) + timing_.bit * kIdleRunBits * idleRunsNeeded_;
}

void Controller::countIdleRuns(Time recessiveSince) {
  const Time start = std::max(recessiveSince, countingSince_);
  if (role_ == Role::Off || idleRunsNeeded_ == 0 || now() <= start) {
    return;
  }
  const Time run = timing_.bit * kIdleRunBits;
  const auto runs = static_cast<int>(std::min<int64_t>((now() - start) / run, idleRunsNeeded_));
  idleRunsNeeded_ -= runs;
  countingSince_ = start + run * runs;
  if (idleRunsNeeded_ == 0 && errors_.busOff()) {
    errors_ = {};
    onErrorCountersChanged();
  }
  if (idleRunsNeeded_ == 0) {
    onSynchronised();
  }
}

void Controller::transmissionSucceeded() {
  sentLastFrame_ = true;
  errors_.countSent();
  onErrorCountersChanged();
  endTransmission(Outcome::Sent);
}

void Controller::transmissionFailed(bool counted) {
  sentLastFrame_ = true;
  if (counted && !breaksOff_) {
    errors_.countTransmitError();
  }
  if (errors_.busOff()) {
    idleRunsNeeded_ = kIdleRunsToLeaveBusOff;
    countingSince_ = now();
  }
  onErrorCountersChanged();
  endTransmission(Outcome::Error);
}

void Controller::receptionSucceeded(const Frame& frame) {
  if (role_ != Role::Restricted) {
    errors_.countReceived();
  }
  onErrorCountersChanged();
  onFrame(frame);
}

void Controller::receptionFailed(const Frame* fragment, bool flaggedFirst) {
  if (answers()) {
    errors_.countReceiveError(flaggedFirst);
    onErrorCountersChanged();
  }
  onReceiveError(fragment);
}

}  // namespace canseal::sim
