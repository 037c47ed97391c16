// The receiving end of a stream in a node: data frames, syncs and the requests for them.
#pragma once

#include <stdint.h>
#include <string.h>

#include "../base/secret.h"
#include "../protocol/message.h"
#include "node_state.h"

namespace canseal {
namespace detail {

// Where an Inbox keeps its messages, oldest first. Free places and unused bytes are zeros.
struct Shelf {
  uint8_t (*messages)[kMaxMessageBytes];
  uint8_t capacity;
};

class Inbound : public Link {
 public:
  // The worst that has happened since the last message or sync that verified.
  enum class Trouble : uint8_t {
    None,
    Overrun,  // that message replaced one that was unread
    Heard,    // the sender is there, but its counter is not known
    BadTag,
    GuessLimit,
    WrongKey,
    SecondSender,
  };

  static constexpr Direction kDirection = Direction::Open;
  static constexpr uint32_t kNever = 0xFFFFFFFF;

  Inbound(KeySlot& key, const Steps& table, const StreamSpec& settings, uint16_t channel)
      : Link(key, table, settings, channel, 0) {}

  bool synced() const { return hasCounter() && trouble_ != Trouble::SecondSender; }
  Trouble trouble() const { return trouble_; }

  uint32_t ageMillis() const {
    if (lastMessageAt_ == kNoMessage || keySlot == nullptr) {
      return kNever;
    }
    return keySlot->node->readClock(*keySlot->node) - lastMessageAt_;
  }

  // After about 24 days, or the clock's wrap would make an old message new.
  void forgetOldMessage(const uint32_t& now) {
    if (static_cast<uint8_t>(byteOf(now, 3) - byteOf(lastMessageAt_, 3)) >= 0x80) {
      lastMessageAt_ = kNoMessage;
    }
  }

  bool take(NodeState& node, const Frame& frame, Part part, Shelf shelf) {
    if (part != Part::Data) {
      takeSync(node, frame, part);
    } else if (unread_ == shelf.capacity && node.holdsBackAfter(lastMessageAt_)) {
      return false;
    } else {
      const Drop reason = takeData(node, frame, shelf);
      if (reason != kNoDrop) {
        node.drop(reason);
      }
    }
    return true;
  }

  bool deliver(Message& message, Shelf shelf) {
    const bool any = unread_ != 0;
    message.length = any ? spec.length : 0;
    memcpy(message.data, shelf.messages[0], kMaxMessageBytes);
    if (any) {
      removeOldest(shelf);
    }
    return any;
  }

  // A request is the same bytes all through one start, so it may repeat.
  void writeControl(NodeState& node, ControlData& data) {
    memcpy(data.request.epoch, node.self.epoch, control::kChallengeBytes);
    controlTag(node.self, nullptr, data.request.tag);
    dueInMillis = 2 * retryMillis + node.jitter();
    if (hasCounter()) {
      retryMillis = 0;
    } else if (retryMillis < kLongestRetryMillis) {
      retryMillis *= 2;
    }
    if (trouble_ >= Trouble::Heard && trouble_ < Trouble::WrongKey) {
      node.lingerMillis = NodeState::kLingerMillis;
    }
  }

  // Only an inbox of whole messages keeps track of these.
  static bool hearsOnlyBodies() { return false; }
  static bool lacksBuffer() { return false; }
  static void noteBuffer(bool /*fits*/) {}

  uint8_t guesses = 1;  // failed verifications that may still be risked

 protected:
  enum class Kept : uint8_t { Nothing, FirstHalf, SyncHead };

  static constexpr uint32_t kNoMessage = 0;
  static constexpr Drop kNoDrop = Drop::Count;
  static constexpr uint8_t kLongestRetryMillis = 192;
  static constexpr uint8_t kLastAccepted = 0xFF;  // one step behind the next counter
  static constexpr uint16_t kLockedOutMillis = 1000;

  CANSEAL_INLINE void takeSync(NodeState& node, const Frame& frame, Part part) {
    if (part == Part::SyncHead) {
      takeSyncHead(node, frame);
    } else {
      takeSyncTail(node, frame);
    }
  }

  // The same, in one copy for all the kinds of inbox that call it. True if the counter has moved.
  CANSEAL_OUTLINE bool takeSyncOfWhole(NodeState& node, const Frame& frame, Part part) {
    const Counter before = next;
    takeSync(node, frame, part);
    return before < next;
  }

