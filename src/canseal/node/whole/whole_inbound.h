// The receiving end of a stream of whole messages in a node.
#pragma once

#include <stdint.h>
#include <string.h>

#include "../../base/secret.h"
#include "../../protocol/whole/layouts.h"
#include "../guess_limit.h"
#include "../inbound.h"
#include "../typed_link.h"
#include "seal_routing.h"
#include "watch.h"

namespace canseal {
namespace detail {

template <class Named, uint8_t kMessages>
class WholeInbound : public Inbound,
                     public Watch<IsWatched<Named>::kValue>,
                     SealListener<ReaderOf<Named>::kHasSeal> {
  using Cipher = typename Keyed<Named>::Type;

 public:
  using Half = ReaderOf<Named>;
  using FrameType = typename Half::FrameType;

  static constexpr uint8_t kBytes = Half::kLongestMessage;

  static_assert(Half::kHasSeal || !IsWatched<Named>::kValue,
                "Only a detached seal can be watched: an inline frame is new to old receivers.");

  WholeInbound(KeySlot& key, const Steps& table, const typename Half::Spec& settings,
               uint16_t channel)
      : Inbound(key, table, settings.stream(), channel),
        SealListener<Half::kHasSeal>(*key.node, Half::sealIdOf(settings)),
        half(settings) {
    if (!half.needsGuessLimit(spec)) {
      guesses = kMaxGuesses;  // so it takes none from the others
    }
  }

  Status check() const {
    const Status status = half.check(spec);
    if (status != Status::Ok || !IsWatched<Named>::kValue) {
      return status;
    }
    if (spec.mode != Mode::Auth) {
      return Status::BadMode;
    }
    return half.frames(spec) == 2 ? Status::Ok : Status::WrongLength;
  }

  bool take(NodeState& node, const Frame& frame, Part part) {
    if (part == Part::Data) {
      return takeData(node, frame);
    }
    if (!isUncounted() && takeSyncOfWhole(node, frame, part)) {
      half.noteNewCounter();
    }
    return true;
  }

  bool takeFd(NodeState& node, const FdFrame& frame) { return takeData(node, frame); }

  // `buffer` has room for the stream's length.
  bool deliver(uint8_t* buffer) {
    const bool any = unread_ != 0;
    if (any) {
      memcpy(buffer, messages_[0], spec.length);
      removeOldest();
    }
    return any;
  }

  bool deliver(Message& message) {
    static_assert(kBytes <= kMaxMessageBytes,
                  "A Message holds 8 bytes: call receive(inbox, buffer, sizeof buffer).");
    message = Message();
    const bool any = deliver(message.data);
    message.length = any ? spec.length : 0;
    return any;
  }

  // One body alone may be junk, or still wait for its seal.
  bool hearsOnlyBodies() const { return bodiesSinceSeal_ > 1; }

  bool lacksBuffer() const { return lacksBuffer_; }
  void noteBuffer(bool fits) { lacksBuffer_ = !fits; }

  void enforce() {
    while (this->watching() && unread_ != 0) {
      removeOldest();
    }
    this->stopWatching();
  }

  uint32_t failed() const {
    return this->failedAt(keySlot != nullptr ? keySlot->node->now : kNever);
  }

  Half half;

 private:
  // No sync could help such a stream, so it asks for none. Other ciphers pay nothing for this.
  bool isUncounted() const { return IsSecOc<Cipher>::kValue && !hasSyncs(); }

  // The other kind of frame is not routed here.
  template <class Other>
  static bool takeData(NodeState& /*node*/, const Other& /*frame*/) {
    return true;
  }

  bool takeData(NodeState& node, const FrameType& frame) {
    const bool isBody = half.isBody(spec, frame);
    if (isBody == this->watching() && unread_ == kMessages && node.holdsBackAfter(shelvedAt_)) {
      return false;
    }
    const Drop reason = isBody ? takeBody(node, frame) : takeTag(node, frame);
    if (reason != kNoDrop) {
      node.drop(reason);
    }
    if (isUncounted()) {
      retryMillis = 0;
      note(reason == Drop::BadTag ? Trouble::WrongKey : Trouble::None);
    }
    // The next idle poll() prepares, or opens the body while its seal is on the way.
    if (hasCounter() && (!isBody || half.awaitsSeal())) {
      phase = Phase::Running;
    }
    return true;
  }

  Drop takeBody(NodeState& node, const FrameType& frame) {
    const bool replaces = half.awaitsSeal();
    const bool kept = half.keepBody(spec, frame) == Status::BodyKept;
    this->noteBody(kept, node.now);
    if (!kept) {
      return Drop::WrongLength;
    }
    if (half.awaitsSeal() && !hearsOnlyBodies()) {
      ++bodiesSinceSeal_;
    }
    if (this->watching()) {
      shelve(node, frame.data);
    }
    return replaces ? Drop::HalfUnfinished : kNoDrop;
  }

  Drop takeTag(NodeState& node, const FrameType& frame) {
    bodiesSinceSeal_ = 0;
    const uint8_t guessCost = node.guessMillis != 0 && half.needsGuessLimit(spec) ? 1 : 0;
    const Drop refusal = admitGuess(guessCost);
    if (refusal != kNoDrop) {
      half.passOver();
      this->noteSeal(false);
      return refusal;
    }
    uint8_t payload[kBytes];
    const Status status = half.verify(keyOf<Cipher>(*this), *this, frame, payload);
    if (status == Status::Ok) {
      settle();
      noteMessage(node);
      this->noteSeal(true);
      if (!this->hasShownBody()) {
        shelve(node, payload);
      }
      if (overran_) {
        note(Trouble::Overrun);
      }
      wipe(payload, spec.length);
      return kNoDrop;
    }
    if (status == Status::BadTag || status == Status::CounterExhausted) {
      guesses -= guessCost;
      this->noteSeal(false);
      askForSync(Trouble::BadTag);  // the sender may have been reset
      return Drop::BadTag;
    }
    if (status == Status::BodyMissing) {
      return Drop::HalfMissing;
    }
    return status == Status::Duplicate ? Drop::Duplicate : Drop::WrongLength;
  }

  void shelve(NodeState& node, const uint8_t* payload) {
    overran_ = unread_ == kMessages;
    if (overran_) {
      removeOldest();
      node.drop(Drop::Unread);
    }
    memcpy(messages_[unread_++], payload, spec.length);
    shelvedAt_ = static_cast<uint8_t>(node.now);
  }

  void removeOldest() {
    --unread_;
    if (kMessages > 1) {
      memmove(messages_, messages_ + 1, size_t{unread_} * kBytes);
    }
    memset(messages_[unread_], 0, kBytes);
  }

  uint8_t bodiesSinceSeal_ = 0;
  uint8_t shelvedAt_ = 0;
  bool overran_ = false;  // the last message replaced one that was unread
  bool lacksBuffer_ = false;
  uint8_t messages_[kMessages][kBytes] = {};
};

}  // namespace detail
}  // namespace canseal
