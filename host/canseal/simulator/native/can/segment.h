// One pair of CAN wires and the frame on it, stepped a bit at a time.
#pragma once

#include <functional>
#include <vector>

#include "can/bit_timing.h"
#include "can/frame.h"
#include "can/time.h"

namespace canseal::sim {

class Controller;

struct CompletedFrame {
  Frame frame;
  const Controller* sender;
  Time start;
  Time end;  // of the last end-of-frame bit
};

using FrameObserver = std::function<void(const CompletedFrame&)>;

// Where a frame went wrong for a node.
enum class Fault { NominalPhase, DataPhase, NoAcknowledgement };

class Segment {
 public:
  void add(Controller& node) { members_.push_back(&node); }
  void remove(Controller& node);
  bool isSending(const Controller& node) const;
  bool involves(const Controller& node) const;
  Time frameStart() const { return start_; }
  void observe(FrameObserver observer) { observers_.push_back(std::move(observer)); }
  void setStuckDominant(bool stuck, Time now);

  Time nextEvent(Time now) const;
  // To be called at exactly the time that nextEvent() gave.
  void step(Time now);

 private:
  struct Sender {
    Controller* node;
    EncodedFrame encoded;
    Time dominantFor;
    bool isFd;
    FdTiming fd;
  };

  Time earliestStart(const Controller& node) const;
  void startIfRequested(Time now);
  void endStuffedBit(Time now);
  bool driveBit(size_t index);
  bool frameIsSpoiled();
  bool fdFrameIsSpoiled(size_t index);
  template <typename Predicate>
  bool loseReceivers(Predicate cannotRead);
  bool inDataPhase() const;
  Fault faultHere() const { return inDataPhase() ? Fault::DataPhase : Fault::NominalPhase; }
  Time nextBitLength() const;
  void endTrailerBit(Time now);
  void checkAcknowledgement(Time now);
  void deliver();
  void complete(Time now);
  void destroyFrame(Time now, bool unacknowledged = false);

  std::vector<Controller*> members_;
  std::vector<FrameObserver> observers_;
  bool stuck_ = false;
  Time recessiveSince_{0};
  Time idleAt_{0};

  bool busy_ = false;
  Time start_{0};
  Time bit_{0};
  Time bitLength_{0};  // of the bit on the wire, where bit_ is that of the nominal rate
  Time bitEnd_{0};
  Bits wire_;
  int trailerBitsDone_ = 0;
  bool inTrailer_ = false;
  std::vector<Sender> senders_;
  std::vector<Controller*> receivers_;
  std::vector<Controller*> misreaders_;  // listening with the wrong bit timing or frame format
};

}  // namespace canseal::sim
