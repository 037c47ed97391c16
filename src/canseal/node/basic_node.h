// A node on a secured bus: several streams, one key, and counters that survive resets.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "../base/inlining.h"
#include "../base/status.h"
#include "../cipher/cipher_id.h"
#include "../store/provisioning.h"
#include "../store/store_memory.h"
#include "control_scheduler.h"
#include "frame_routing.h"
#include "guess_limit.h"
#include "inbox.h"
#include "node_startup.h"
#include "outbox.h"
#include "plain_inbox.h"

namespace canseal {

enum class NodeRole : uint8_t {
  Full,
  // Sends nothing, so it cannot ask for a counter and takes the first valid sync. After its own
  // reset, and only then, it can be fed a recording.
  ListenOnly,
};

// Can is a driver with startSend(), pollSend(), receive() and receiveMatching(), as
// mcp2515::Driver has them. Eeprom and Clock are described at store::Memory. After begin(), no call
// takes longer than one message's cryptography. Not for use in an interrupt handler.
template <class Cipher, class Can, class Eeprom, class Clock>
class BasicNode {
 public:
  static constexpr uint16_t kDefaultSyncMillis = 800;
  static constexpr uint16_t kDefaultGuessMillis = 100;

  // Touches no hardware. The store takes kStoreBytes of EEPROM from `storeOffset`.
  constexpr BasicNode(Can& can, const Eeprom& eeprom, const Clock& clock, uint16_t storeOffset)
      : can_(can),
        memory_(eeprom, clock, storeOffset),
        scheduler_(kDefaultSyncMillis),
        guessLimit_(kDefaultGuessMillis),
        core_() {}
  BasicNode(const BasicNode&) = delete;
  BasicNode& operator=(const BasicNode&) = delete;

  // For a first try, before begin(): puts a key from the sketch into the store, unless it is there
  // already. It never replaces a key from `canseal provision`. If the EEPROM is ever erased, this
  // starts the same key's counters again; a provisioned key is erased with them.
  CANSEAL_MUST_CHECK Status storeTrialKey(const uint8_t (&key)[Cipher::kKeyBytes],
                                          uint8_t nodeNumber) {
    if (status_ == Status::Ok) {
      return Status::Busy;
    }
    return store::provision(memory_, {store::Origin::Trial, nodeNumber, CipherId<Cipher>::kValue,
                                      key, Cipher::kKeyBytes, 0, false});
  }

  // Loads the key, stores a new epoch and sets the controller's filters. Takes about 20 ms, and
  // up to two send timeouts for each Outbox if no other node acknowledges. After a
  // failure the node does nothing, and poll() and send() repeat the cause. Once it has succeeded,
  // another call changes nothing.
  CANSEAL_MUST_CHECK Status begin(NodeRole role = NodeRole::Full) {
    if (status_ != Status::Ok) {
      core_.listenOnly = role == NodeRole::ListenOnly;
      status_ = start();
    }
    return status_;
  }

  // Call it on every pass of loop(). It takes one frame from the controller, or else sends a sync
  // or a request that is due, or else prepares one stream's next frame. Ok, or why the node has
  // stopped. NoController and NotStarted from the driver pass once it runs again.
  Status poll() {
    if (status_ != Status::Ok) {
      return status_;
    }
    // Unless a frame waits behind it, the one on the wire can be left until there is time.
    if (passTime() || !core_.queue.empty()) {
      pump();
    }
    if (core_.needsEpoch) {
      raiseEpoch();
    }
    // Frames come first, since the controller holds only two, but a flood must not silence us.
    const Status taken = ++framesInARow_ < kMaxFramesInARow ? takeFrame() : Status::NoFrame;
    if (taken != Status::NoFrame) {
      return status_ != Status::Ok ? status_ : taken;
    }
    framesInARow_ = 0;
    // Preparing would hold up a frame that waits behind the one on the wire.
    if (scheduler_.queueDue(core_) || (core_.queue.empty() && !prepareOne())) {
      pump();
    }
    return status_;
  }

  // Seals the message and queues its frames. Ok does not mean that it has arrived. Busy means that
  // the queue is full and nothing was spent: poll() and try again.
  CANSEAL_MUST_CHECK Status send(Outbox<Cipher>& outbox, const void* payload, size_t length) {
    const uint8_t frames = outbox.framesPerMessage();
    Status status = makeRoom(frames);
    if (status == Status::Ok && !outbox.maySpend(core_)) {
      status = refuse();
    }
    if (status == Status::Ok) {
      status = outbox.seal(core_, payload, length);
    }
    return status == Status::Ok ? dispatch(frames) : status;
  }

  // An unsecured frame, in order with the rest. StreamClash on a secured or control identifier.
  CANSEAL_MUST_CHECK Status send(const Frame& frame) {
    if (!frame.id.valid()) {
      return Status::BadId;
    }
    if (frame.dlc > kMaxFrameBytes) {
      return Status::WrongLength;
    }
    if (core_.isSecured(frame.id) || core_.isControl(frame.id)) {
      return Status::StreamClash;
    }
    const Status status = makeRoom(1);
    if (status != Status::Ok) {
      return status;
    }
    core_.queue.slot(0) = frame;
    return dispatch(1);
  }

