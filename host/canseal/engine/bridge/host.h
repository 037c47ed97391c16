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
};

struct Host {
  Host(uint8_t* store, uint16_t storeBytes) : node(can, {store, storeBytes, &storeReads}, {}, 0) {}
  ~Host() {
    for (const End* end : ends) {
      delete end;
    }
    for (const AnyGroup* group : groups) {
      delete group;
    }
  }

  template <class GroupsBuild, class Group>
  void add(GroupsBuild build, Group& group, const Spec& spec, Role role) {
    ends.push_back(newEnd(build, Place<Group>{node, group, spec, role}));
  }

  // Polls until nothing more comes or goes, and the store is at rest. No poll takes more than one
  // frame, and each step of an order reads the store.
  Status settle() {
    constexpr int kMostPolls = 256;
    Status status = Status::Ok;
    bool busy = true;
    for (int polls = 0; polls < kMostPolls && busy && status == Status::Ok; ++polls) {
      const size_t sent = can.outgoing.size();
      const uint32_t reads = storeReads;
      busy = can.hasIncoming;
      status = node.poll();
      if (status == Status::SecondSender) {  // it concerns one inbox, and the node runs on
        sawSecondSender = true;
        status = Status::Ok;
      }
      busy = busy || can.outgoing.size() != sent || storeReads != reads;
    }
    return status;
  }

  MemoryCan can;
  uint32_t storeReads = 0;
  MemoryNode node;
  std::deque<End*> ends;
  std::deque<AnyGroup*> groups;
  bool sawSecondSender = false;
};

inline Host& hostOf(void* handle) {
  return *static_cast<Host*>(handle);
}

}  // namespace bridge
