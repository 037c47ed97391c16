// The MCP2517FD and MCP2518FD as their SPI and INT pins show them, errata included.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "can/bus.h"
#include "can/mcp2518/message_ram.h"
#include "can/mcp2518/object_queue.h"
#include "can/mcp2518/registers.h"
#include "can/spi_controller.h"

namespace canseal::sim {

class Mcp2518 : public SpiController {
 public:
  enum class Variant { Mcp2517fd, Mcp2518fd };

  // A byte that reaches the master wrongly, while the CRC is that of the right one.
  struct Misreads {
    int count = 1;
    int every = 1;                                   // 3 spares two reads before each wrong one
    std::optional<uint16_t> address = std::nullopt;  // of the byte; otherwise each read's first
    uint8_t bits = 0x80;
  };

  static constexpr Time kOscillatorStart = std::chrono::milliseconds(3);
  static constexpr Time kPllLock = std::chrono::microseconds(500);

  // Powers up at once, so for kOscillatorStart it obeys nothing and reads as zeros.
  Mcp2518(Bus& bus, uint32_t crystalHz, Variant variant = Variant::Mcp2518fd);

  void select() override;
  uint8_t transfer(uint8_t mosi) override;
  void deselect() override;
  bool interruptAsserted() const override;

  // Above 0.85 × SYSCLK / 2 every word written to RAM is corrupted, and above SYSCLK / 2 nothing
  // is understood. Until this is called, SCK is never too fast and bytes take no time.
  void setSpiClock(uint32_t hertz) override { spiHz_ = hertz; }

  // A byte or an aligned word of the registers or the RAM, without side effects.
  uint8_t peek(uint16_t address) const { return peekWord(address) >> 8 * (address % 4); }
  uint32_t peekWord(uint16_t address) const;
  uint32_t systemClockHz() const;

  void setPowered(bool powered);
  void powerCycle();
  // As if power had come long ago.
  void skipOscillatorStart() { oscillatorReadyAt_ = now(); }

  // The errata, on request.
  void corruptReads(const Misreads& misreads);
  // The next reads of a FIFO's index are ahead by `offset`, under a CRC that fits.
  void misreportFifoIndex(int count, uint32_t offset = 1);
  // The next frames that win arbitration are broken off, with a system error. An MCP2517FD does
  // that unasked, if a read of its RAM pauses for too long while it is sending.
  void underflowTransmissions(int count) { forcedUnderflows_ = count; }
  // With ECC on, one flipped bit is flagged, and mended if `correctable`. More are only flagged.
  void flipRamBits(uint16_t address, uint32_t bits, bool correctable = true);

 private:
  enum class Mode : uint8_t {
    NormalFd,
    Sleep,
    InternalLoopback,
    ListenOnly,
    Configuration,
    ExternalLoopback,
    Classic,
    Restricted,
  };
  enum class Expect { Nothing, Command, Address, Length, Data, CrcHigh, CrcLow };
  static constexpr int kFifos = 32;  // the first is the TXQ
  static constexpr int kFilters = 32;

  struct Transaction {
    Expect expect = Expect::Nothing;
    uint8_t command = 0;
    uint16_t address = 0;
    int bytesLeft = 0;  // before the CRC
    int bytesDone = 0;
    uint32_t word = 0;  // on its way to or from RAM, or waiting for a safe write's CRC
    uint16_t crc = 0xFFFF;
    uint16_t crcReceived = 0;
    bool resets = false;
    Time lastByteEnd{0};
  };

  struct Transmission {
    int fifo;
    uint32_t slot;
    uint32_t idWord;
    uint32_t flagsWord;
    Time longestPause;
    bool aborted = false;
    bool forgotten = false;  // its FIFO has been reset
  };

  // mcp2518/spi.cpp
  bool understandsSpi() const;
  void beginData();
  uint8_t readNext();
  void writeNext(uint8_t value);
  void storeFromSpi(uint16_t address, uint32_t value);
  void advanceAddress();
  void checkWriteCrc();
  uint8_t misread(uint16_t address);
  void underflowIfStarved(Time pauseEnd);

