// Takes the manager's orders piece by piece, carries them out and replies.
#pragma once

#include <stdint.h>
#include <string.h>

#include "../../base/secret.h"
#include "../../protocol/orders/order_crypto.h"
#include "key_ring.h"

namespace canseal {
namespace detail {

// Each step takes one run of the cipher or one byte of EEPROM, so that streams keep running.
template <class Cipher, class Store>
class OrderDesk {
 public:
  constexpr OrderDesk() : order_(), receipt_() {}

  void reset() {
    wipe(&order_, sizeof order_);
    stage_ = Stage::Collecting;
    pieces_ = 0;
    owesReply_ = false;
  }

  void take(NodeState& node, Store& keys, uint16_t channel, const uint8_t* piece) {
    channel_ = channel;
    owesReply_ = true;
    progress_ = keys.hasNodeKey() ? order::Code::More : order::Code::NoNodeKey;
    if (stage_ == Stage::Collecting && keys.hasNodeKey()) {
      if (order::addPiece(order_, pieces_, piece)) {
        stage_ = Stage::Verifying;
        owesReply_ = false;
      }
      node.lingerMillis = NodeState::kLingerMillis;
    }
  }

  // False if there is nothing to do, or the EEPROM is busy.
  bool work(NodeState& node, Store& keys, KeyRing& ring) {
    if (stage_ == Stage::Collecting || stage_ == Stage::Confirming || !keys.ready()) {
      return false;
    }
    if (stage_ != Stage::Obeying) {
      useNodeKey(node, keys);
    } else if (keys.writing()) {
      write(node, keys, ring);
    } else {
      obey(node, keys, ring);
    }
    return true;
  }

  // Writes a frame's data, if the node owes one.
  bool takeReply(const NodeState& node, uint8_t* data) {
    memset(data, 0, kMaxFrameBytes);
    if (stage_ == Stage::Confirming) {
      memcpy(data, &receipt_, sizeof receipt_);
      reset();
      return true;
    }
    if (!owesReply_) {
      return false;
    }
    owesReply_ = false;
    order::Progress progress = {
        stage_ == Stage::Collecting ? progress_ : order::Code::Working, pieces_, {}};
    memcpy(progress.epoch, node.self.epoch, sizeof progress.epoch);
    memcpy(data, &progress, sizeof progress);
    return true;
  }

  uint16_t replyChannel() const { return order::replyChannel(channel_); }

 private:
  using Crypto = order::Crypto<Cipher>;

  enum class Stage : uint8_t { Collecting, Verifying, Unmasking, Obeying, Signing, Confirming };

  // The node key is in RAM only for this call.
  CANSEAL_OUTLINE void useNodeKey(const NodeState& node, Store& keys) {
    struct {
      uint8_t bytes[store::kMaxKeyBytes];
      Key<Cipher> key;
    } secret = {};
    keys.readNodeKey(secret.bytes);
    secret.key.set(reinterpret_cast<const uint8_t(&)[Cipher::kKeyBytes]>(secret.bytes));
    if (stage_ == Stage::Signing) {
      Crypto::sign(secret.key, node.self.epoch, order_.header, receipt_);
      stage_ = Stage::Confirming;
    } else if (stage_ == Stage::Unmasking) {
      Crypto::mask(secret.key, order_, blocks_++);
    } else if (Crypto::verify(secret.key, node.self.epoch, order_)) {
      stage_ = Stage::Unmasking;
      blocks_ = 0;
    } else {
      reset();
      progress_ = order::Code::Unverified;
      owesReply_ = true;
    }
    if (stage_ == Stage::Unmasking && blocks_ * order::kBlockBytes >= order_.keyBytes()) {
      stage_ = Stage::Obeying;
    }
    wipe(&secret, sizeof secret);
  }

  store::GroupKey content() const {
    return {order_.header.group.value(), order_.header.generation.value(), order_.rest,
            order_.keyBytes()};
  }

  // Begins the write that the order needs, and is called again after it. With none left to do, the
  // receipt says what the store holds.
  CANSEAL_OUTLINE void obey(NodeState& node, Store& keys, KeyRing& ring) {
    const store::GroupKey wanted = content();
    const store::Holding held = keys.find(wanted.id);
    const order::Step step = order_.header.step;
    const bool isNewest = wanted.generation == held.generation;
    order::Code code = held.older == store::kNoSlot ? order::Code::Settled
                       : held.waiting               ? order::Code::Loaded
                                                    : order::Code::InUse;
    if (held.newest == store::kNoSlot) {
      code = order::Code::UnknownGroup;
    } else if (step == order::Step::Load) {
      code = load(node, keys, ring, held, code);
    } else if (step == order::Step::Use && isNewest && code == order::Code::Loaded) {
      keys.startUsing(held.newest);
    } else if (step == order::Step::Retire && isNewest && code == order::Code::InUse) {
      keys.startWiping(held.older);
    }
    receipt_.code = code;
    receipt_.generation = order::Word::of(held.generation);
    stage_ = keys.writing() ? Stage::Obeying : Stage::Signing;
  }

  order::Code load(NodeState& node, Store& keys, KeyRing& ring, const store::Holding& held,
                   order::Code stage) {
    const store::GroupKey wanted = content();
    if (wanted.keyBytes == 0 || wanted.keyBytes > keys.entry().width) {
      return order::Code::UnknownGroup;
    }
    const GroupLink* const group = ring.find(wanted.id);
    const bool handsOver = group != nullptr && ring.handover.concerns(*group->slot);
    if (wanted.generation == held.generation) {
      if (!keys.hasKey(held.newest, wanted)) {
        return order::Code::Conflict;
      }
      if (handsOver && held.waiting) {
        ring.handover.trust();
      }
    } else if (wanted.generation > held.generation && stage != order::Code::InUse) {
      // An inbox that has moved cannot go back, or it would take a recording under the older key.
      if (handsOver && ring.handover.anyHasMoved(node)) {
        return order::Code::Conflict;
      }
      const uint16_t slot = held.waiting ? held.newest : keys.findFree();
      if (slot == store::kNoSlot) {
        return order::Code::Full;
      }
      if (handsOver) {
        ring.handover.cancel();
      }
      keys.startFilling(slot);
    }
    return stage;
  }

  void write(NodeState& node, Store& keys, KeyRing& ring) {
    const store::GroupKey wanted = content();
    if (keys.advance(wanted) == Status::WriteFailed) {
      receipt_.code = order::Code::WriteFailed;
      stage_ = Stage::Signing;
      node.notice = Status::WriteFailed;
    }
    GroupLink* const group = keys.writing() ? nullptr : ring.find(wanted.id);
    if (group != nullptr) {
      node.status = ring.follow(node, keys, *group);
    }
  }

  order::Order order_;
  order::Receipt receipt_;
  Stage stage_ = Stage::Collecting;
  order::Code progress_ = order::Code::More;
  uint8_t pieces_ = 0;
  uint8_t blocks_ = 0;
  bool owesReply_ = false;
  uint16_t channel_ = 0;
};

}  // namespace detail
}  // namespace canseal
