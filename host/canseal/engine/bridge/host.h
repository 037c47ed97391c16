// A node with its ends, as node.py holds it by a handle.
#pragma once

#include <deque>

#include "node_ends.h"

namespace bridge {

// A node's further key. fleet.cpp makes them.
class AnyGroup {
 public:
  virtual ~AnyGroup() = default;
  virtual void add(const Spec& spec, Role role) = 0;
  virtual size_t bytes() const = 0;
};

// Deletes what holds a key.
template <class Holder>
void discard(Holder* holder, size_t bytes) {
  holder->~Holder();
  canseal::wipe(holder, bytes);
  operator delete(holder);
}

inline bool endsAnOrder(const canseal::FdFrame& frame) {
  return frame.id.extended &&
         canseal::control::Address::of(frame.id).type == canseal::control::Type::Order &&
         (frame.data[0] & canseal::order::kLastPiece) != 0;
}

struct Host {
  Host(uint8_t* store, uint16_t storeBytes) : node(can, {store, storeBytes}, {}, 0) {}
  ~Host() {
    for (const End* end : ends) {
      delete end;
    }
    for (AnyGroup* group : groups) {
      discard(group, group->bytes());
    }
  }

  template <class GroupsBuild, class Group>
  void add(GroupsBuild build, Group& group, const Spec& spec, Role role) {
    ends.push_back(newEnd(build, Place<Group>{node, group, spec, role}));
  }

  // Polls until nothing more comes or goes. No poll takes more than one frame. An order shows
  // nothing until its receipt, and takes up to about 100 polls.
  Status settle() {
    const bool obeys = can.hasIncoming && endsAnOrder(can.incoming);
    const int mostPolls = obeys ? 256 : 16;
    Status status = Status::Ok;
    bool busy = true;
    for (int polls = 0; polls < mostPolls && busy && status == Status::Ok; ++polls) {
      const size_t sent = can.outgoing.size();
      busy = can.hasIncoming;
      status = node.poll();
      if (status == Status::SecondSender) {  // it concerns one inbox, and the node runs on
        sawSecondSender = true;
        status = Status::Ok;
      }
      busy = busy || can.outgoing.size() != sent || obeys;
    }
    return status;
  }

  MemoryCan can;
  MemoryNode node;
  std::deque<End*> ends;
  std::deque<AnyGroup*> groups;
  bool sawSecondSender = false;
};

inline Host& hostOf(void* handle) {
  return *static_cast<Host*>(handle);
}

}  // namespace bridge
