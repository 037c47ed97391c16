// The identifiers that are wanted, kept so that a chip which has lost power can be told again.
#pragma once

#include <stdint.h>

#include "../../base/id_bytes.h"
#include "../../base/id_pattern.h"
#include "../../base/inlining.h"
#include "mcp2518_chip.h"
#include "mcp2518_objects.h"

namespace canseal {
namespace mcp2518 {

// Every filter leads to the one receive FIFO, so frames keep their order.
template <class Spi>
class Filters {
 public:
  void want(const CanId* ids, uint8_t count) {
    list_ = ids;
    listed_ = count;
    patterns_[0] = IdPattern{standardId(0), kMaxStandardId};
    patterns_[1] = IdPattern{extendedId(0), kMaxExtendedId};
  }

  void want(const IdPattern& first, const IdPattern& second) {
    listed_ = 0;
    patterns_[0] = first;
    patterns_[1] = second;
  }

  // It works in any mode. A filter must be off while it is written.
  CANSEAL_OUTLINE void configure(Chip<Spi>& chip) const {
    const bool exact = listed_ != 0 && listed_ <= kFilters;
    for (uint8_t filter = 0; filter != kFilters; ++filter) {
      chip.write(kFilterControls + filter, 0);
      if (filter < (exact ? listed_ : 2)) {
        const CanId& id = exact ? list_[filter] : patterns_[filter].id;
        const uint32_t ignored = exact ? 0 : patterns_[filter].ignored;
        const uint16_t address = kFilterObjects + 2 * kWordBytes * filter;
        chip.writeWord(address, encodeId(id.value, id.extended) | (id.extended ? kFilterKind : 0));
        chip.writeWord(address + kWordBytes, encodeId(~ignored, id.extended) | kFilterKind);
        chip.write(kFilterControls + filter, kFilterOn | kReceiveFifoNumber);
      }
    }
  }

  // For a list that is longer than the chip's filters, and for frames from before it was given.
  CANSEAL_INLINE bool passes(const CanId& id) const {
    for (uint8_t i = 0; i != listed_; ++i) {
      if (sameId(list_[i], id)) {
        return true;
      }
    }
    return listed_ == 0;
  }

 private:
  const CanId* list_ = nullptr;
  uint8_t listed_ = 0;
  IdPattern patterns_[2] = {{{0, false}, kMaxStandardId}, {{0, true}, kMaxExtendedId}};
};

}  // namespace mcp2518
}  // namespace canseal
