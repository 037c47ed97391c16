// SecOC's MAC leaves the CAN identifier out, so only the data identifier keeps a frame from being
// taken for something else under the same key.
#pragma once

#include <stdint.h>

#include "../base/flash.h"
#include "../base/inlining.h"
#include "node_state.h"

namespace canseal {
namespace detail {

CANSEAL_INLINE bool sharesDataIdWithLater(const Link& link, uint16_t dataId) {
  for (const Link* other = link.following; other != nullptr; other = other->following) {
    if (other->keySlot == link.keySlot && other->spec.id != link.spec.id &&
        pointerInFlash(other->steps->dataId)(*other) == dataId) {
      return true;
    }
  }
  return false;
}

// End has a layout's Writer or Reader as its `half`.
template <class End, bool kIsSecOc>
struct DataIdRules {
  static uint16_t dataId(const Link& /*link*/) { return 0; }
  static bool clashes(const Link& /*link*/) { return false; }
};

template <class End>
struct DataIdRules<End, true> {
  static uint16_t dataId(const Link& link) { return static_cast<const End&>(link).half.dataId(); }

  static bool clashes(const Link& link) {
    for (const Link* any = link.keySlot->node->links; any != nullptr; any = any->following) {
      if (static_cast<const End&>(link).half.mimicsControlOf(any->spec.id)) {
        return true;
      }
    }
    return sharesDataIdWithLater(link, dataId(link));
  }
};

}  // namespace detail
}  // namespace canseal
