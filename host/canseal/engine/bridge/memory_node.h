// BasicNode on ports in memory.
#pragma once

#include <chrono>
#include <deque>

#include "bridge.h"

namespace bridge {

using canseal::Status;

// Takes every frame at once. It has no filters: the node passes over what is not its own.
struct MemoryCan {
#if defined(BRIDGE_WHOLE) || defined(BRIDGE_SECOC)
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

struct MemoryEeprom {
  uint16_t size() const { return canseal::kStoreBytes; }
  bool ready() { return true; }
  uint8_t read(uint16_t address) { return bytes[address]; }
  void startWrite(uint16_t address, uint8_t value) { bytes[address] = value; }

  uint8_t* bytes;
};

struct SteadyClock {
  uint32_t millis() const {
    const auto now = std::chrono::steady_clock::now().time_since_epoch();
    return static_cast<uint32_t>(now / std::chrono::milliseconds(1));
  }
};

using MemoryNode = canseal::BasicNode<Cipher, MemoryCan, MemoryEeprom, SteadyClock>;

}  // namespace bridge
