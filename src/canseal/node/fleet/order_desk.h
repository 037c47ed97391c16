// Takes the manager's orders piece by piece, carries them out and replies.
#pragma once

#include <stdint.h>
#include <string.h>

#include "../../base/secret.h"
#include "../../protocol/orders/order_crypto.h"
#include "key_ring.h"

namespace canseal {
namespace detail {

// Cipher is the node key's. Each step takes one run of it or one byte of EEPROM, so that streams
// keep running.
template <class Cipher, class Eeprom, class Clock>
class OrderDesk : public KeyRing<Eeprom, Clock> {
  using Keys = KeyRing<Eeprom, Clock>;

 public:
  constexpr OrderDesk(const Eeprom& eeprom, const Clock& clock, uint16_t offset)
      : Keys(eeprom, clock, offset), reply_(), nodeKey_(nullptr), order_() {}

 protected:
  // Once the store is open. Like a power cut, it ends an order that is under way.
  void openDesk(NodeState& node) {
    nodeKey_.node = &node;
    Keys::setKey(nodeKey_, KeyLabel::setKey<Cipher>, Keys::nodeKeySlot());
    clearDesk();
  }

  CANSEAL_OUTLINE void takePiece(uint16_t channel, const uint8_t* piece) {
    if (stage_ == Stage::Signing || stage_ == Stage::Confirming) {
      return;  // the receipt is about to leave
    }
    replyChannel_ = order::replyChannel(channel);
    order::Code code = Keys::hasNodeKey() ? order::Code::Working : order::Code::NoNodeKey;
    if (stage_ == Stage::Collecting && Keys::hasNodeKey()) {
      node().lingerMillis = NodeState::kLingerMillis;
      if (order::addPiece(order_, pieces_, piece)) {
        stage_ = Stage::Verifying;
        owesReply_ = false;
        return;
      }
      code = order::Code::More;
    }
    report(code);
  }

  // False if there is nothing to do, or the EEPROM is busy.
  CANSEAL_OUTLINE bool work() {
    const uint8_t* const epoch = node().self.epoch;
    if (stage_ == Stage::Verifying) {
      stage_ = Stage::Unmasking;
      if (!Crypto::verify(nodeKey_.key, epoch, order_)) {
        clearDesk();
        report(order::Code::Unverified);
      }
    } else if (stage_ == Stage::Unmasking) {
      unmask();
    } else if (stage_ == Stage::Obeying && Keys::ready()) {
      if (!Keys::writing()) {
        obey();
      }
      if (Keys::writing()) {  // at once, or a stream that joins could still find a replaced key
        write();
      }
    } else if (stage_ == Stage::Signing) {
      Crypto::sign(nodeKey_.key, epoch, order_.header, reply_.receipt);
      stage_ = Stage::Confirming;
      owesReply_ = true;
    } else {
      return false;
    }
    return true;
  }

  // A frame's data, or null if the node owes none.
  const uint8_t* takeReply() {
    if (!owesReply_) {
      return nullptr;
    }
    owesReply_ = false;
    if (stage_ == Stage::Confirming) {
      clearDesk();
    }
    return reinterpret_cast<const uint8_t*>(&reply_);
  }

  uint16_t replyChannel() const { return replyChannel_; }

 private:
  using Crypto = order::Crypto<Cipher>;

  enum class Stage : uint8_t { Collecting, Verifying, Unmasking, Obeying, Signing, Confirming };

  NodeState& node() const { return *nodeKey_.node; }

  CANSEAL_OUTLINE void clearDesk() {
    stage_ = Stage::Collecting;
    pieces_ = blocks_ = 0;
    owesReply_ = false;
    wipe(&order_, sizeof order_);
  }

  CANSEAL_OUTLINE void report(order::Code code) {
    owesReply_ = true;
    reply_.progress = {code, pieces_, {}, {}};
    copyQuickly(reply_.progress.epoch, node().self.epoch);
  }

  void conclude(order::Code code) {
    reply_.receipt.code = code;
    reply_.receipt.generation = order::Word::of(Keys::held().generation);
    owesReply_ = false;
    stage_ = Stage::Signing;
  }

  // After the last block, the order's key and tag give way to the slot that would hold that key.
  void unmask() {
    if (blocks_ * order::kBlockBytes < order_.keyBytes()) {
      return Crypto::mask(nodeKey_.key, order_, blocks_++);
    }
    static_assert(sizeof order_.rest >= store::kLongestSlot, "it holds a slot");
    memmove(order_.rest + store::kSlotKeyAt, order_.rest, store::kMaxKeyBytes);
    memcpy(order_.rest, &order_.header.group, store::kSlotKeyAt);
    Keys::table().completeSlot(order_.rest, order_.keyBytes());
    stage_ = Stage::Obeying;
  }

  // Begins the write that the order needs, and is called again after it. With none left to do, the
  // receipt says what the store holds.
  CANSEAL_OUTLINE void obey() {
    const store::Holding& held = Keys::held();
    order::Code code = order::Code::UnknownGroup;
    if (Keys::find(order_.header.group.value())) {
      code = held.waiting ? order::Code::Loaded : order::Code::InUse;
      code = held.older == store::kNoSlot ? order::Code::Settled : code;
      const order::Step step = order_.header.step;
      const bool isNewest = order_.header.generation.value() == held.generation;
      if (step == order::Step::Load) {
        code = isNewest ? compareKey(code) : loadKey(code);
      } else if (step == order::Step::Use && isNewest && code == order::Code::Loaded) {
        Keys::startUsing();
      } else if (step == order::Step::Retire && isNewest && code == order::Code::InUse) {
        Keys::startWiping(held.older);
      }
    }
    if (!Keys::writing()) {
      conclude(code);
    }
  }

  order::Code compareKey(order::Code stage) {
    if (!Keys::newestIs(order_.rest)) {
      return order::Code::Conflict;
    }
    if (stage == order::Code::Loaded) {
      this->handover_.trust();
    }
    return stage;
  }

  order::Code loadKey(order::Code stage) {
    const store::Holding& held = Keys::held();
    if (order_.header.generation.value() < held.generation || stage == order::Code::InUse) {
      return stage;
    }
    if (order_.keyBytes() == 0 || order_.keyBytes() > Keys::table().entry.width) {
      return order::Code::UnknownGroup;
    }
    // An inbox that has moved cannot go back, or it would take a recording under the older key.
    if (held.waiting && !this->handover_.cancelUnlessMoved()) {
      return order::Code::Conflict;
    }
    const uint16_t slot = held.waiting ? held.newest : Keys::findFree();
    if (slot != store::kNoSlot) {
      Keys::startFilling(slot, order_.rest);
    }
    return order::Code::Full;  // unless it is writing
  }

  CANSEAL_OUTLINE void write() {
    const bool failed = Keys::advance() == Status::WriteFailed;
    if (!Keys::writing() && Keys::find(order_.header.group.value())) {
      GroupLink* const group = Keys::groupOf(order_.header.group.value());
      if (group != nullptr) {
        Keys::follow(*group);
      }
    }
    if (failed) {
      node().notice = Status::WriteFailed;
      conclude(order::Code::WriteFailed);
    }
  }

  Stage stage_ = Stage::Collecting;
  uint8_t pieces_ = 0;
  uint8_t blocks_ = 0;
  bool owesReply_ = false;
  uint16_t replyChannel_ = 0;
  union Reply {
    order::Progress progress;
    order::Receipt receipt;
  } reply_;
  TypedKeySlot<Cipher> nodeKey_;
  order::Order order_;
};

}  // namespace detail
}  // namespace canseal
