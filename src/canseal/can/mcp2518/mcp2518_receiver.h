// Takes frames out of the receive FIFO, oldest first.
#pragma once

#include <stdint.h>

#include "../../base/fd_frame.h"
#include "../../base/inlining.h"
#include "../../base/status.h"
#include "mcp2518_chip.h"
#include "mcp2518_objects.h"

namespace canseal {
namespace mcp2518 {

// The FIFO's index can read wrong, which would deliver old frames again (erratum). So only its
// not-empty flag and its user address are used.
template <class Spi>
class Receiver {
 public:
  // The chip is in configuration mode.
  void configure(Chip<Spi>& chip) {
    next_ = kUnknown;
    chip.writeWord(kReceiveFifo,
                   kHolds64Bytes | fifoDepth(kReceiveDepth) | kFlagOverflow | kFlagNotEmpty);
  }

  static void clearOverflow(Chip<Spi>& chip) { chip.write(kReceiveFifo + kFifoStatus, 0); }

  // Learns where the next frame will be. Done before it arrives, this adds nothing to its delay.
  CANSEAL_INLINE bool locate(Chip<Spi>& chip) { return next_ != kUnknown || readAddress(chip); }

  // Frees the place of the oldest frame.
  CANSEAL_INLINE void advance(Chip<Spi>& chip) {
    chip.write(kReceiveFifo + kFifoAction, kAdvance);
    next_ = kUnknown;
  }

  // Copies the frame that has been located: Ok, WrongLength or NoController.
  CANSEAL_OUTLINE Status read(Chip<Spi>& chip, FdFrame& frame) const {
    // A read names its length beforehand, so the first is as long as a classic frame.
    struct {
      ObjectHeader header;
      uint8_t data[kMaxFrameBytes];
    } start;
    if (!chip.read(next_, &start, sizeof start)) {
      return Status::NoController;
    }
    const bool legal = decodeHeader(start.header, frame);
    // Bytes past the length are left over from other frames.
    const uint8_t length = frame.remote ? 0 : frame.length;
    for (uint8_t i = 0; i != kMaxFrameBytes; ++i) {
      frame.data[i] = i < length ? start.data[i] : 0;
    }
    if (length > kMaxFrameBytes &&
        !chip.read(next_ + sizeof start, frame.data + kMaxFrameBytes, length - kMaxFrameBytes)) {
      return Status::NoController;
    }
    return legal ? Status::Ok : Status::WrongLength;
  }

 private:
  static constexpr uint16_t kUnknown = 0;

  CANSEAL_OUTLINE bool readAddress(Chip<Spi>& chip) {
    uint8_t offset[2];
    if (!chip.read(kReceiveFifo + kFifoUserAddress, offset, sizeof offset)) {
      return false;
    }
    next_ = kRam + (static_cast<uint16_t>(offset[1]) << 8 | offset[0]);
    return true;
  }

  uint16_t next_ = kUnknown;
};

}  // namespace mcp2518
}  // namespace canseal
