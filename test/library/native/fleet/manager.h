// The manager's end of one order: what `canseal rotate` sends, and how it reads the replies.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <vector>

#include "canseal/protocol/orders/order_crypto.h"

namespace canseal::test {

using StartEpoch = std::array<uint8_t, control::kChallengeBytes>;

struct Command {
  order::Step step;
  uint16_t group;
  uint16_t generation = 0;
  std::vector<uint8_t> key = {};
};

template <class Cipher>
class Exchange {
 public:
  // `serial` stands for the order's random bytes.
  Exchange(const uint8_t (&nodeKey)[Cipher::kKeyBytes], uint8_t node, uint16_t channel,
           const Command& command, const StartEpoch& start, uint32_t serial)
      : epoch(start), node_(node), channel_(channel) {
    key_.set(nodeKey);
    order::Header header = {
        command.step, order::Word::of(command.group), order::Word::of(command.generation), {}};
    memcpy(header.random, &serial, sizeof serial);
    order::Crypto<Cipher>::seal(key_, epoch.data(), header, command.key.data(), command.key.size(),
                                order_);
  }

  // The one that the node needs next.
  Frame piece() const {
    Frame frame = {};
    idOn(channel_).writeTo(frame.id);
    frame.dlc = kMaxFrameBytes;
    order::writePiece(order_, next_, frame.data);
    return frame;
  }

  // False unless it is a reply of this node.
  bool hear(const Frame& frame) {
    CanId replies = {};
    idOn(order::replyChannel(channel_)).writeTo(replies);
    if (frame.id != replies) {
      return false;
    }
    last = static_cast<order::Code>(frame.data[0]);
    if (last >= order::Code::More) {
      next_ = std::min<uint8_t>(frame.data[1], order::piecesOf(order_) - 1);
      std::copy_n(frame.data + 2, epoch.size(), epoch.begin());
      return true;
    }
    order::Receipt expected;
    memcpy(&expected, frame.data, sizeof expected);
    order::Crypto<Cipher>::sign(key_, epoch.data(), order_.header, expected);
    if (memcmp(&expected, frame.data, sizeof expected) == 0) {
      receipt = expected;
    }
    return true;
  }

  StartEpoch epoch;  // authentic once there is a receipt
  order::Code last = order::Code::More;
  std::optional<order::Receipt> receipt;

 private:
  control::Address idOn(uint16_t channel) const {
    return {kDefaultControlPrefix, channel, control::Type::Order, node_};
  }

  Key<Cipher> key_;
  order::Order order_;
  uint8_t node_;
  uint16_t channel_;
  uint8_t next_ = 0;
};

}  // namespace canseal::test
