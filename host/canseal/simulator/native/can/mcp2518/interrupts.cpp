// The interrupt flags, the error state and the bus diagnostics.
#include <utility>

#include "can/mcp2518.h"

namespace canseal::sim {
namespace {

constexpr uint32_t kNoInterruptCode = 0x40;

uint32_t codeOfHighest(uint32_t fifos) {
  return fifos == 0 ? kNoInterruptCode : 31 - __builtin_clz(fifos);
}

// The counter wraps around within its field.
void countIn(uint32_t& word, int lowest, int width) {
  const uint32_t mask = ((1U << width) - 1) << lowest;
  word = (word & ~mask) | ((word + (1U << lowest)) & mask);
}

}  // namespace

bool Mcp2518::interruptAsserted() const {
  const uint32_t enabled = stored(sfr::kInt) >> 16;
  return enabled != 0 && (interruptFlags() & enabled) != 0;
}

// One of the four registers that have a bit for each FIFO.
uint32_t Mcp2518::fifosWith(uint16_t summary) const {
  const bool ofSenders = summary == sfr::kTxifs || summary == sfr::kTxatifs;
  const bool ofLevels = summary == sfr::kRxifs || summary == sfr::kTxifs;
  const uint32_t event = ofSenders ? sfr::kAttemptsSpent : sfr::kOverflowed;
  uint32_t found = 0;
  for (int fifo = 0; fifo < kFifos; ++fifo) {
    const ObjectQueue& queue = fifos_[fifo];
    if (ofLevels ? queue.transmits() == ofSenders && queue.interrupts()
                 : (queue.events & queue.control & event) != 0) {
      found |= 1U << fifo;
    }
  }
  return found;
}

uint32_t Mcp2518::interruptFlags() const {
  uint32_t flags = stored(sfr::kInt) & 0xFFFF;
  for (const ObjectQueue& queue : fifos_) {
    const uint32_t events = queue.events & queue.control;
    flags |= !queue.interrupts() ? 0 : queue.transmits() ? sfr::kTxif : sfr::kRxif;
    flags |= (events & sfr::kOverflowed) != 0 ? sfr::kRxovif : 0;
    flags |= (events & sfr::kAttemptsSpent) != 0 ? sfr::kTxatif : 0;
  }
  flags |= tef_.interrupts() || (tef_.events & tef_.control) != 0 ? sfr::kTefif : 0;
  flags |= timeBase() > UINT32_MAX ? sfr::kTbcif : 0;
  const uint32_t crc = stored(sfr::kCrc);
  flags |= (crc & crc >> 8 & (sfr::kFerrif | sfr::kCrcerrif)) != 0 ? sfr::kSpicrcif : 0;
  const uint32_t ecc = stored(sfr::kEccstat) & stored(sfr::kEcccon);
  return flags | ((ecc & (sfr::kDedif | sfr::kSecif)) != 0 ? sfr::kEccif : 0);
}

// Of several pending interrupts, the one with the highest code shows.
uint32_t Mcp2518::interruptVector() const {
  constexpr std::array<std::pair<uint32_t, uint32_t>, 9> kCodes{{{sfr::kCerrif, 0x41},
                                                                 {sfr::kWakif, 0x42},
                                                                 {sfr::kRxovif, 0x43},
                                                                 {sfr::kSerrif, 0x45},
                                                                 {sfr::kTbcif, 0x46},
                                                                 {sfr::kModif, 0x47},
                                                                 {sfr::kIvmif, 0x48},
                                                                 {sfr::kTefif, 0x49},
                                                                 {sfr::kTxatif, 0x4A}}};
  const uint32_t pending = interruptFlags() & stored(sfr::kInt) >> 16;
  const uint32_t receiving = fifosWith(sfr::kRxifs);
  const uint32_t sending = fifosWith(sfr::kTxifs);
  uint32_t code = codeOfHighest(((pending & sfr::kRxif) != 0 ? receiving : 0) |
                                ((pending & sfr::kTxif) != 0 ? sending : 0));
  for (const auto& [flag, itsCode] : kCodes) {
    code = (pending & flag) != 0 ? itsCode : code;
  }
  return codeOfHighest(receiving) << 24 | codeOfHighest(sending) << 16 | lastFilterHit_ << 8 | code;
}

uint32_t Mcp2518::errorState() const {
  const auto stateOf = [](int count, uint32_t warning, uint32_t passive) -> uint32_t {
    return count >= ErrorCounters::kPassive   ? passive
           : count >= ErrorCounters::kWarning ? warning | sfr::kEwarn
                                              : 0;
  };
  return stateOf(errors().transmit, sfr::kTxwarn, sfr::kTxbp) |
         stateOf(errors().receive, sfr::kRxwarn, sfr::kRxbp) | (errors().busOff() ? sfr::kTxbo : 0);
}

void Mcp2518::onErrorCountersChanged() {
  const uint32_t state = errorState();
  const uint32_t before = std::exchange(lastErrorState_, state);
  stored(sfr::kInt) |= state != before ? sfr::kCerrif : 0;
  if ((before & ~state & sfr::kTxbo) != 0) {
    stored(sfr::kBdiag1) |= sfr::kTxboerr;
  }
  // Going bus-off empties everything that transmits.
  for (int fifo = 0; fifo < kFifos && (state & ~before & sfr::kTxbo) != 0; ++fifo) {
    if (fifos_[fifo].transmits()) {
      resetFifo(fifo);
    }
  }
}

void Mcp2518::noteBusError(bool sending) {
  const bool fast = fault() == Fault::DataPhase;
  const uint32_t senders = fault() == Fault::NoAcknowledgement ? sfr::kNackerr
                           : fast                              ? sfr::kDbit1err
                                                               : sfr::kNbit1err;
  const uint32_t receivers = fast ? sfr::kDstuferr : sfr::kNstuferr;
  stored(sfr::kInt) |= sfr::kIvmif;
  countIn(stored(sfr::kBdiag0), (fast ? 16 : 0) + (sending ? 8 : 0), 8);
  stored(sfr::kBdiag1) = (stored(sfr::kBdiag1) & 0xFFFF0000) | (sending ? senders : receivers);
}

void Mcp2518::noteGoodFrame() {
  failedAttempts_ = 0;
  countIn(stored(sfr::kBdiag1), 0, 16);
}

}  // namespace canseal::sim
