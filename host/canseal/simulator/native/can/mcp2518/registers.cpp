// Reading and writing the registers and the RAM.
#include "can/mcp2518.h"

namespace canseal::sim {
namespace {

bool isImplemented(uint16_t address) {
  return address < sfr::kFiltersEnd || (address >= sfr::kOsc && address < sfr::kDevid + 4);
}

bool isOfTef(uint16_t address) {
  return address >= sfr::kTefcon && address < sfr::kTefcon + sfr::kQueueRegisterBytes;
}

// The flags that a zero clears and a one leaves alone.
uint32_t clearableBits(uint16_t address) {
  switch (address) {
    case sfr::kInt:
      return sfr::kIvmif | sfr::kWakif | sfr::kCerrif | sfr::kSerrif | sfr::kModif | sfr::kTbcif;
    case sfr::kCrc:
      return sfr::kFerrif | sfr::kCrcerrif;
    case sfr::kEccstat:
      return sfr::kDedif | sfr::kSecif;
    default:
      return 0;
  }
}

void replaceBits(uint32_t& word, uint32_t mask, uint32_t bits) {
  word = (word & ~mask) | (bits & mask);
}

}  // namespace

size_t Mcp2518::indexOf(uint16_t address) {
  return (address < sfr::kOsc ? address : address - sfr::kOsc + sfr::kFiltersEnd) / 4;
}

std::optional<int> Mcp2518::fifoAt(uint16_t address) {
  if (address < sfr::kTxqcon || address >= sfr::kFltcon) {
    return std::nullopt;
  }
  return (address - sfr::kTxqcon) / sfr::kQueueRegisterBytes;
}

void Mcp2518::resetRegisters() {
  registers_.fill(0);
  stored(sfr::kCon) = 0x04180760;
  stored(sfr::kNbtcfg) = 0x003E0F0F;
  stored(sfr::kDbtcfg) = 0x000E0303;
  stored(sfr::kTdc) = 0x00021000;
  stored(sfr::kOsc) = 0x00000060;
  stored(sfr::kIocon) = 0x03000003;
  stored(sfr::kDevid) = variant_ == Variant::Mcp2518fd ? 0x14 : 0;
  tef_ = ObjectQueue(ObjectQueue::Kind::Tef);
  fifos_.fill(ObjectQueue());
  fifos_[0] = ObjectQueue(ObjectQueue::Kind::Txq);
}

uint32_t Mcp2518::peekWord(uint16_t address) const {
  address &= ~3;
  if (address >= sfr::kRam && address < sfr::kRamEnd) {
    return ram_.read(address - sfr::kRam, isSet(sfr::kEcccon, sfr::kEccen)).value;
  }
  if (const std::optional<int> fifo = fifoAt(address)) {
    return readQueueRegister(fifos_[*fifo], (address - sfr::kTxqcon) % sfr::kQueueRegisterBytes,
                             (requests_ >> *fifo & 1) != 0);
  }
  if (isOfTef(address)) {
    return readQueueRegister(tef_, address - sfr::kTefcon, false);
  }
  switch (address) {
    case sfr::kCon: {
      // Only OSCDIS tells Sleep mode from Configuration mode.
      const Mode shown = mode_ == Mode::Sleep ? Mode::Configuration : mode_;
      return stored(address) | static_cast<uint32_t>(shown) << sfr::kOpmodShift |
             (inFrame() ? sfr::kBusy : 0);
    }
    case sfr::kTbc:
      return timeBase();
    case sfr::kVec:
      return interruptVector();
    case sfr::kInt:
      return stored(address) | interruptFlags();
    case sfr::kRxifs:
    case sfr::kTxifs:
    case sfr::kRxovifs:
    case sfr::kTxatifs:
      return fifosWith(address);
    case sfr::kTxreqs:
      return requests_;
    case sfr::kTrec:
      return configuring()
                 ? sfr::kTxbo
                 : errorState() | std::min(errors().transmit, ErrorCounters::kMaximum) << 8 |
                       errors().receive;
    case sfr::kOsc:
      return stored(address) | oscillatorStatus();
    case sfr::kIocon: {
      // An output reads as its latch. Nothing is wired to an input.
      const uint32_t control = stored(address);
      return control | (control >> 8 & ~control & 3) << 16;
    }
    default:
      return isImplemented(address) ? stored(address) : 0;
  }
}

uint32_t Mcp2518::readQueueRegister(const ObjectQueue& queue, int offset, bool requested) const {
  if (offset == 0) {
    return queue.control | (configuring() ? sfr::kFreset : 0) | (requested ? sfr::kTxreq : 0);
  }
  if (offset == 4) {
    return queue.status();
  }
  return configuring() ? 0 : queue.userAddress();
}

uint8_t Mcp2518::filterControl(int filter) const {
  return stored(sfr::kFltcon + filter) >> 8 * (filter % 4);
}

// Of the word that holds the byte at `address`.
uint32_t Mcp2518::writableBits(uint16_t address) const {
  if (address >= sfr::kFltcon && address < sfr::kFiltersEnd) {
    // A filter can only be changed while it is off.
    const bool isControl = address < sfr::kFltobj;
    const int filter = isControl ? address - sfr::kFltcon : (address - sfr::kFltobj) / 8;
    const bool enabled = (filterControl(filter) & sfr::kFlten) != 0;
    return isControl ? (enabled ? 0x80808080 : 0x9F9F9F9F) : (enabled ? 0 : 0x7FFFFFFF);
  }
  const uint32_t ifConfiguring = configuring() ? ~0U : 0;
  switch (address & ~3) {
    case sfr::kCon:
      return 0xFF00161F | (0x001F0160 & ifConfiguring);
    case sfr::kNbtcfg:
      return 0xFFFF7F7F & ifConfiguring;
    case sfr::kDbtcfg:
      return 0xFF1F0F0F & ifConfiguring;
    case sfr::kTdc:
      return 0x03037F3F & ifConfiguring;
    case sfr::kTscon:
      return 0x000703FF;
    case sfr::kInt:
      return 0xFF1F0000;
    case sfr::kBdiag0:
      return 0xFFFFFFFF;
    case sfr::kBdiag1:
      return 0xFBBFFFFF;
    case sfr::kOsc:
      return 0x60 | (variant_ == Variant::Mcp2518fd ? sfr::kLpmen : 0) |
             ((sfr::kSclkdiv | sfr::kPllen) & ifConfiguring);
    case sfr::kIocon:
      return 0x73000343;
    case sfr::kCrc:
      return 0x03000000;
    case sfr::kEcccon:
      return 0x00007F07;
    default:
      return 0;
  }
}

void Mcp2518::writeRegister(uint16_t address, uint8_t value) {
  const uint16_t aligned = address & ~3;
  const uint32_t lane = 0xFFU << 8 * (address % 4);
  const uint32_t bits = static_cast<uint32_t>(value) << 8 * (address % 4);
  if (mode_ == Mode::Sleep) {
    if (address == sfr::kOsc && (bits & sfr::kOscdis) == 0) {
      wake();
    }
    if (address < sfr::kOsc) {
      return;  // the CAN controller has no clock
    }
  }
  if (const std::optional<int> fifo = fifoAt(address)) {
    writeQueueRegister(fifo, (aligned - sfr::kTxqcon) % sfr::kQueueRegisterBytes, bits, lane);
    return;
  }
  if (isOfTef(address)) {
    writeQueueRegister(std::nullopt, aligned - sfr::kTefcon, bits, lane);
    return;
  }
  if (!isImplemented(address)) {
    return;
  }
  if (aligned == sfr::kTbc || aligned == sfr::kTscon || aligned == sfr::kInt ||
      aligned == sfr::kOsc) {
    restartTimeBase(timeBase());
  }
  const uint32_t before = stored(aligned);
  replaceBits(stored(aligned), lane & writableBits(address), bits);
  stored(aligned) &= ~(lane & clearableBits(aligned) & ~bits);

  if (address == sfr::kCon + 3) {
    for (int fifo = 0; fifo < kFifos && isSet(sfr::kCon, sfr::kAbat); ++fifo) {
      abortTransmission(fifo);
    }
    requestMode();
  } else if (aligned == sfr::kTxreqs) {
    for (int fifo = 0; fifo < kFifos; ++fifo) {
      if ((bits >> fifo & 1) != 0) {
        requestTransmission(fifo);
      }
    }
  } else if (aligned == sfr::kTbc || aligned == sfr::kTscon) {
    uint32_t count = timeBaseStart_;
    replaceBits(count, aligned == sfr::kTbc ? lane : 0, bits);
    restartTimeBase(isSet(sfr::kTscon, sfr::kTbcen) ? count : 0);
  } else if (address == sfr::kOsc) {
    onOscillatorWritten(before);
  }
}

// No FIFO means the TEF.
void Mcp2518::writeQueueRegister(std::optional<int> fifo, int offset, uint32_t bits,
                                 uint32_t lane) {
  ObjectQueue& queue = fifo ? fifos_[*fifo] : tef_;
  if (offset == 4) {
    queue.events &= ~lane | bits;
  }
  if (offset != 0) {
    return;
  }
  const uint32_t always = !fifo ? 0x0000000F : *fifo == 0 ? 0x007F0015 : 0x007F005F;
  const uint32_t layout = !fifo ? 0x1F000020 : *fifo == 0 ? 0xFF000000 : 0xFF0000A0;
  replaceBits(queue.control, lane & (always | (configuring() ? layout : 0)), bits);
  if ((lane & sfr::kUinc) == 0 || configuring()) {
    return;
  }
  if ((bits & sfr::kFreset) != 0) {
    fifo ? resetFifo(*fifo) : queue.clear();
  } else if (fifo && queue.transmits()) {
    if ((bits & sfr::kUinc) != 0 && !queue.full()) {
      queue.push();
    }
    (bits & sfr::kTxreq) != 0 ? requestTransmission(*fifo) : abortTransmission(*fifo);
  } else if ((bits & sfr::kUinc) != 0 && !queue.empty()) {
    queue.pop(queue.tail());
  }
}

// Sets `unusable` on an error that ECC cannot correct.
uint32_t Mcp2518::loadWord(uint32_t offset, bool* unusable) {
  const auto [value, damage] = ram_.read(offset, isSet(sfr::kEcccon, sfr::kEccen));
  if (damage != MessageRam::Damage::None) {
    const bool twofold = damage == MessageRam::Damage::Double;
    uint32_t& status = stored(sfr::kEccstat);
    status = (sfr::kRam + offset % MessageRam::kBytes) << 16 | (status & 0xFFFF) |
             (twofold ? sfr::kDedif : sfr::kSecif);
    if (twofold && unusable != nullptr) {
      *unusable = true;
    }
  }
  return value;
}

void Mcp2518::storeWord(uint32_t offset, uint32_t value) {
  ram_.write(offset, value, isSet(sfr::kEcccon, sfr::kEccen));
}

}  // namespace canseal::sim
