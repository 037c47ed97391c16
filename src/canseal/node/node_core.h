// What a node's streams share: the key, the node's identity, the epochs and the way out.
#pragma once

#include <stdint.h>
#include <string.h>

#include "../base/inlining.h"
#include "../protocol/control_format.h"
#include "../protocol/key.h"
#include "../store/epoch_ring.h"
#include "drop.h"
#include "send_queue.h"

namespace canseal {

// A stream on a standard identifier uses that number as its channel.
constexpr uint16_t kChannelFromId = 0xFFFF;

template <class Cipher, class Can, class Eeprom, class Clock>
class BasicNode;

namespace detail {

struct PlainLink;

CANSEAL_OUTLINE inline void countDown(uint16_t& millis, uint16_t elapsed) {
  millis = millis > elapsed ? millis - elapsed : 0;
}

// A secured stream, whichever way it runs.
struct Link {
  static constexpr uint16_t kSends = 0x8000;
  static constexpr uint16_t kNoChannel = kMaxChannel + 1;

  bool sends() const { return (route & kSends) != 0; }
  uint16_t channel() const { return route & ~kSends; }

  Link* next;
  const StreamSpec* spec;
  uint16_t route;        // the channel, with kSends for an Outbox
  uint16_t dueInMillis;  // to the next sync, or until the next request may go
};

// The part that does not depend on the cipher.
struct NodeState {
  constexpr NodeState() : self(), epochs(), drops(), queue() {}

  CANSEAL_OUTLINE void attach(Link& link, const StreamSpec& spec, uint16_t channel,
                              uint16_t direction) {
    if (channel == kChannelFromId && !spec.id.extended) {
      channel = static_cast<uint16_t>(spec.id.value);
    }
    link.next = links;
    link.spec = &spec;
    link.route = (channel > kMaxChannel ? Link::kNoChannel : channel) | direction;
    link.dueInMillis = 0;
    links = &link;
  }

  CANSEAL_OUTLINE bool isControl(const CanId& id) const {
    return id.extended && control::Address::of(id).prefix == controlPrefix;
  }

  bool isSecured(const CanId& id) const {
    const Link* link = links;
    while (link != nullptr && link->spec->id != id) {
      link = link->next;
    }
    return link != nullptr;
  }

  // 0 to 63 ms, in another sequence on each node, so that nodes which start together drift apart.
  CANSEAL_OUTLINE uint8_t jitter() {
    random = static_cast<uint8_t>(random * 109 + self.node * 2 + 1);
    return random >> 2;
  }

  CANSEAL_OUTLINE void writeControlId(const Link& link, control::Type type, uint8_t node,
                                      CanId& id) const {
    control::Address{controlPrefix, link.channel(), type, node}.writeTo(id);
  }

  // The queue has room.
  CANSEAL_OUTLINE void sendControl(const Link& link, control::Type type, uint8_t node,
                                   const void* data) {
    Frame& frame = queue.slot(0);
    frame.remote = false;
    frame.dlc = kMaxFrameBytes;
    memcpy(frame.data, data, kMaxFrameBytes);
    writeControlId(link, type, node, frame.id);
    queue.commit(1);
  }

  // Small members first: an AVR reaches the first 64 bytes of an object in one instruction.
  Link* links = nullptr;
  PlainLink* plainLinks = nullptr;
  control::Challenge self;
  uint8_t controlPrefix = kDefaultControlPrefix;
  uint8_t random = 0;
  bool listenOnly = false;
  bool needsEpoch = false;
  store::EpochRing epochs;
  DropCounts drops;
  SendQueue queue;
};

template <class Cipher>
struct NodeCore : NodeState {
  constexpr NodeCore() : key() {}

  Key<Cipher> key;
};

template <class Left, class Right>
struct IsSame {
  static constexpr bool kValue = false;
};

template <class Type>
struct IsSame<Type, Type> {
  static constexpr bool kValue = true;
};

// A node's core, for a stream that joins it. It is here for its message.
template <class Cipher, class NodeCipher>
CANSEAL_INLINE NodeCore<NodeCipher>& coreFor(NodeCore<NodeCipher>& core) {
  static_assert(IsSame<Cipher, NodeCipher>::kValue,
                "An Outbox or Inbox must name exactly its Node's cipher, with any LongTags<>.");
  return core;
}

}  // namespace detail
}  // namespace canseal
