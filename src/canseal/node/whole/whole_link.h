// Joins an end of a stream of whole messages to the node's table of steps.
#pragma once

#include <stdint.h>

#include "../../base/declared.h"
#include "../../base/flash.h"
#include "../../protocol/secoc/pdu_halves.h"
#include "../../protocol/whole/whole_spec.h"
#include "../secoc_clash.h"
#include "../typed_link.h"
#include "seal_routing.h"

namespace canseal {
namespace detail {

// Settings that did not match a stream's own kind, so that the error can say how to mend it.
struct OtherLayoutsSpec {
  constexpr OtherLayoutsSpec(const StreamSpec& /*spec*/) {}
  constexpr OtherLayoutsSpec(const DetachedSpec& /*spec*/) {}
  constexpr OtherLayoutsSpec(const InlineSpec& /*spec*/) {}

  template <class End>
  static const typename End::Spec& refuse() {
    static_assert(sizeof(End) == 0,
                  "The settings are for another layout. A StreamSpec goes with the bare cipher, a "
                  "DetachedSpec with Detached<Cipher> or FdDetached<Cipher>, an InlineSpec with "
                  "FdInline<Cipher>, and SecOC has its own.");
    return declared<const typename End::Spec>();
  }
};

// End is WholeOutbound or WholeInbound.
template <class Named, class End>
class WholeLink : public End {
  using Cipher = typename Keyed<Named>::Type;
  using Half = typename End::Half;
  using DataIds = DataIdRules<End, IsSecOc<Cipher>::kValue>;

 public:
  using Spec = typename Half::Spec;
  using NextCounter = const Counter&;

  template <class NodeCipher>
  WholeLink(TypedKeySlot<NodeCipher>& slot, const Spec& settings, uint16_t channel)
      : End(slot, kSteps, settings, channel) {
    static_assert(IsSame<Cipher, NodeCipher>::kValue,
                  "An Outbox or Inbox must name exactly its Node's cipher, with any LongTags<>, "
                  "inside its layout.");
  }

 private:
  static WholeLink& of(Link& link) { return static_cast<WholeLink&>(link); }
  static const WholeLink& of(const Link& link) { return static_cast<const WholeLink&>(link); }

  static bool takeStep(Link& link, NodeState& node, const Frame& frame, Part part) {
    return of(link).take(node, frame, part);
  }

  static bool takeFdStep(Link& link, NodeState& node, const FdFrame& frame) {
    return of(link).takeFd(node, frame);
  }

  static void writeControlStep(Link& link, NodeState& node, ControlData& data) {
    of(link).writeControl(node, data);
  }

  static Status checkStep(const Link& link) {
    const Status status = of(link).check();
    const bool clashes =
        Half::kHasSeal ? sealClashes(link, *sealIdStep(link)) : DataIds::clashes(link);
    return status == Status::Ok && clashes ? Status::StreamClash : status;
  }

  static void startStep(Link& link) {
    link.phase = Link::Phase::Prepared;
    of(link).half.prepare(keyOf<Cipher>(link), link);
  }

  static void controlTagStep(const Link& link, const control::Challenge& challenge,
                             const uint8_t* counter, uint8_t* tag) {
    of(link).half.writeControlTag(keyOf<Cipher>(link), link.spec, challenge, counter, tag);
  }

  static const CanId* sealIdStep(const Link& link) { return of(link).half.sealId(); }

  static const Steps kSteps;
};

template <class Named, class End>
const Steps WholeLink<Named, End>::kSteps CANSEAL_IN_FLASH = {
    takeStep,
    writeControlStep,
    checkStep,
    startStep,
    nullptr,
    controlTagStep,
    IsSecOc<Cipher>::kValue ? DataIds::dataId : nullptr,
    Half::kHasSeal ? sealIdStep : nullptr,
    IsSame<typename Half::FrameType, FdFrame>::kValue ? takeFdStep : nullptr};

}  // namespace detail
}  // namespace canseal
