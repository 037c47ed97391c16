// A stream that this node receives.
#pragma once

#include <stdint.h>
#include <string.h>

#include "../base/inlining.h"
#include "../base/secret.h"
#include "../protocol/control_tags.h"
#include "../protocol/opener.h"
#include "node_core.h"

namespace canseal {

namespace detail {

// An Inbox as the node's parts see it.
template <class Cipher>
class Incoming : public Link {
 public:
  using Core = NodeCore<Cipher>;

  CANSEAL_OUTLINE Incoming(Core& core, const typename Opener<Cipher>::Spec& settings,
                           uint16_t channel)
      : guesses_(1), hasUnread_(false), unread_(), sync_(), opener_(core.key, settings) {
    core.attach(*this, opener_.spec(), channel, 0);
  }

  static Incoming& of(Link* link) { return *static_cast<Incoming*>(link); }

  bool synced() const { return opener_.started(); }

  uint8_t guesses() const { return guesses_; }
  void grantGuess() { ++guesses_; }

  bool deliver(Message& message) {
    message = Message();
    if (!hasUnread_) {
      return false;
    }
    hasUnread_ = false;
    message.length = spec->length;
    memcpy(message.data, unread_, sizeof unread_);
    memset(unread_, 0, sizeof unread_);
    return true;
  }

  // `guessCost` is 1, or 0 where the limit is lifted.
  void takeData(Core& core, const Frame& frame, uint8_t guessCost) {
    if (!synced() || guesses_ < guessCost) {
      askSoon();
      return core.drops.add(synced() ? Drop::GuessLimit : Drop::NotSynced);
    }
    const bool wasHalfway = halfway();
    Message message;
    const Status status = opener_.open(frame, message);
    if (status == Status::BadTag || status == Status::Replay) {
      guesses_ -= guessCost;
      askSoon();  // the sender may have been reset
      return core.drops.add(status == Status::Replay ? Drop::Replay : Drop::BadTag);
    }
    if (status != Status::Ok && status != Status::FirstHalf && status != Status::HalfMissing) {
      return core.drops.add(status == Status::Duplicate ? Drop::Duplicate : Drop::WrongLength);
    }
    retryMillis_ = 0;
    if (status == Status::Ok) {
      if (hasUnread_) {
        core.drops.add(Drop::Unread);
      }
      memcpy(unread_, message.data, sizeof unread_);
      hasUnread_ = true;
    } else if (wasHalfway) {
      core.drops.add(Drop::HalfUnfinished);
    }
    if (status == Status::HalfMissing) {
      core.drops.add(Drop::HalfMissing);
    }
  }

  void takeSyncHead(const Frame& frame) { memcpy(sync_, frame.data, kMaxFrameBytes); }

  // With no counter, only an answer to this start's own challenge proves that it is not a replay.
  void takeSyncTail(Core& core, const Frame& frame, uint8_t requester, bool listenOnly) {
    control::Sync sync;
    memcpy(&sync, sync_, kMaxFrameBytes);
    memcpy(reinterpret_cast<uint8_t*>(&sync) + kMaxFrameBytes, frame.data, kMaxFrameBytes);
    control::Challenge challenge = {requester, {}};
    memcpy(challenge.epoch, sync.epoch, sizeof challenge.epoch);

    if (synced()) {
      const int ahead = memcmp(sync.counter, opener_.nextCounter().low48Bits(), Counter::kBytes);
      if (ahead <= 0) {
        // Usually it says what is known already, and that needs no cryptography.
        return ahead == 0 ? void() : core.drops.add(Drop::StaleSync);
      }
    } else if (!listenOnly && memcmp(&challenge, &core.self, sizeof challenge) != 0) {
      askSoon();
      return core.drops.add(Drop::StaleSync);
    }

    uint8_t expected[control::kSyncTagBytes];
    control::syncTag(core.key, *spec, challenge, sync.counter, expected);
    const bool wasHalfway = halfway();
    Counter next;
    next.setTop(sync.counter, Counter::kBytes);
    if (!tagMatches(expected, sync.tag, sizeof expected) || opener_.begin(next) != Status::Ok) {
      return core.drops.add(Drop::BadControl);
    }
    retryMillis_ = 0;
    if (wasHalfway) {
      core.drops.add(Drop::HalfUnfinished);
    }
  }

  // False if there was nothing to do.
  bool prepare() {
    const bool needed = synced() && !opener_.isPrepared();
    if (needed) {
      opener_.prepare();
    }
    return needed;
  }

  bool wantsSync() const { return retryMillis_ != 0; }

  // The queue has room. A request is the same bytes all through one start, so it may repeat.
  void sendRequest(Core& core) {
    control::Request request;
    memcpy(request.epoch, core.self.epoch, sizeof request.epoch);
    control::requestTag(core.key, *spec, core.self, request.tag);
    core.sendControl(*this, control::Type::Request, core.self.node, &request);
    dueInMillis = 2 * retryMillis_ + core.jitter();
    if (synced()) {
      retryMillis_ = 0;
    } else if (retryMillis_ < kLongestRetryMillis) {
      retryMillis_ *= 2;
    }
  }

 private:
  static constexpr uint8_t kFirstRetryMillis = 24;  // doubled before it is used
  static constexpr uint8_t kLongestRetryMillis = 192;

  // The sender can be heard, so there is no reason to back off.
  void askSoon() { retryMillis_ = kFirstRetryMillis; }

  CANSEAL_OUTLINE bool halfway() const {
    return format::Layout<Cipher>::takesTwoFrames(*spec) &&
           opener_.nextCounter().wireByte() % 2 != 0;
  }

  uint8_t guesses_ : 7;  // failed verifications that may still be risked
  bool hasUnread_ : 1;
  uint8_t retryMillis_ = kFirstRetryMillis;  // 0 while no sync is wanted
  uint8_t unread_[kMaxMessageBytes];         // zeros once taken
  uint8_t sync_[kMaxFrameBytes];
  Opener<Cipher, 2> opener_;
};

}  // namespace detail

template <class Cipher>
class Inbox : detail::Incoming<Cipher> {
 public:
  // Joins the node, which must not have begun; it lives as long as the node. The settings and the
  // channel are those of the sender's Outbox.
  template <class Node>
  Inbox(Node& node, const typename Opener<Cipher>::Spec& spec, uint16_t channel = kChannelFromId)
      : detail::Incoming<Cipher>(detail::coreFor<Cipher>(node.core_), spec, channel) {}

  // False from a reset until the sender has answered. It does not say that the sender is still
  // there.
  using detail::Incoming<Cipher>::synced;

 private:
  template <class, class, class, class>
  friend class BasicNode;
};

}  // namespace canseal
