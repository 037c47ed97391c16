// Joins an end of a stream to its cipher. Nothing else in the node names one.
#pragma once

#include <stdint.h>

#include "../base/flash.h"
#include "../protocol/codec.h"
#include "../protocol/control_tags.h"
#include "../protocol/key.h"
#include "../protocol/secoc/profile1_codec.h"
#include "node_state.h"
#include "secoc_clash.h"

namespace canseal {
namespace detail {

template <class Cipher>
struct TypedKeySlot : KeySlot {
  constexpr explicit TypedKeySlot(NodeState* owner) : KeySlot{owner}, key() {}

  Key<Cipher> key;
};

template <class Cipher>
CANSEAL_INLINE const Key<Cipher>& keyOf(const Link& link) {
  return static_cast<const TypedKeySlot<Cipher>*>(link.keySlot)->key;
}

template <class Left, class Right>
struct IsSame {
  static constexpr bool kValue = false;
};

template <class Type>
struct IsSame<Type, Type> {
  static constexpr bool kValue = true;
};

// End is Outbound, or Inbound with its shelf.
template <class Named, class End>
class TypedLink : public End, CodecFor<Named>::Type {
  using Cipher = typename Keyed<Named>::Type;
  using Codec = typename CodecFor<Named>::Type;

 public:
  using Spec = typename Codec::Spec;
  using FrameType = Frame;
  using NextCounter = typename Codec::NextCounter;

  template <class NodeCipher>
  TypedLink(TypedKeySlot<NodeCipher>& slot, const Spec& settings, uint16_t channel)
      : End(slot, kSteps, settings, channel), Codec(settings) {
    static_assert(IsSame<Cipher, NodeCipher>::kValue,
                  "An Outbox or Inbox must name exactly its Node's cipher, with any LongTags<>.");
  }

 private:
  static TypedLink& of(Link& link) { return static_cast<TypedLink&>(link); }
  static const Codec& codecOf(const Link& link) { return static_cast<const TypedLink&>(link); }

  static bool takeStep(Link& link, NodeState& node, const Frame& frame, Part part) {
    return of(link).take(node, frame, part);
  }

  static void writeControlStep(Link& link, NodeState& node, ControlData& data) {
    of(link).writeControl(node, data);
  }

  static Status checkStep(const Link& link) {
    if (Codec::kHasDataId && sharesDataIdWithLater(link, dataIdStep(link))) {
      return Status::StreamClash;
    }
    return codecOf(link).check(link);
  }

  static void startStep(Link& link) {
    link.phase = Link::Phase::Prepared;
    of(link).start(keyOf<Cipher>(link), link);
  }

  static void finishStep(Link& link, const uint8_t* in, uint8_t* out, uint8_t length) {
    of(link).template finish<End::kDirection>(keyOf<Cipher>(link), link, in, out, length);
  }

  static uint16_t dataIdStep(const Link& link) { return codecOf(link).dataId(); }

  static const Steps kSteps;
};

template <class Cipher>
void controlTagStep(const Link& link, const control::Challenge& challenge, const uint8_t* counter,
                    uint8_t* tag) {
  control::writeTag(keyOf<Cipher>(link), link.spec, challenge, counter, tag);
}

template <class Named, class End>
const Steps TypedLink<Named, End>::kSteps CANSEAL_IN_FLASH = {
    takeStep,
    writeControlStep,
    checkStep,
    startStep,
    finishStep,
    controlTagStep<Cipher>,
    Codec::kHasDataId ? dataIdStep : nullptr,
    nullptr,
    nullptr};

}  // namespace detail
}  // namespace canseal
