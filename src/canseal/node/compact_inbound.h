// The receiving end of a stream in the compact layout: its data frames and its messages.
#pragma once

#include <stdint.h>
#include <string.h>

#include "../base/secret.h"
#include "../protocol/message.h"
#include "inbound.h"

namespace canseal {
namespace detail {

// Where an Inbox keeps its messages, oldest first. Free places and unused bytes are zeros.
struct Shelf {
  uint8_t (*messages)[kMaxMessageBytes];
  uint8_t capacity;
};

class CompactInbound : public Inbound {
 public:
  using Inbound::Inbound;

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

 private:
  static constexpr uint8_t kLastAccepted = 0xFF;  // one step behind the next counter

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
};

template <uint8_t kMessages>
class ShelvedInbound : public CompactInbound {
 public:
  using CompactInbound::CompactInbound;

  bool take(NodeState& node, const Frame& frame, Part part) {
    return CompactInbound::take(node, frame, part, Shelf{messages_, kMessages});
  }

  bool deliver(Message& message) {
    return CompactInbound::deliver(message, Shelf{messages_, kMessages});
  }

  // `buffer` has room for the stream's length.
  bool deliver(uint8_t* buffer) {
    Message message;
    const bool any = deliver(message);
    memcpy(buffer, message.data, message.length);
    return any;
  }

 private:
  uint8_t messages_[kMessages][kMaxMessageBytes] = {};
};

}  // namespace detail
}  // namespace canseal
