// A stream's second identifier. Seals arrive the way of unsecured frames, which no link claims, so
// a sketch that has none goes without this code.
#pragma once

#include <stdint.h>

#include "../frame_routing.h"
#include "../plain_inbox.h"

namespace canseal {
namespace detail {

inline Link* findSealedBy(const NodeState& node, const CanId& id) {
  Link* link = node.links;
  while (link != nullptr && (link->sends() || !link->hasSealOn(id))) {
    link = link->following;
  }
  return link;
}

// As passThrough().
inline bool passSealsThrough(NodeState& node, const CanId& id, const Frame* frame) {
  Link* const link = findSealedBy(node, id);
  if (link == nullptr) {
    return passThrough(node, id, frame);
  }
  if (frame == nullptr) {
    return true;
  }
  if (frame->remote) {
    node.drop(Drop::RemoteFrame);
    return true;
  }
  return pointerInFlash(link->steps->take)(*link, node, *frame, Part::Data);
}

// An Outbox and an Inbox may be the same stream, as in loopback.
inline bool sealClashes(const Link& link, const CanId& sealId) {
  const NodeState& node = *link.keySlot->node;
  for (const Link* other = node.links; other != nullptr; other = other->following) {
    if (sameId(other->spec.id, sealId) ||
        (other->hasSealOn(sealId) && !sameId(other->spec.id, link.spec.id))) {
      return true;
    }
  }
  return node.isControl(sealId);
}

// Opens the node's filters to an Inbox's seals for as long as it lives.
template <bool kHasSeal>
struct SealListener {
  SealListener(NodeState& /*node*/, const CanId* /*sealId*/) {}
};

template <>
struct SealListener<true> : WantedIds {
  SealListener(NodeState& owner, const CanId* sealId) : WantedIds(owner, {*sealId, 0}) {
    const NodeState::Change change(owner);
    owner.passThrough = passSealsThrough;
  }
};

}  // namespace detail
}  // namespace canseal