  // mcp2518/registers.cpp
  uint32_t& stored(uint16_t address) { return registers_[indexOf(address)]; }
  uint32_t stored(uint16_t address) const { return registers_[indexOf(address)]; }
  bool isSet(uint16_t address, uint32_t bits) const { return (stored(address) & bits) != 0; }
  static size_t indexOf(uint16_t address);
  static std::optional<int> fifoAt(uint16_t address);
  void resetRegisters();
  uint32_t readQueueRegister(const ObjectQueue& queue, int offset, bool requested) const;
  void writeRegister(uint16_t address, uint8_t value);
  void writeQueueRegister(std::optional<int> fifo, int offset, uint32_t bits, uint32_t lane);
  uint32_t writableBits(uint16_t address) const;
  uint8_t filterControl(int filter) const;
  uint32_t loadWord(uint32_t offset, bool* unusable = nullptr);
  void storeWord(uint32_t offset, uint32_t value);

  // mcp2518/interrupts.cpp
  uint32_t fifosWith(uint16_t summary) const;
  uint32_t interruptFlags() const;
  uint32_t interruptVector() const;
  uint32_t errorState() const;
  void noteBusError(bool sending);
  void noteGoodFrame();
  void onErrorCountersChanged() override;

  // mcp2518/clocks.cpp
  bool pllLocked() const;
  uint32_t oscillatorStatus() const;
  void onOscillatorWritten(uint32_t before);
  BitTiming bitTiming(Mode mode) const;
  uint64_t timeBase() const;
  void restartTimeBase(uint64_t count);
  uint32_t timeStamp() const;

  // mcp2518/modes.cpp
  void reset();
  bool configuring() const { return mode_ == Mode::Configuration; }
  void requestMode();
  void followModeRequest();
  void takeRoleOf(Mode mode);
  void show(Mode mode);
  void allocateRam();
  void wake();
  void raiseSystemError();
  void replaceRequestedMode(Mode mode);
  void onSynchronised() override;
  void onStartOfFrame() override;

  // mcp2518/transmit.cpp
  void requestTransmission(int fifo);
  void abortTransmission(int fifo);
  void resetFifo(int fifo);
  void dropUnsendableRequest(int fifo);
  int nextFifo() const;
  uint32_t nextSlot(int fifo) const;
  Frame headerAt(uint32_t offset) const;
  void recordSent(const Transmission& sent);
  void recordFailure(const Transmission& failed, Outcome outcome);
  bool hasFrameToSend() const override { return requests_ != 0; }
  Frame beginTransmission() override;
  void endTransmission(Outcome outcome) override;

  // mcp2518/receive.cpp
  bool matches(const Frame& frame, int filter) const;
  void route(const Frame& frame);
  void store(const Frame& frame, ObjectQueue& fifo, int filter);
  void onFrame(const Frame& frame) override;
  void onReceiveError(const Frame* fragment) override;

  uint32_t crystalHz_;
  Variant variant_;
  bool powered_ = true;
  Time oscillatorReadyAt_{0};
  Time pllLockedAt_{0};
  Time timeBaseSince_{0};
  uint64_t timeBaseStart_ = 0;
  uint32_t stampAtStartOfFrame_ = 0;

  std::array<uint32_t, sfr::kFiltersEnd / 4 + 6> registers_{};
  MessageRam ram_;
  ObjectQueue tef_;
  std::array<ObjectQueue, kFifos> fifos_;
  uint32_t requests_ = 0;  // TXREQ of each FIFO
  std::optional<Transmission> onWire_;
  int lastFifoTried_ = 0;
  uint32_t failedAttempts_ = 0;  // until another FIFO's turn, or a frame from another node
  uint32_t lastErrorState_ = 0;
  uint32_t lastFilterHit_ = 0;

  Mode mode_ = Mode::Configuration;
  std::optional<Mode> requested_;  // waits for the end of a frame
  std::optional<Mode> joining_;    // waits for an idle bus

  bool selected_ = false;
  uint32_t spiHz_ = 0;
  Transaction spi_;

  Misreads misreads_{0};
  int readsSinceMisread_ = 0;
  int wrongIndexes_ = 0;
  uint32_t indexOffset_ = 0;
  int forcedUnderflows_ = 0;
};

}  // namespace canseal::sim
