// Unsecured frames that the sketch wants to see. Nothing about them is verified.
#pragma once

#include <stdint.h>

#include "../base/fd_frame.h"
#include "../base/id_pattern.h"
#include "node_state.h"

namespace canseal {

template <class Cipher, class Can, class Eeprom, class Clock, uint8_t kQueueFrames>
class BasicNode;

namespace detail {

// Identifiers that the node's filters admit beside those of its links.
struct WantedIds {
  WantedIds(NodeState& owner, const IdPattern& ids)
      : node(&owner), following(owner.wantedIds), pattern(ids) {
    const NodeState::Change change(owner);
    owner.wantedIds = this;
    owner.streamsJoined = true;
  }

  ~WantedIds() {
    if (node != nullptr) {
      const NodeState::Change change(*node);
      unlink(node->wantedIds, *this);
      node->loseStream();
    }
  }

  WantedIds(const WantedIds&) = delete;
  WantedIds& operator=(const WantedIds&) = delete;

  bool matches(const CanId& id) const {
    return id.extended == pattern.id.extended &&
           ((id.value ^ pattern.id.value) & ~pattern.ignored) == 0;
  }

  NodeState* node;  // null once it is gone
  WantedIds* following;
  IdPattern pattern;
};

// A plain inbox as the node's parts see it.
struct PlainLink : WantedIds {
  PlainLink(NodeState& owner, const IdPattern& ids, bool fd) : WantedIds(owner, ids), holdsFd(fd) {}

  // False leaves the frame for later.
  bool makeRoom() {
    if (full) {
      if (node->holdsBackAfter(filledAt)) {
        return false;
      }
      node->drop(Drop::Unread);
    }
    full = true;
    filledAt = static_cast<uint8_t>(node->now);
    return true;
  }

  const bool holdsFd;
  bool full = false;
  uint8_t filledAt = 0;
};

template <class FrameType>
struct PlainSlot : PlainLink {
  PlainSlot(NodeState& owner, const IdPattern& ids)
      : PlainLink(owner, ids, sizeof(FrameType) == sizeof(FdFrame)), frame() {}

  FrameType frame;
};

// An Inbox's seals are wanted too, but they are secured, and so never taken for a PlainLink's.
inline WantedIds* findWanted(const NodeState& node, const CanId& id) {
  WantedIds* wanted = node.wantedIds;
  while (wanted != nullptr && !wanted->matches(id)) {
    wanted = wanted->following;
  }
  return wanted;
}

// With no frame: whether any PlainInbox wants the identifier. With one: false leaves it for later.
inline bool passThrough(NodeState& node, const CanId& id, const Frame* frame) {
  WantedIds* const wanted = findWanted(node, id);
  if (frame == nullptr) {
    return wanted != nullptr;
  }
  if (wanted == nullptr || node.isSecured(id)) {
    node.drop(Drop::Unsecured);
    return true;
  }
  auto& plain = static_cast<PlainSlot<Frame>&>(*wanted);
  const bool taken = plain.makeRoom();
  if (taken) {
    plain.frame = *frame;
  }
  return taken;
}

// The same for a frame from a CAN FD driver. A PlainInbox takes any of up to 8 bytes.
inline bool passPlainFrame(NodeState& node, const FdFrame& frame) {
  WantedIds* const wanted = findWanted(node, frame.id);
  if (wanted == nullptr || node.isSecured(frame.id)) {
    node.drop(Drop::Unsecured);
    return true;
  }
  auto& plain = static_cast<PlainLink&>(*wanted);
  if (!plain.holdsFd && frame.length > kMaxFrameBytes) {
    node.drop(Drop::WrongLength);
    return true;
  }
  if (!plain.makeRoom()) {
    return false;
  }
  if (plain.holdsFd) {
    static_cast<PlainSlot<FdFrame>&>(plain).frame = frame;
  } else {
    copyFrame(static_cast<PlainSlot<Frame>&>(plain).frame, frame);
  }
  return true;
}

// Frames on the node's secured and control identifiers never arrive here. It joins the node, before
// or after its begin(), and must last as long as the node runs.
template <class FrameType>
class BasicPlainInbox {
 public:
  // Takes one identifier, or all of its kind that differ from it only in `ignoredBits`.
  template <class Node>
  BasicPlainInbox(Node& node, const CanId& id, uint32_t ignoredBits = 0)
      : link_(*node.keySlot_.node, {id, ignoredBits}) {
    Node::template requireDriverFor<FrameType>();
    const NodeState::Change change(*link_.node);
    if (link_.node->passThrough == nullptr) {
      link_.node->passThrough = passThrough;
    }
  }

 private:
  template <class, class, class, class, uint8_t>
  friend class canseal::BasicNode;

  PlainSlot<FrameType> link_;
};

}  // namespace detail

class PlainInbox : public detail::BasicPlainInbox<Frame> {
 public:
  using BasicPlainInbox::BasicPlainInbox;
};

// For frames of any length, from a CAN FD driver.
using PlainFdInbox = detail::BasicPlainInbox<FdFrame>;

}  // namespace canseal
