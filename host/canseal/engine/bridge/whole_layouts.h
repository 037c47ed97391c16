// The layouts of whole messages, each with room for its longest, and their settings.
#pragma once

#include "bridge.h"

namespace bridge {

template <class Named>
using Detached = canseal::Detached<Named, 64>;
template <class Named>
using FdDetached = canseal::FdDetached<Named, 64>;
template <class Named>
using FdInline = canseal::FdInline<Named, 59>;

inline bool hasSeal(const Spec& spec) {
  return spec.sealId != Spec::kNoSeal;
}

inline canseal::DetachedSpec detachedSpec(const Spec& spec) {
  return canseal::DetachedSpec({spec.id, spec.extended}, {spec.sealId, spec.extended}, spec.length,
                               static_cast<canseal::Mode>(spec.mode));
}

inline canseal::InlineSpec inlineSpec(const Spec& spec) {
  return canseal::InlineSpec({spec.id, spec.extended}, spec.length,
                             static_cast<canseal::Mode>(spec.mode), spec.tagBytes);
}

}  // namespace bridge
