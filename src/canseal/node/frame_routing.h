// Takes a received frame to the stream that it is for.
#pragma once

#include <stdint.h>

#include "../protocol/control_format.h"
#include "node_state.h"

namespace canseal {
namespace detail {

inline Part partOf(const NodeState& node, const CanId& id) {
  return node.isControl(id) ? static_cast<Part>(control::Address::of(id).type) : Part::Data;
}

// A request is for an Outbox, and a sync or data for an Inbox.
inline Link* findLink(const NodeState& node, const CanId& id, Part part) {
  if (part != Part::Data) {
    const uint16_t channel = control::Address::of(id).channel;
    return node.findRoute(part == Part::Request ? channel | Link::kSends : channel);
  }
  Link* link = node.links;
  while (link != nullptr && (link->sends() || !sameId(link->spec.id, id))) {
    link = link->following;
  }
  return link;
}

// For the driver's interrupt handler, which keeps other frames out of its queue. When nodes start
// together, most frames are answers to others, which an Inbox with no counter cannot use.
inline bool wantsFrame(DriverListener& listener, const CanId& id) {
  NodeState& node = static_cast<NodeState&>(listener);
  if (node.changing) {
    return true;
  }
  const Part part = partOf(node, id);
  const Link* const link = findLink(node, id, part);
  if (link == nullptr) {
    return node.passThrough != nullptr && node.passThrough(node, id, nullptr);
  }
  const uint8_t asker = control::Address::of(id).node;
  return link->hasCounter() || part == Part::Data || node.listenOnly || asker == node.self.node ||
         asker == control::kUnsolicited;
}

// False leaves the frame for a later poll(). Control frames of other nodes' streams are no drops.
CANSEAL_OUTLINE inline bool routeFrame(NodeState& node, const Frame& frame) {
  const Part part = partOf(node, frame.id);
  const bool isControl = part != Part::Data;
  Link* const link = findLink(node, frame.id, part);
  if (link == nullptr) {
    if (isControl) {
      return true;
    }
    if (node.passThrough != nullptr) {
      return node.passThrough(node, frame.id, &frame);
    }
    node.drop(Drop::Unsecured);
  } else if (frame.remote) {
    node.drop(Drop::RemoteFrame);
  } else if (isControl && (frame.dlc != kMaxFrameBytes || part == Part::Order)) {
    node.drop(Drop::BadControl);
  } else {
    return pointerInFlash(link->steps->take)(*link, node, frame, part);
  }
  return true;
}

}  // namespace detail
}  // namespace canseal
