// The TXQ, the transmit FIFOs and the TEF.
#include <algorithm>
#include <utility>

#include "can/mcp2518.h"

namespace canseal::sim {
namespace {

// The lower rank wins arbitration.
uint64_t rankOf(const Frame& frame) {
  return frame.extended ? uint64_t{frame.id} << 1 | 1 : uint64_t{frame.id} << 19;
}

// The errata sheet's worst cases, for a classic frame and for an FD frame's control and data.
Time longestPauseIn(const Frame& frame, const BitTiming& timing) {
  if (!frame.fast || !timing.fd) {
    return 5 * timing.bit;
  }
  return std::min(3 * timing.bit + 5 * timing.fd->dataBit, 32 * timing.fd->dataBit);
}

}  // namespace

void Mcp2518::requestTransmission(int fifo) {
  ObjectQueue& queue = fifos_[fifo];
  if (!queue.transmits() || (fifo == 0 && !isSet(sfr::kCon, sfr::kTxqen))) {
    return;
  }
  if ((requests_ >> fifo & 1) == 0) {
    queue.events &= ~(sfr::kTxabt | sfr::kTxlarb | sfr::kTxerr);
    failedAttempts_ = fifo == lastFifoTried_ ? 0 : failedAttempts_;
  }
  requests_ |= 1U << fifo;
  dropUnsendableRequest(fifo);
  if (isSet(sfr::kCon, sfr::kAbat)) {
    abortTransmission(fifo);
  }
  transmitRequestsChanged();
}

// The messages stay in the FIFO, and a frame that has begun goes on.
void Mcp2518::abortTransmission(int fifo) {
  if (onWire_ && onWire_->fifo == fifo && !onWire_->forgotten) {
    onWire_->aborted = true;
  } else if ((requests_ >> fifo & 1) != 0) {
    requests_ &= ~(1U << fifo);
    fifos_[fifo].events |= sfr::kTxabt;
    transmitRequestsChanged();
  }
}

void Mcp2518::resetFifo(int fifo) {
  fifos_[fifo].clear();
  requests_ &= ~(1U << fifo);
  if (onWire_ && onWire_->fifo == fifo) {
    onWire_->forgotten = true;
  }
  transmitRequestsChanged();
}

// A request ends with the last message, or at one that is longer than its place in RAM.
void Mcp2518::dropUnsendableRequest(int fifo) {
  const ObjectQueue& queue = fifos_[fifo];
  if (!queue.empty()) {
    if (headerAt(queue.offsetOf(nextSlot(fifo))).dataLength() <= queue.payloadBytes()) {
      return;
    }
    stored(sfr::kInt) |= sfr::kIvmif;
    stored(sfr::kBdiag1) |= sfr::kDlcmm;
  }
  requests_ &= ~(1U << fifo);
}

// At equal priority the TXQ goes first, and then the FIFO with the highest number.
int Mcp2518::nextFifo() const {
  std::optional<int> best;
  for (int place = kFifos; place > 0; --place) {
    const int fifo = place % kFifos;
    if ((requests_ >> fifo & 1) != 0 &&
        (!best || fifos_[fifo].priority() > fifos_[*best].priority())) {
      best = fifo;
    }
  }
  return best.value();
}

// A FIFO keeps its order, and the TXQ sends its lowest identifier.
uint32_t Mcp2518::nextSlot(int fifo) const {
  const ObjectQueue& queue = fifos_[fifo];
  uint32_t best = queue.tail();
  uint64_t bestRank = UINT64_MAX;
  for (uint32_t slot = 0; fifo == 0 && slot < queue.depth(); ++slot) {
    const uint64_t rank = rankOf(headerAt(queue.offsetOf(slot)));
    if (queue.holds(slot) && rank < bestRank) {
      best = slot;
      bestRank = rank;
    }
  }
  return best;
}

// The frame that an object asks for, without its data.
Frame Mcp2518::headerAt(uint32_t offset) const {
  const bool ecc = isSet(sfr::kEcccon, sfr::kEccen);
  const uint32_t id = ram_.read(offset, ecc).value;
  const uint32_t flags = ram_.read(offset + 4, ecc).value;
  Frame frame;
  frame.extended = (flags & sfr::kIde) != 0;
  frame.id = sfr::field(id, 0, 11);
  if (frame.extended) {
    frame.id = frame.id << 18 | sfr::field(id, 11, 18);
  }
  frame.dlc = sfr::field(flags, 0, 4);
  frame.fd = (flags & sfr::kFdf) != 0 && timing().fd;
  frame.remote = (flags & sfr::kRtr) != 0 && !frame.fd;
  frame.fast = frame.fd && (flags & sfr::kBrs) != 0 && !isSet(sfr::kCon, sfr::kBrsdis);
  const bool passedOn = isSet(sfr::kCon, sfr::kEsigm) && (flags & sfr::kEsi) != 0;
  frame.errorPassive = frame.fd && (errors().passive() || passedOn);
  return frame;
}

Frame Mcp2518::beginTransmission() {
  const int fifo = nextFifo();
  if (std::exchange(lastFifoTried_, fifo) != fifo) {
    failedAttempts_ = 0;
  }
  const uint32_t slot = nextSlot(fifo);
  const uint32_t offset = fifos_[fifo].offsetOf(slot);
  Frame frame = headerAt(offset);
  bool unusable = false;
  onWire_ = {fifo, slot, loadWord(offset, &unusable), loadWord(offset + 4, &unusable),
             longestPauseIn(frame, timing())};
  for (size_t i = 0; i < frame.dataLength(); i += 4) {
    const uint32_t word = loadWord(offset + ObjectQueue::kHeaderBytes + i, &unusable);
    for (size_t byte = 0; byte < 4; ++byte) {
      frame.data[i + byte] = word >> 8 * byte;
    }
  }
  if (unusable || forcedUnderflows_ > 0) {
    breakOff();
  }
  return frame;
}

void Mcp2518::endTransmission(Outcome outcome) {
  const Transmission ended = std::exchange(onWire_, std::nullopt).value();
  const uint32_t sharing = std::min(sfr::field(stored(sfr::kCon), sfr::kTxbwsShift, 4), 12U);
  setPauseAfterSending(outcome == Outcome::Sent && sharing != 0 ? 1 << sharing : 0);
  if (outcome == Outcome::Error && brokeOff()) {
    forcedUnderflows_ = std::max(forcedUnderflows_ - 1, 0);
    raiseSystemError();
  } else if (outcome == Outcome::Sent) {
    noteGoodFrame();
    recordSent(ended);
  } else {
    recordFailure(ended, outcome);
  }
  if (ended.aborted && !ended.forgotten) {
    abortTransmission(ended.fifo);
  }
  followModeRequest();
}

void Mcp2518::recordSent(const Transmission& sent) {
  if (!sent.forgotten) {
    fifos_[sent.fifo].pop(sent.slot);
    dropUnsendableRequest(sent.fifo);
  }
  if (!isSet(sfr::kCon, sfr::kStef)) {
    return;
  }
  if (tef_.full()) {
    tef_.events |= sfr::kOverflowed;
    return;
  }
  // The MCP2517FD keeps 7 bits of the sequence number, and the MCP2518FD all 23.
  const uint32_t kept = variant_ == Variant::Mcp2517fd ? 0xFFFF : 0xFFFFFFFF;
  const uint32_t offset = tef_.offsetOf(tef_.head());
  storeWord(offset, sent.idWord);
  storeWord(offset + 4, sent.flagsWord & kept);
  if (tef_.stamped()) {
    storeWord(offset + ObjectQueue::kHeaderBytes, timeStamp());
  }
  tef_.push();
}

void Mcp2518::recordFailure(const Transmission& failed, Outcome outcome) {
  constexpr uint32_t kRetransmissions = 3;
  const bool error = outcome == Outcome::Error;
  if (error) {
    noteBusError(true);
  }
  if (failed.forgotten) {
    return;
  }
  ObjectQueue& queue = fifos_[failed.fifo];
  queue.events |= error ? sfr::kTxerr : sfr::kTxlarb;
  failedAttempts_ += error ? 1 : 0;
  const uint32_t attempts = sfr::field(queue.control, 21, 2);
  if (isSet(sfr::kCon, sfr::kRtxat) &&
      (attempts == 0 || (attempts == 1 && failedAttempts_ > kRetransmissions))) {
    queue.events |= sfr::kAttemptsSpent;
    requests_ &= ~(1U << failed.fifo);
  }
}

}  // namespace canseal::sim
