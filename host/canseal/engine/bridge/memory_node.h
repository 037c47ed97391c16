// BasicNode on ports in memory.
#pragma once

#include <deque>

#include "bridge.h"
#include "memory_store.h"

namespace bridge {

using canseal::Status;

// Takes every frame at once. It has no filters: the node passes over what is not its own.
struct MemoryCan {
#if defined(BRIDGE_WHOLE) || defined(BRIDGE_SECOC) || defined(BRIDGE_FD_FRAMES)
  using FrameType = canseal::FdFrame;
  using Carried = canseal::FdFrame;
  static constexpr bool kHasFd = true;
#else
  using Carried = canseal::Frame;
  static constexpr bool kHasFd = false;
#endif

  Status startSend(const Carried& frame) {
    outgoing.push_back(Frame::of(frame));
    return Status::Queued;
  }
  Status pollSend() {
    return Status::Ok;
  }
  Status receiveMatching(const canseal::IdPattern& /*data*/,
                         const canseal::IdPattern& /*control*/) {
    return Status::Ok;
  }
  Status receive(Carried& frame) {
    if (!hasIncoming) {
      return Status::NoFrame;
    }
    hasIncoming = false;
    convert(incoming, frame);
    return incoming.hasLegalLength() && (kHasFd || !incoming.fd) ? Status::Ok : Status::WrongLength;
  }

  std::deque<Frame> outgoing;
  canseal::FdFrame incoming = {};
  bool hasIncoming = false;
};

#ifdef BRIDGE_FLEET
using MemoryNode = canseal::BasicNode<canseal::Fleet<Cipher>, MemoryCan, MemoryEeprom, SteadyClock>;
#else
using MemoryNode = canseal::BasicNode<Cipher, MemoryCan, MemoryEeprom, SteadyClock>;
#endif

}  // namespace bridge