  // Why a tag cannot be tried now, or kNoDrop.
  CANSEAL_INLINE Drop admitGuess(uint8_t cost) {
    if (!hasCounter()) {
      askForSync(Trouble::Heard);
      return Drop::NotSynced;
    }
    if (guesses < cost) {
      askForSync(Trouble::GuessLimit);
      return Drop::GuessLimit;
    }
    return kNoDrop;
  }

  CANSEAL_INLINE void noteMessage(const NodeState& node) {
    lastMessageAt_ = node.now != kNoMessage ? node.now : kNoMessage - 1;
  }

  Drop takeData(NodeState& node, const Frame& frame, Shelf shelf) {
    const uint8_t guessCost = node.guessMillis != 0 ? 1 : 0;
    const Drop refusal = admitGuess(guessCost);
    if (refusal != kNoDrop) {
      return refusal;
    }
    const uint8_t length = frame.dlc - trailerBytes();
    if (length > kMaxBodyBytes) {
      return Drop::WrongLength;
    }
    const uint8_t counterByte = frame.data[length + counterOffset()];
    const uint8_t lost = counterByte - next.wireByte();
    if (length != bodyBytes(counterByte)) {
      return Drop::WrongLength;
    }
    if (lost == kLastAccepted) {
      return Drop::Duplicate;
    }
    uint8_t opened[kMaxFrameBytes];  // the body, and the right tag, which is as secret
    Drop reason = Drop::BadTag;
    const uint8_t* const tag = frame.data + length + tagOffset();
    uint8_t(&print)[2] = kept_.data.tagPrints[counterByte % 2];
    if (verify(lost, frame.data, length, opened)) {
      print[0] = tag[0];
      print[1] = tag[1];
      reason = accept(node, opened, length, lost, shelf);
    } else {
      guesses -= guessCost;
      askForSync(Trouble::BadTag);  // the sender may have been reset
      if (lost == kLastAccepted - 1 && print[0] == tag[0] && print[1] == tag[1]) {
        reason = Drop::Replay;
      }
    }
    wipe(opened, sizeof opened);
    return reason;
  }

  // Tries the one counter that the frame's low byte allows, and moves past it on success.
  bool verify(uint8_t lost, const uint8_t* sealed, uint8_t length, uint8_t* opened) {
    const Counter before = next;
    if (lost != 0) {
      next.add(lost);
      phase = Phase::Running;
    }
    pass(sealed, opened, length);
    const uint8_t tagAt = length + tagOffset();
    if (!equalInConstantTime(opened + tagAt, sealed + tagAt, spec.tagBytes) || next.exhausted()) {
      next = before;
      return false;
    }
    next.add(1);
    return true;
  }

  Drop accept(NodeState& node, const uint8_t* body, uint8_t length, uint8_t lost, Shelf shelf) {
    const bool hadHalf = keeps_ == Kept::FirstHalf;
    const uint8_t offset = spec.length - length;  // not 0 for either half of a long message
    const bool isFirstHalf = offset != 0 && next.wireByte() % 2 != 0;
    settle();
    if (hadHalf && lost != 0) {
      node.drop(Drop::HalfUnfinished);
    }
    if (isFirstHalf) {
      memcpy(kept_.data.firstHalf, body, kMaxBodyBytes);
      keeps_ = Kept::FirstHalf;
      return kNoDrop;
    }
    if (offset != 0 && !(hadHalf && lost == 0)) {
      return Drop::HalfMissing;
    }
    const bool overrun = unread_ == shelf.capacity;
    if (overrun) {
      removeOldest(shelf);
      trouble_ = Trouble::Overrun;
    }
    uint8_t* const message = shelf.messages[unread_++];
    memcpy(message, kept_.data.firstHalf, offset);
    memcpy(message + offset, body, length);
    noteMessage(node);
    return overrun ? Drop::Unread : kNoDrop;
  }

  void removeOldest(Shelf shelf) {
    --unread_;
    if (shelf.capacity > 1) {
      memmove(shelf.messages[0], shelf.messages[1], size_t{unread_} * kMaxMessageBytes);
    }
    memset(shelf.messages[unread_], 0, kMaxMessageBytes);
  }

  // Like memcmp, of a sync's counter against the next one.
  CANSEAL_OUTLINE int leadOf(const uint8_t* counter) const {
    if (!hasCounter()) {
      return 1;
    }
    return next.exhausted() ? -1 : memcmp(counter, next.bigEndian(), Counter::kBytes);
  }

