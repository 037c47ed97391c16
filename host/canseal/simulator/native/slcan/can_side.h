// The CAN controller inside the slcan adapter.
#pragma once

#include <deque>
#include <functional>
#include <utility>

#include "can/controller.h"

namespace canseal::sim::slcan {

// The bits of the F command's answer.
enum Status : uint8_t {
  ReceiveQueueFull = 0x01,
  TransmitQueueFull = 0x02,
  ErrorWarning = 0x04,
  DataOverrun = 0x08,
  ErrorPassive = 0x20,
  ArbitrationLost = 0x40,
  BusError = 0x80,
};

class CanSide : public Controller {
 public:
  enum class Mode { Closed, ListenOnly, Open };
  using Receiver = std::function<void(const Frame&, Time)>;

  CanSide(Bus& bus, Receiver receiver) : Controller(bus), receiver_(std::move(receiver)) {}

  Mode mode() const { return mode_; }
  // Closing drops the frames that wait.
  void setMode(Mode mode, Bitrates rates);

  // False if the queue is full.
  bool send(const Frame& frame);
  bool full() const { return queue_.size() >= kQueueFrames; }
  // Whether frames wait, and the bus has taken one lately.
  bool draining() const { return !queue_.empty() && now() - lastProgress_ < kPatience; }

  void flag(uint8_t status) { events_ |= status; }
  // Events are reported once, and the error state for as long as it lasts.
  uint8_t takeStatus();

 private:
  static constexpr size_t kQueueFrames = 32;
  static constexpr Time kPatience = std::chrono::milliseconds(250);

  bool hasFrameToSend() const override { return !queue_.empty(); }
  Frame beginTransmission() override;
  void endTransmission(Outcome outcome) override;
  void onFrame(const Frame& frame) override { receiver_(frame, now()); }
  void onReceiveError(const Frame* /*fragment*/) override { flag(BusError); }

  Receiver receiver_;
  Mode mode_ = Mode::Closed;
  std::deque<Frame> queue_;
  Time lastProgress_{0};
  uint8_t events_ = 0;
};

}  // namespace canseal::sim::slcan
