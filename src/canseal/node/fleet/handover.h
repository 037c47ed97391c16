// How a group's streams pass from its older key to its newer one while they run.
#pragma once

#include <stdint.h>
#include <string.h>

#include "../../base/secret.h"
#include "../inbound.h"
#include "../single_key.h"
#include "../whole/seal_routing.h"

namespace canseal {
namespace detail {

// A stream is on the key that its keySlot points to, and only ever moves to the newer one.
class Handover {
 public:
  constexpr Handover() {}

  void begin(KeySlot& older, KeySlot& newer) {
    trusted_ &= concerns(older);
    older_ = &older;
    newer_ = &newer;
  }

  void cancel() { older_ = nullptr; }
  bool concerns(const KeySlot& older) const { return older_ == &older; }

  // The node cannot have delivered anything under the newer key before this start. So no frame
  // under that key is a replay, and an inbox need not wait for an answer to its challenge.
  void trust() { trusted_ = true; }
  void distrust() { trusted_ = false; }

  bool cancelUnlessMoved() {
    for (const Link* link = links(); link != nullptr; link = link->following) {
      if (link->keySlot == newer_) {
        return false;
      }
    }
    cancel();
    return true;
  }

  // Moves the outboxes. With `finish`, the older slot has the newer key by now, and all end up
  // there.
  CANSEAL_OUTLINE void moveStreams(bool finish) {
    KeySlot* const target = finish ? older_ : newer_;
    for (Link* link = links(); link != nullptr; link = link->following) {
      const bool behind = link->keySlot == older_;
      if (behind && link->sends()) {
        switchOutbox(*link);
      } else if (behind && finish) {
        forgetCounter(static_cast<Inbound&>(*link));
      } else if (link->keySlot != newer_) {
        continue;
      }
      move(*link, target);
    }
    older_ = finish ? nullptr : older_;
  }

  // A sender answers only under its own key, and the inbox cannot know which that is. A slow sender
  // may catch only the first of the two, so their order varies.
  CANSEAL_OUTLINE bool addRequest(NodeState& node, Link& link, ControlData& data) {
    if (link.keySlot != older_) {
      return false;
    }
    memcpy(data.frames[1], data.frames[0], kMaxFrameBytes);
    tagUnderNewer(link, node.self, nullptr,
                  data.frames[node.random >> 7] + control::kChallengeBytes);
    return true;
  }

  template <class FrameType>
  bool route(NodeState& node, const FrameType& frame, Part part) {
    if (older_ == nullptr) {
      return routeAny(node, frame);
    }
    Link* link = findLink(node, frame.id, part);
    link = link != nullptr ? link : findSealedBy(node, frame.id);
    if (link == nullptr || link->sends() || link->keySlot != older_) {
      return routeAny(node, frame);
    }
    Inbound& inbox = static_cast<Inbound&>(*link);
    if (part == Part::SyncTail && isWholeControlFrame(frame) &&
        refusesSync(node, inbox, frame.id, frame.data)) {
      return true;
    }
    const uint16_t badTags = node.drops.of(Drop::BadTag);
    const bool taken = routeAny(node, frame);
    if (node.drops.of(Drop::BadTag) != badTags && (trusted_ || !inbox.hasSyncs())) {
      tryNewerKey(node, inbox, frame);
    }
    return taken;
  }

  static bool isWholeControlFrame(const Frame& frame) {
    return !frame.remote && frame.dlc == kMaxFrameBytes;
  }
  static bool isWholeControlFrame(const FdFrame& frame) {
    return !frame.remote && !frame.fd && frame.length == kMaxFrameBytes;
  }

 private:
  // A sync that names the expected counter is passed over. Even, for messages of two frames.
  static constexpr uint8_t kCountersSkipped = 2;

  CANSEAL_OUTLINE static void move(Link& link, KeySlot* slot) {
    link.keySlot = slot;
    link.phase = link.phase == Link::Phase::Prepared ? Link::Phase::Running : link.phase;
  }

  Link* links() const { return older_ != nullptr ? older_->node->links : nullptr; }

  // It keeps its counter, so that a trusting inbox loses no message.
  static void switchOutbox(Link& outbox) {
    NodeState& node = *outbox.keySlot->node;
    // Its answer would be under the newer key, for a challenge that a thief may have chosen.
    node.requested = node.requested == &outbox ? nullptr : node.requested;
    outbox.dueInMillis = 0;
    outbox.next.add(kCountersSkipped);
  }

  // Whoever had the older key may have set it.
  static void forgetCounter(Inbound& inbox) {
    if (inbox.hasSyncs() && inbox.phase != Link::Phase::Joining) {
      inbox.settle();
      inbox.next = Counter();
      inbox.phase = Link::Phase::Waiting;
      inbox.retryMillis = Link::kFirstRetryMillis;
      inbox.dueInMillis = 0;
    }
  }

  CANSEAL_OUTLINE void tagUnderNewer(Link& link, const control::Challenge& challenge,
                                     const uint8_t* counter, uint8_t* tag) {
    link.keySlot = newer_;
    link.controlTag(challenge, counter, tag);
    link.keySlot = older_;
  }

  // True for a sync under the newer key that may be a recording. For one that cannot be, the inbox
  // moves, and then takes the sync in the usual way whatever its counter was.
  CANSEAL_OUTLINE bool refusesSync(NodeState& node, Inbound& inbox, const CanId& id,
                                   const uint8_t* tail) {
    if (inbox.keeps_ != Inbound::Kept::SyncHead) {
      return false;
    }
    ControlData data;
    const control::Challenge challenge = inbox.joinSync(id, tail, data);
    uint8_t expected[control::kSyncTagBytes];
    tagUnderNewer(inbox, challenge, data.sync.counter, expected);
    if (!tagMatches(expected, data.sync.tag, sizeof expected)) {
      return false;
    }
    if (!trusted_ && !Inbound::isForUs(node, challenge)) {
      inbox.keeps_ = Inbound::Kept::Nothing;
      inbox.askForSync(Inbound::Trouble::Heard);
      return true;
    }
    inbox.keySlot = newer_;
    inbox.next = Counter();
    inbox.phase = Link::Phase::Running;
    return false;
  }

  // It costs a guess of its own, but the sketch sees at most one drop.
  template <class FrameType>
  CANSEAL_OUTLINE void tryNewerKey(NodeState& node, Inbound& inbox, const FrameType& frame) {
    const DropCounts drops = node.drops;
    if (inbox.keeps_ == Inbound::Kept::FirstHalf) {  // no sender changes its key within a message
      inbox.keeps_ = Inbound::Kept::Nothing;
    }
    move(inbox, newer_);
    routeAny(node, frame);
    if (inbox.trouble() < Inbound::Trouble::Heard) {
      node.drops.takeBack(Drop::BadTag);
    } else {
      move(inbox, older_);
      node.drops = drops;
    }
  }

  KeySlot* older_ = nullptr;  // null between rotations
  KeySlot* newer_ = nullptr;
  bool trusted_ = false;
};

}  // namespace detail
}  // namespace canseal