  // The verified message that poll() has left in the inbox, once. Otherwise false, and zeros. An
  // inbox holds only the newest, so ask after every poll().
  bool receive(Inbox<Cipher>& inbox, Message& message) { return inbox.deliver(message); }

  bool receive(PlainInbox& inbox, Frame& frame) {
    const bool full = inbox.link_.full;
    frame = full ? inbox.link_.frame : Frame();
    inbox.link_.full = false;
    return full;
  }

  // How often, since the node was constructed. It wraps at 65,536.
  uint16_t drops(Drop reason) const { return core_.drops.of(reason); }

  // From the store; 0 until begin() has read it.
  uint8_t number() const { return core_.self.node; }

  // Each Outbox syncs this often, plus up to 63 ms. It bounds the recovery of a listen-only node.
  void setSyncInterval(uint16_t millis) { scheduler_.setSyncInterval(millis); }

  // The node may fail one verification in this time, on average. 0 lifts the limit.
  void setGuessInterval(uint16_t millis) { guessLimit_.setInterval(millis); }

  // Before begin(), and alike on every node: the top 8 bits of the extended identifiers that
  // requests and syncs use.
  void setControlPrefix(uint8_t prefix) { core_.controlPrefix = prefix; }

 private:
  template <class>
  friend class Outbox;
  template <class>
  friend class Inbox;
  friend class PlainInbox;

  using Link = detail::Link;
  using Incoming = detail::Incoming<Cipher>;
  using Outgoing = detail::Outgoing<Cipher>;

  static constexpr uint8_t kMaxFramesInARow = 16;

  Status start() {
    Status status = detail::checkStreams(core_);
    if (status == Status::Ok) {
      status = detail::loadKey(core_, memory_);
    }
    if (status == Status::Ok) {
      status = detail::takeFreshEpoch(core_, memory_);
    }
    if (status == Status::Ok) {
      status = detail::setFilters(core_, can_);
    }
    for (Link* link = core_.links; link != nullptr && status == Status::Ok; link = link->next) {
      link->dueInMillis = core_.jitter();
      if (link->sends() && !core_.listenOnly) {
        // The sync goes first, or receivers would lose the first message after each reset.
        status = Outgoing::of(link).start(core_);
        while (!core_.queue.empty()) {
          pump();
        }
      }
    }
    lastMillis_ = memory_.millis();
    return status;
  }

  void raiseEpoch() {
    if (!core_.epochs.raising()) {
      status_ = core_.epochs.startRaising();
    } else {
      status_ = core_.epochs.advanceRaising(memory_);
      core_.needsEpoch = core_.epochs.raising();
    }
  }

  // False within the same millisecond.
  bool passTime() {
    const uint16_t elapsed = memory_.millis() - lastMillis_;
    if (elapsed == 0) {
      return false;
    }
    lastMillis_ += elapsed;
    scheduler_.passTime(core_.links, elapsed);
    guessLimit_.passTime(core_.links, elapsed);
    return true;
  }

  // Ok for any frame, NoFrame, or the controller's fault.
  Status takeFrame() {
    Frame frame;
    const Status status = can_.receive(frame);
    if (status == Status::WrongLength) {
      core_.drops.add(Drop::WrongLength);
      return Status::Ok;
    }
    if (status != Status::Ok) {
      return status;
    }
    if (core_.isControl(frame.id)) {
      detail::routeControl(core_, scheduler_, frame);
    } else {
      detail::routeData(core_, frame, guessLimit_.cost());
    }
    return Status::Ok;
  }

  // False if there was nothing to do.
  bool prepareOne() {
    for (Link* link = core_.links; link != nullptr; link = link->next) {
      if (link->sends() ? Outgoing::of(link).prepare() : Incoming::of(link).prepare()) {
        return true;
      }
    }
    return false;
  }

  Status makeRoom(uint8_t frames) {
    if (status_ != Status::Ok) {
      return status_;
    }
    if (core_.listenOnly) {
      return Status::ListenOnly;
    }
    const uint8_t needed = frames + scheduler_.slotsClaimed();
    if (core_.queue.room() < needed) {
      pump();
    }
    return core_.queue.room() >= needed ? Status::Ok : refuse();
  }

  Status refuse() {
    core_.drops.add(Drop::QueueFull);
    return Status::Busy;
  }

  Status dispatch(uint8_t frames) {
    core_.queue.commit(frames);
    pump();
    return Status::Ok;
  }

  CANSEAL_OUTLINE void pump() { core_.queue.pump(can_, core_.drops); }

  Can& can_;
  store::Memory<Eeprom, Clock> memory_;
  Status status_ = Status::NotStarted;
  uint8_t framesInARow_ = 0;
  uint16_t lastMillis_ = 0;
  detail::ControlScheduler<Cipher> scheduler_;
  detail::GuessLimit<Cipher> guessLimit_;
  detail::NodeCore<Cipher> core_;
};

}  // namespace canseal
