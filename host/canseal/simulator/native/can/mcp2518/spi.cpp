// The SPI commands, their CRC, and the errata that show on SPI.
#include "can/mcp2518.h"

namespace canseal::sim {
namespace {

namespace command {
constexpr uint8_t kReset = 0x0;
constexpr uint8_t kWrite = 0x2;
constexpr uint8_t kRead = 0x3;
constexpr uint8_t kWriteCrc = 0xA;
constexpr uint8_t kReadCrc = 0xB;
constexpr uint8_t kWriteSafe = 0xC;

bool reads(uint8_t code) {
  return code == kRead || code == kReadCrc;
}
bool hasCrc(uint8_t code) {
  return code == kWriteCrc || code == kReadCrc || code == kWriteSafe;
}
}  // namespace command

bool inRam(uint16_t address) {
  return address >= sfr::kRam && address < sfr::kRamEnd;
}

uint16_t spiCrc(uint16_t crc, uint8_t byte) {
  crc ^= byte << 8;
  for (int bit = 0; bit < 8; ++bit) {
    crc = crc << 1 ^ ((crc & 0x8000) != 0 ? 0x8005 : 0);
  }
  return crc;
}

}  // namespace

void Mcp2518::corruptReads(const Misreads& misreads) {
  misreads_ = misreads;
  readsSinceMisread_ = 0;
}

void Mcp2518::misreportFifoIndex(int count, uint32_t offset) {
  wrongIndexes_ = count;
  indexOffset_ = offset;
}

void Mcp2518::flipRamBits(uint16_t address, uint32_t bits, bool correctable) {
  ram_.flip(address - sfr::kRam, bits, correctable);
}

void Mcp2518::select() {
  if (selected_) {
    return;
  }
  selected_ = true;
  if (mode_ == Mode::Sleep && isSet(sfr::kOsc, sfr::kLpmen)) {
    wake();
  }
  followModeRequest();  // in case the frame that it waited for was cut off by unplugging
  spi_ = {Expect::Command};
}

void Mcp2518::deselect() {
  underflowIfStarved(now());
  if (spi_.resets) {
    reset();
  } else if (spi_.expect != Expect::Nothing && command::hasCrc(spi_.command)) {
    stored(sfr::kCrc) |= sfr::kFerrif;
  }
  selected_ = false;
  spi_ = {};
}

bool Mcp2518::understandsSpi() const {
  return now() >= oscillatorReadyAt_ && spiHz_ <= systemClockHz() / 2;
}

uint8_t Mcp2518::transfer(uint8_t mosi) {
  if (!selected_ || !powered_) {
    return kUndriven;
  }
  if (!understandsSpi()) {
    spi_ = {};
  }
  underflowIfStarved(now() - (spiHz_ == 0 ? Time(0) : clockCycles(8, spiHz_)));
  spi_.lastByteEnd = now();
  if (spi_.expect < Expect::Data) {
    spi_.crc = spiCrc(spi_.crc, mosi);
  }
  const bool reads = command::reads(spi_.command);
  switch (spi_.expect) {
    case Expect::Nothing:
      spi_.resets = false;
      break;
    case Expect::Command:
      spi_.command = mosi >> 4;
      spi_.address = (mosi & 0x0F) << 8;
      spi_.expect = Expect::Address;
      break;
    case Expect::Address:
      spi_.address |= mosi;
      beginData();
      break;
    case Expect::Length:
      spi_.bytesLeft = inRam(spi_.address) ? 4 * mosi : mosi;
      spi_.expect = mosi == 0 ? Expect::CrcHigh : Expect::Data;
      break;
    case Expect::Data:
      if (command::hasCrc(spi_.command) && --spi_.bytesLeft == 0) {
        spi_.expect = Expect::CrcHigh;
      }
      if (reads) {
        return readNext();
      }
      writeNext(mosi);
      break;
    case Expect::CrcHigh:
      spi_.crcReceived = mosi << 8;
      spi_.expect = Expect::CrcLow;
      return reads ? spi_.crc >> 8 : 0;
    case Expect::CrcLow:
      spi_.crcReceived |= mosi;
      spi_.expect = Expect::Nothing;
      if (reads) {
        return spi_.crc;
      }
      checkWriteCrc();
      break;
  }
  return 0;
}

void Mcp2518::beginData() {
  if (inRam(spi_.address)) {
    spi_.address &= ~3;
  }
  switch (spi_.command) {
    case command::kWriteSafe:
      spi_.bytesLeft = inRam(spi_.address) ? 4 : 1;
      [[fallthrough]];
    case command::kRead:
    case command::kWrite:
      spi_.expect = Expect::Data;
      break;
    case command::kReadCrc:
    case command::kWriteCrc:
      spi_.expect = Expect::Length;
      break;
    default:
      spi_.resets = spi_.command == command::kReset && spi_.address == 0;
      spi_.expect = Expect::Nothing;
  }
}

uint8_t Mcp2518::readNext() {
  const uint16_t address = spi_.address;
  uint8_t value = 0;
  if (!inRam(address)) {
    value = peek(address);
  } else if (mode_ != Mode::Sleep) {
    spi_.word = address % 4 == 0 ? loadWord(address - sfr::kRam) : spi_.word >> 8;
    value = spi_.word;
  }
  constexpr int kIndexByte = 5;
  const std::optional<int> fifo = fifoAt(address);
  if (wrongIndexes_ > 0 && fifo &&
      (address - sfr::kTxqcon) % sfr::kQueueRegisterBytes == kIndexByte) {
    --wrongIndexes_;
    value = (value + indexOffset_) % fifos_[*fifo].depth();
  }
  spi_.crc = spiCrc(spi_.crc, value);
  value ^= misread(address);
  advanceAddress();
  return value;
}

// The bits to flip in the byte that is being read.
uint8_t Mcp2518::misread(uint16_t address) {
  const bool aimedAt = misreads_.address ? *misreads_.address == address : spi_.bytesDone == 0;
  if (misreads_.count <= 0 || !aimedAt || ++readsSinceMisread_ < misreads_.every) {
    return 0;
  }
  readsSinceMisread_ = 0;
  --misreads_.count;
  return misreads_.bits;
}

void Mcp2518::writeNext(uint8_t value) {
  spi_.crc = spiCrc(spi_.crc, value);
  spi_.word = spi_.word >> 8 | static_cast<uint32_t>(value) << 24;
  if (spi_.command == command::kWriteSafe) {
    return;
  }
  if (!inRam(spi_.address)) {
    writeRegister(spi_.address, value);
    // An erratum: one write that covers IOCON's upper two bytes clears the output latches.
    if (spi_.address == sfr::kIocon + 3 && spi_.bytesDone > 0) {
      stored(sfr::kIocon) &= ~sfr::kLatches;
    }
  } else if (spi_.address % 4 == 3) {
    storeFromSpi(spi_.address, spi_.word);
  }
  advanceAddress();
}

void Mcp2518::storeFromSpi(uint16_t address, uint32_t value) {
  const bool tooFast = uint64_t{spiHz_} * 200 > uint64_t{systemClockHz()} * 85;
  if (mode_ != Mode::Sleep) {
    storeWord(address - sfr::kRam, tooFast ? value ^ 1U << (address / 4 % 32) : value);
  }
}

// Each of the three address ranges wraps around on itself.
void Mcp2518::advanceAddress() {
  constexpr uint16_t kAddresses = 0x1000;
  ++spi_.bytesDone;
  const uint16_t next = spi_.address + 1;
  spi_.address = next == sfr::kRam      ? 0
                 : next == sfr::kRamEnd ? sfr::kRam
                 : next == kAddresses   ? sfr::kOsc
                                        : next;
}

// Only the safe write waits for its CRC. The other has already been carried out.
void Mcp2518::checkWriteCrc() {
  if (spi_.crc != spi_.crcReceived) {
    stored(sfr::kCrc) = (stored(sfr::kCrc) & 0xFFFF0000) | sfr::kCrcerrif | spi_.crc;
  } else if (spi_.command == command::kWriteSafe && inRam(spi_.address)) {
    storeFromSpi(spi_.address, spi_.word);
  } else if (spi_.command == command::kWriteSafe) {
    writeRegister(spi_.address, spi_.word >> 24);
  }
}

// An erratum of the MCP2517FD: between the bytes of a read, SPI keeps the sender out of the RAM.
void Mcp2518::underflowIfStarved(Time pauseEnd) {
  if (variant_ == Variant::Mcp2517fd && onWire_ && command::reads(spi_.command) &&
      inRam(spi_.address) &&
      pauseEnd - std::max(spi_.lastByteEnd, frameStart()) > onWire_->longestPause) {
    breakOff();
  }
}

}  // namespace canseal::sim