  // Usually a sync says what is known already, and that needs no cryptography. Such a one, or an
  // old one, matters only while something is wrong.
  void takeSyncHead(NodeState& node, const Frame& frame) {
    const int ahead = leadOf(frame.data);
    if (ahead > 0 || trouble_ >= (ahead < 0 ? Trouble::BadTag : Trouble::WrongKey)) {
      if (keeps_ == Kept::FirstHalf) {
        node.drop(Drop::HalfUnfinished);
      }
      memcpy(kept_.syncHead, frame.data, kMaxFrameBytes);
      keeps_ = Kept::SyncHead;
    } else if (ahead < 0) {
      node.drop(Drop::StaleSync);
    }
  }

  void takeSyncTail(NodeState& node, const Frame& frame) {
    if (keeps_ != Kept::SyncHead) {
      return hasCounter() ? void() : node.drop(Drop::BadControl);
    }
    keeps_ = Kept::Nothing;
    ControlData data;
    memcpy(data.frames[0], kept_.syncHead, kMaxFrameBytes);
    memcpy(data.frames[1], frame.data, kMaxFrameBytes);
    control::Challenge challenge = {control::Address::of(frame.id).node, {}};
    memcpy(challenge.epoch, data.sync.epoch, sizeof challenge.epoch);

    // With no counter, only an answer to this start's own challenge proves that it is no replay.
    const bool forUs = node.listenOnly || memcmp(&challenge, &node.self, sizeof challenge) == 0;
    const bool fresh = leadOf(data.sync.counter) >= 0 && (hasCounter() || forUs);
    // One that is not fresh is verified only to find out what is wrong, until that is known.
    const bool telling = trouble_ < (hasCounter() ? Trouble::SecondSender : Trouble::WrongKey) &&
                         (forUs || challenge.node == control::kUnsolicited);
    if (fresh || telling) {
      uint8_t expected[control::kSyncTagBytes];
      controlTag(challenge, data.sync.counter, expected);
      if (!tagMatches(expected, data.sync.tag, sizeof expected)) {
        note(Trouble::WrongKey);
        return node.drop(Drop::BadControl);
      }
      if (fresh) {
        return moveTo(node, data.sync.counter, forUs);
      }
      if (forUs) {
        suspectSecondSender(node, data.sync.counter);
      }
    }
    askForSync(Trouble::Heard);
    node.drop(Drop::StaleSync);
  }

  void moveTo(NodeState& node, const uint8_t* counter, bool answered) {
    next = Counter();
    next.setTop(counter, Counter::kBytes);
    phase = Phase::Running;
    settle();
    // A slow sender listens for a moment after it has answered, so other inboxes ask at once.
    for (Link* link = node.links; answered && link != nullptr; link = link->following) {
      if (!link->hasCounter()) {
        link->dueInMillis = 0;
      }
    }
  }

  // Moving back would let a recording in, so the sketch can only be told. A sender that is no more
  // than a few hundred counters behind soon catches up by itself.
  void suspectSecondSender(NodeState& node, const uint8_t* counter) {
    constexpr uint8_t kTopBytes = Counter::kBytes - 2;
    const bool farBehind = memcmp(counter, next.bigEndian(), kTopBytes) != 0 ||
                           next.bigEndian()[kTopBytes] - counter[kTopBytes] > 1;
    if (farBehind && node.now - lastMessageAt_ >= kLockedOutMillis) {
      trouble_ = Trouble::SecondSender;
      node.notice = Status::SecondSender;
    }
  }

  void settle() {
    retryMillis = 0;
    trouble_ = Trouble::None;
    keeps_ = Kept::Nothing;
  }

  void note(Trouble trouble) {
    if (trouble_ < trouble) {
      trouble_ = trouble;
    }
  }

  // The sender can be heard, so there is no reason to back off, unless it has another key. One that
  // has been quiet for long has just polled, and has room for the request now.
  void askForSync(Trouble trouble) {
    note(trouble);
    if (trouble_ < Trouble::WrongKey) {
      if (retryMillis > 2 * kFirstRetryMillis) {
        dueInMillis = 0;
      }
      retryMillis = kFirstRetryMillis;
    } else if (retryMillis == 0) {
      retryMillis = kLongestRetryMillis;
    }
  }

  Trouble trouble_ = Trouble::None;
  Kept keeps_ = Kept::Nothing;
  uint8_t unread_ = 0;
  uint32_t lastMessageAt_ = kNoMessage;
  // A sync that is worth keeping makes the rest useless, so they share their RAM.
  union {
    uint8_t syncHead[kMaxFrameBytes];
    struct {
      uint8_t firstHalf[kMaxBodyBytes];
      uint8_t tagPrints[2][2];  // of the last two frames, only to tell a replay from a forgery
    } data;
  } kept_ = {};
};

}  // namespace detail
}  // namespace canseal
