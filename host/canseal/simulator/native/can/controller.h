// What every CAN node shares: its place on the bus, its error state and the faults put on it.
#pragma once

#include "can/bit_timing.h"
#include "can/error_counters.h"
#include "can/frame.h"
#include "can/segment.h"
#include "can/time.h"

namespace canseal::sim {

class Bus;

class Controller {
 public:
  // The bus has to outlive the node.
  explicit Controller(Bus& bus);
  virtual ~Controller();
  Controller(const Controller&) = delete;
  Controller& operator=(const Controller&) = delete;

  // An unplugged node is alone on its own wires, so nothing acknowledges its frames.
  void unplug() { setPlugged(false); }
  void replug() { setPlugged(true); }

  // The next attempts that win arbitration end in a bit error; 32 in a row reach bus-off.
  void failTransmissions(int count) { forcedFailures_ = count; }

  // The transceiver lets go of the bus when it has been dominant for longer than this.
  void setDominantTimeout(Time timeout) { dominantTimeout_ = timeout; }

  const ErrorCounters& errors() const { return errors_; }

  // Nothing while the node is off or on wires of its own.
  std::optional<Bitrates> ratesOnBus() const;

 protected:
  // Restricted acknowledges, but sends neither frames nor error flags. ExternalLoopback sends on
  // the bus, and hears only itself.
  enum class Role { Off, ListenOnly, Restricted, Normal, Loopback, ExternalLoopback };
  enum class Outcome { Sent, LostArbitration, Error };

  Time now() const;
  const BitTiming& timing() const { return timing_; }
  // Whether the node is sending or receiving at this moment.
  bool inFrame() const { return segment_->involves(*this); }
  Time frameStart() const { return segment_->frameStart(); }
  // Of the frame whose failure is being reported.
  Fault fault() const { return fault_; }

  // The node stops its frame once it has won arbitration, unless only the trailer is left. That
  // ends in Outcome::Error, which is not counted against the node.
  void breakOff() { breaksOff_ = true; }
  bool brokeOff() const { return breaksOff_; }

  // Drops any frame in progress without a word. Off and ListenOnly clear the error counters.
  void setRole(Role role, BitTiming timing);

  // The node leaves the bus to others for this long after its own frame.
  void setPauseAfterSending(int bits) { pauseBits_ = bits; }

  // To be called whenever the answer of hasFrameToSend() may have changed.
  void transmitRequestsChanged();

 private:
  friend class Bus;
  friend class Segment;

  virtual bool hasFrameToSend() const = 0;
  virtual Frame beginTransmission() = 0;
  virtual void endTransmission(Outcome outcome) = 0;
  virtual void onFrame(const Frame& frame) = 0;
  // `fragment` is what arrived before the error, or null if the bit rate made nothing of it.
  virtual void onReceiveError(const Frame* /*fragment*/) {}
  virtual void onStartOfFrame() {}
  virtual void onErrorCountersChanged() {}
  // The node has seen the idle bus that it was waiting for. It must not change its role here.
  virtual void onSynchronised() {}
  // Whether the node acknowledges and flags errors in the frames of others.
  virtual bool answers() const { return role_ == Role::Normal; }

  void setPlugged(bool plugged);
  void moveToOwnSegment();

  bool synchronised() const { return role_ != Role::Off && idleRunsNeeded_ == 0; }
  bool wantsToSend() const;
  bool flagsErrors() const { return answers() && !errors_.passive(); }
  bool acknowledges() const { return answers() || role_ == Role::Restricted; }
  bool hearsItself() const { return role_ == Role::Loopback || role_ == Role::ExternalLoopback; }
  void awaitIdleBus();
  Time synchronisesAt(Time recessiveSince) const;
  void countIdleRuns(Time recessiveSince);

  void transmissionSucceeded();
  void transmissionFailed(bool counted);
  void receptionSucceeded(const Frame& frame);
  void receptionFailed(const Frame* fragment, bool flaggedFirst);

  Bus& bus_;
  Segment privateSegment_;  // for loopback, and for when the node is unplugged
  Segment* segment_;
  Role role_ = Role::Off;
  BitTiming timing_;
  ErrorCounters errors_;
  bool plugged_ = true;
  int forcedFailures_ = 0;
  Time dominantTimeout_ = kNever;
  int idleRunsNeeded_ = 0;  // runs of 11 recessive bits still to be seen before taking part
  Time countingSince_{0};
  bool sentLastFrame_ = false;
  Fault fault_ = Fault::NominalPhase;
  int pauseBits_ = 0;
  bool breaksOff_ = false;
};

}  // namespace canseal::sim
