// What a node checks and sets up before a stream may use the bus, and undoes at its end.
#pragma once

#include <stdint.h>

#include "../base/status.h"
#include "../store/epoch.h"
#include "id_filter.h"
#include "node_state.h"
#include "plain_inbox.h"

namespace canseal {
namespace detail {

// An Outbox and an Inbox may be the same stream, as in loopback.
inline bool clashesWithLater(const Link& link) {
  for (const Link* other = link.following; other != nullptr; other = other->following) {
    const bool sameChannel = other->channel() == link.channel();
    if (other->route == link.route || sameChannel != sameId(other->spec.id, link.spec.id)) {
      return true;
    }
  }
  return false;
}

inline Status checkStreams(const NodeState& node) {
  for (const Link* link = node.links; link != nullptr; link = link->following) {
    const Status status = pointerInFlash(link->steps->check)(*link);
    if (status != Status::Ok) {
      return status;
    }
    if (link->channel() == Link::kNoChannel) {
      return Status::BadChannel;
    }
    if (clashesWithLater(*link) || node.isControl(link->spec.id)) {
      return Status::StreamClash;
    }
  }
  return Status::Ok;
}

// True if the stream now owes an unsolicited sync. One that joins late starts at this start's epoch
// too, which none has used on its identifier: the node stops when a stream leaves.
inline bool admit(NodeState& node, Link& link) {
  if (!link.hasSyncs()) {
    link.phase = Link::Phase::Running;
    return false;
  }
  link.phase = Link::Phase::Waiting;
  link.retryMillis = Link::kFirstRetryMillis;
  link.dueInMillis = node.jitter();
  if (!link.sends() || node.listenOnly) {
    return false;
  }
  link.next = Counter();
  link.next.setTop(node.self.epoch, kEpochBytes);
  link.phase = Link::Phase::Running;
  node.requested = nullptr;
  node.request = control::Challenge();
  return true;
}

// For a node that ends before its streams do.
inline void abandonStreams(const NodeState& node) {
  for (Link* link = node.links; link != nullptr; link = link->following) {
    link->keySlot = nullptr;
  }
  for (WantedIds* wanted = node.wantedIds; wanted != nullptr; wanted = wanted->following) {
    wanted->node = nullptr;
  }
}

template <class Can>
Status setFilters(const NodeState& node, Can& can) {
  IdFilter filter;
  for (const Link* link = node.links; link != nullptr; link = link->following) {
    IdPattern pattern;
    node.writeControlId(link->channel(), control::Type::Request, 0, pattern.id);
    pattern.ignored = control::kTypeAndNodeBits;
    filter.addControl(pattern);
    if (!link->sends()) {
      pattern.id = link->spec.id;
      pattern.ignored = 0;
      filter.addData(pattern);
    }
  }
  for (const WantedIds* wanted = node.wantedIds; wanted != nullptr; wanted = wanted->following) {
    filter.addData(wanted->pattern);
  }
  return can.receiveMatching(filter.data(), filter.control());
}

}  // namespace detail
}  // namespace canseal
