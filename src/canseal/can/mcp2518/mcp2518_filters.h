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
    want(IdPattern{standardId(0), kMaxStandardId}, IdPattern{extendedId(0), kMaxExtendedId});
    list_ = ids;
    listed_ = count;
    writeList_ = writeList;
    isListed_ = isListed;
  }

  void want(const IdPattern& first, const IdPattern& second) {
    listed_ = 0;
    patterns_[0] = first;
    patterns_[1] = second;
  }

  // It works in any mode.
  CANSEAL_OUTLINE void configure(Chip<Spi>& chip) const {
    if (writeList_ == nullptr || !writeList_(*this, chip)) {
      writeFilter(chip, 0, patterns_[0]);
      writeFilter(chip, 1, patterns_[1]);
    }
  }

  // For a list that is longer than the chip's filters, and for frames from before it was given.
  CANSEAL_INLINE bool passes(const CanId& id) const { return listed_ == 0 || isListed_(*this, id); }

 private:
  // A filter must be off while it is written.
  static CANSEAL_OUTLINE void writeFilter(Chip<Spi>& chip, uint8_t filter,
                                          const IdPattern& pattern) {
    const uint16_t address = kFilterObjects + 2 * kWordBytes * filter;
    chip.write(kFilterControls + filter, 0);
    const uint32_t id = encodeId(pattern.id.value, pattern.id.extended);
    chip.writeWord(address, pattern.id.extended ? id | kFilterKind : id);
    chip.writeWord(address + kWordBytes,
                   encodeId(~pattern.ignored, pattern.id.extended) | kFilterKind);
    chip.write(kFilterControls + filter, kFilterOn | kReceiveFifoNumber);
  }

  // False, with every filter off, if the list is empty or does not fit.
  static bool writeList(const Filters& self, Chip<Spi>& chip) {
    const uint8_t count = self.listed_ <= kFilters ? self.listed_ : 0;
    for (uint8_t filter = 0; filter != kFilters; ++filter) {
      filter < count ? writeFilter(chip, filter, IdPattern{self.list_[filter], 0})
                     : chip.write(kFilterControls + filter, 0);
    }
    return count != 0;
  }

  static bool isListed(const Filters& self, const CanId& id) {
    uint8_t index = 0;
    while (index != self.listed_ && !sameId(self.list_[index], id)) {
      ++index;
    }
    return index != self.listed_;
  }

  uint8_t listed_ = 0;
  // Pointers, so that a sketch without a list links neither.
  bool (*isListed_)(const Filters&, const CanId&) = nullptr;
  bool (*writeList_)(const Filters&, Chip<Spi>&) = nullptr;
  const CanId* list_ = nullptr;
  IdPattern patterns_[2] = {{{0, false}, kMaxStandardId}, {{0, true}, kMaxExtendedId}};
};

}  // namespace mcp2518
}  // namespace canseal
