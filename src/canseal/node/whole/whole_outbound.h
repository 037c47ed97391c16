// The sending end of a stream of whole messages in a node.
#pragma once

#include <stdint.h>

#include "../../protocol/whole/layouts.h"
#include "../outbound.h"
#include "../typed_link.h"

namespace canseal {
namespace detail {

template <class Named>
class WholeOutbound : public Outbound {
  using Cipher = typename Keyed<Named>::Type;

 public:
  using Half = WriterOf<Named>;
  using FrameType = typename Half::FrameType;
  using Sealing = typename Half::Sealing;

  WholeOutbound(KeySlot& key, const Steps& table, const typename Half::Spec& settings,
                uint16_t channel)
      : Outbound(key, table, settings.stream(), channel), half(settings) {}

  Status check() const { return half.check(spec); }
  uint8_t frames() const { return half.frames(spec); }

  // Such a frame would pass the others of its message while they wait for the bus.
  bool overtakes(uint8_t index) const {
    return Half::kHasSeal && index + 1 == frames() && half.sealId()->value < spec.id.value;
  }

  // Spends the next counter.
  void start(const uint8_t* payload, Sealing& sealing) {
    half.start(keyOf<Cipher>(*this), *this, payload, sealing);
    next.add(1);
    phase = Phase::Running;
  }

  void writeFrame(Sealing& sealing, uint8_t index, FrameType& frame) {
    half.writeFrame(keyOf<Cipher>(*this), spec, sealing, index, frame);
  }

  // No data frame is routed to an Outbox.
  static bool takeFd(NodeState& /*node*/, const FdFrame& /*frame*/) { return true; }

  void writeControl(NodeState& node, ControlData& data) { writeSync(node, data, 1); }

  bool stalled = false;  // the last message failed, or was waited for in vain
  Half half;
};

}  // namespace detail
}  // namespace canseal
