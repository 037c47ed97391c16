#include "slcan/can_side.h"

#include <algorithm>

namespace canseal::sim::slcan {

void CanSide::setMode(Mode mode, Bitrates rates) {
  mode_ = mode;
  if (mode == Mode::Closed) {
    queue_.clear();
    events_ = 0;
  }
  const Role role = mode == Mode::Open ? Role::Normal : Role::ListenOnly;
  setRole(mode == Mode::Closed ? Role::Off : role, BitTiming::ofBitrate(rates.first, rates.second));
}

bool CanSide::send(const Frame& frame) {
  if (full()) {
    flag(TransmitQueueFull);
    return false;
  }
  if (queue_.empty()) {
    lastProgress_ = now();
  }
  queue_.push_back(frame);
  transmitRequestsChanged();
  return true;
}

uint8_t CanSide::takeStatus() {
  if (std::max(errors().transmit, errors().receive) >= ErrorCounters::kWarning) {
    flag(ErrorWarning);
  }
  if (errors().passive()) {
    flag(ErrorPassive);
  }
  return std::exchange(events_, 0);
}

Frame CanSide::beginTransmission() {
  Frame frame = queue_.front();
  frame.errorPassive = frame.fd && errors().passive();
  return frame;
}

void CanSide::endTransmission(Outcome outcome) {
  if (outcome == Outcome::Sent) {
    queue_.pop_front();
    lastProgress_ = now();
  } else {
    flag(outcome == Outcome::Error ? BusError : ArbitrationLost);
  }
}

}  // namespace canseal::sim::slcan
