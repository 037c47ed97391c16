// The sending end of a stream in a node: data frames, syncs and the requests for them.
#pragma once

#include <stdint.h>
#include <string.h>

#include "../base/secret.h"
#include "node_state.h"

namespace canseal {
namespace detail {

class Outbound : public Link {
 public:
  static constexpr Direction kDirection = Direction::Seal;

  Outbound(KeySlot& key, const Steps& table, const StreamSpec& settings, uint16_t channel)
      : Link(key, table, settings, channel, kSends) {}

  // Seals the next frame's share of the payload and spends its counter. Returns that share.
  uint8_t seal(const uint8_t* payload, Frame& frame) {
    const uint8_t length = bodyBytes(next.wireByte());
    uint8_t* const trailer = frame.data + length;
    frame.id.value = spec.id.value;
    frame.id.extended = spec.id.extended;
    frame.remote = false;
    frame.dlc = length + trailerBytes();
    putWord(0, frame.data + kMaxBodyBytes);
    pass(payload, frame.data, length);
    trailer[counterOffset()] = next.wireByte();
    next.add(1);
    return length;
  }

  // Requests are verified, so that nobody can collect answers to challenges yet to come.
  bool take(NodeState& node, const Frame& frame, Part /*request*/) {
    const uint8_t requester = control::Address::of(frame.id).node;
    const bool repeated =
        node.answerGapMillis != 0 && node.lastAnswered == this && node.request.node == requester;
    if (node.requested != nullptr || repeated || !hasCounter()) {
      node.drop(Drop::ExcessRequest);
      return true;
    }
    node.request.node = requester;
    memcpy(node.request.epoch, frame.data, control::kChallengeBytes);
    uint8_t expected[control::kRequestTagBytes];
    controlTag(node.request, nullptr, expected);
    if (tagMatches(expected, frame.data + control::kChallengeBytes, sizeof expected)) {
      node.requested = this;
    } else {
      node.drop(Drop::BadControl);
    }
    return true;
  }

  void writeControl(NodeState& node, ControlData& data) {
    writeSync(node, data, spec.framesPerMessage());
  }

  Status fate = Status::NoFrame;  // of the last message, once all of its frames have one

 protected:
  // For node.request. An answer spends a message's counters, which gives it its own nonce.
  CANSEAL_INLINE void writeSync(NodeState& node, ControlData& data, uint8_t counters) {
    if (node.request.node != control::kUnsolicited) {
      next.add(counters);
      phase = Phase::Running;
    }
    memcpy(data.sync.counter, next.bigEndian(), Counter::kBytes);
    memcpy(data.sync.epoch, node.request.epoch, control::kChallengeBytes);
    controlTag(node.request, data.sync.counter, data.sync.tag);
  }
};

}  // namespace detail
}  // namespace canseal
