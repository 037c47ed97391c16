// The filters and the receive FIFOs.
#include <algorithm>

#include "can/mcp2518.h"

namespace canseal::sim {
namespace {

uint32_t idWordOf(const Frame& frame) {
  return frame.extended ? frame.id >> 18 | sfr::field(frame.id, 0, 18) << 11 : frame.id;
}

uint32_t flagsWordOf(const Frame& frame) {
  return frame.dlc | (frame.extended ? sfr::kIde : 0) | (frame.remote ? sfr::kRtr : 0) |
         (frame.fast ? sfr::kBrs : 0) | (frame.fd ? sfr::kFdf : 0) |
         (frame.errorPassive ? sfr::kEsi : 0);
}

}  // namespace

bool Mcp2518::matches(const Frame& frame, int filter) const {
  const uint16_t address = sfr::kFltobj + 8 * filter;
  const uint32_t compared = sfr::kExide | (frame.extended ? 0x1FFFFFFF : 0x7FF);
  const uint32_t seen = idWordOf(frame) | (frame.extended ? sfr::kExide : 0);
  return (filterControl(filter) & sfr::kFlten) != 0 &&
         ((seen ^ stored(address)) & stored(address + 4) & compared) == 0;
}

// The first matching filter whose FIFO has room, or an answer to a remote frame, takes the frame.
void Mcp2518::route(const Frame& frame) {
  ObjectQueue* firstUnable = nullptr;
  for (int filter = 0; filter < kFilters; ++filter) {
    if (!matches(frame, filter)) {
      continue;
    }
    const int fifo = filterControl(filter) % kFifos;
    ObjectQueue& queue = fifos_[fifo];
    const bool answers = frame.remote && (queue.control & sfr::kRtren) != 0;
    if (queue.transmits() && !answers) {
      return;
    }
    if (queue.transmits() ? !queue.empty() : !queue.full()) {
      queue.transmits() ? requestTransmission(fifo) : store(frame, queue, filter);
      return;
    }
    firstUnable = firstUnable != nullptr ? firstUnable : &queue;
  }
  if (firstUnable != nullptr) {
    firstUnable->events |= sfr::kOverflowed;
  }
}

// Only the words that hold data are written, so the rest of the object keeps what it had.
void Mcp2518::store(const Frame& frame, ObjectQueue& fifo, int filter) {
  uint32_t offset = fifo.offsetOf(fifo.head());
  storeWord(offset, idWordOf(frame));
  storeWord(offset + 4, flagsWordOf(frame) | filter << sfr::kFilhitShift);
  offset += ObjectQueue::kHeaderBytes;
  if (fifo.stamped()) {
    storeWord(offset, timeStamp());
    offset += 4;
  }
  const size_t length = std::min<size_t>(frame.dataLength(), fifo.payloadBytes());
  for (size_t i = 0; i < length; i += 4) {
    uint32_t word = 0;
    for (size_t byte = 0; byte < 4; ++byte) {
      word |= static_cast<uint32_t>(frame.data[i + byte]) << 8 * byte;
    }
    storeWord(offset + i, word);
  }
  if (length < frame.dataLength()) {
    stored(sfr::kInt) |= sfr::kIvmif;
    stored(sfr::kBdiag1) |= sfr::kDlcmm;
  }
  lastFilterHit_ = filter;
  fifo.push();
}

void Mcp2518::onFrame(const Frame& frame) {
  if (!onWire_) {
    noteGoodFrame();
  }
  stored(sfr::kBdiag1) |= frame.errorPassive ? sfr::kEsiSeen : 0;
  route(frame);
  followModeRequest();
}

void Mcp2518::onReceiveError(const Frame* /*fragment*/) {
  noteBusError(false);
  followModeRequest();
}

}  // namespace canseal::sim
