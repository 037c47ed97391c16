// The keys of a node that has one, and never replaces it. node/fleet has the other kind.
#pragma once

#include <stdint.h>

#include "../base/inlining.h"
#include "../base/secret.h"
#include "../base/status.h"
#include "../cipher/cipher_id.h"
#include "../store/byte_ring.h"
#include "frame_routing.h"
#include "typed_link.h"
#include "whole/fd_routing.h"

namespace canseal {
namespace detail {

CANSEAL_INLINE bool routeAny(NodeState& node, const Frame& frame) {
  return routeFrame(node, frame);
}
CANSEAL_INLINE bool routeAny(NodeState& node, const FdFrame& frame) {
  return routeFdFrame(node, frame);
}

// 0 expects any.
CANSEAL_INLINE Status takeNumber(NodeState& node, uint8_t stored, uint8_t expected) {
  node.self.node = stored;
  return expected != 0 && expected != stored ? Status::WrongNode : Status::Ok;
}

template <class Eeprom, class Clock>
class SingleKey : public store::ByteRing<Eeprom, Clock> {
 public:
  using store::ByteRing<Eeprom, Clock>::ByteRing;

  static constexpr bool kFleet = false;

  // Sets the node's key, and learns its number.
  template <class Cipher>
  CANSEAL_INLINE Status load(NodeState& node, TypedKeySlot<Cipher>& slot,
                             const uint8_t& expectedNumber) {
    store::KeyRecord record;
    Status status = this->loadKey(record);
    if (status == Status::Ok && (store::cipherIdOf(record) != CipherId<Cipher>::kValue ||
                                 record.keyBytes != Cipher::kKeyBytes)) {
      status = Status::WrongCipher;
    }
    if (status == Status::Ok) {
      slot.key.set(reinterpret_cast<const uint8_t(&)[Cipher::kKeyBytes]>(record.key));
      status = takeNumber(node, record.nodeNumber, expectedNumber);
    }
    wipe(&record, sizeof record);
    return status;
  }

  // The engine's calls, which here add nothing to it. FleetKeys says what each is for.
  static constexpr auto kWantsFrame = wantsFrame;
  static void admit(NodeState& /*node*/) {}
  static bool addRequest(NodeState& /*node*/, Link& /*link*/, ControlData& /*data*/) {
    return false;
  }

  template <class Engine>
  static bool serve(Engine& /*engine*/) {
    return false;
  }

  template <class FrameType>
  CANSEAL_INLINE static bool route(NodeState& node, const FrameType& frame) {
    return routeAny(node, frame);
  }
};

// By the cipher that the sketch's Node names.
template <class Named, class Eeprom, class Clock>
struct KeysFor {
  using Type = SingleKey<Eeprom, Clock>;
};

}  // namespace detail
}  // namespace canseal
