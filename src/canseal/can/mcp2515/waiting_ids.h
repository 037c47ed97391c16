// Two ways to learn whether a frame outranks the one that waits in transmit buffer 0 or 1.
#pragma once

#include <stdint.h>

#include "../../base/frame.h"
#include "../../base/inlining.h"
#include "../mailbox_set.h"
#include "mcp2515_chip.h"

namespace canseal {
namespace mcp2515 {

// Takes no RAM.
struct IdsInChip {
  static void note(uint8_t /*buffer*/, const CanId& /*id*/) {}

  template <class Spi>
  static CANSEAL_INLINE bool isOutranked(Chip<Spi>& chip, uint8_t buffer, const CanId& id) {
    return chip.outranks(id, buffer == 0 ? kTxb0ctrl : kTxb1ctrl);
  }
};

// Spares an interrupt handler over 100 cycles for each frame that it offers.
using canseal::IdsInRam;

}  // namespace mcp2515
}  // namespace canseal
