// The MCP2515 as its SPI, INT and CLKOUT pins show it. Every call acts at the bus's present time.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "can/bus.h"
#include "can/spi_controller.h"

namespace canseal::sim {

class Mcp2515 : public SpiController {
 public:
  // Powers up at once, so it ignores SPI for the next 128 crystal cycles.
  Mcp2515(Bus& bus, uint32_t crystalHz);

  void select() override;
  uint8_t transfer(uint8_t mosi) override;
  void deselect() override;
  bool interruptAsserted() const override;

  // The clock on the CLKOUT pin, or 0 while it is disabled, asleep or signals starts of frames.
  uint32_t clockOutHz() const { return clockOutHz_; }
  // How often that has changed since construction, so that a passing change shows too.
  uint64_t clockOutChanges() const { return clockOutChanges_; }

  // A register without side effects. Unlike READ, it shows filters and masks in every mode.
  uint8_t peek(uint8_t address) const;

  void powerCycle();

 private:
  enum class Mode : uint8_t { Normal, Sleep, Loopback, ListenOnly, Configuration };
  enum class Expect { Nothing, Instruction, Address, Read, Write, Mask, MaskedData, Status };
  static constexpr int kTxBuffers = 3;

  // mcp2515_spi.cpp
  void beginInstruction(uint8_t instruction);
  uint8_t readStatus() const;
  uint8_t rxStatus() const;

  // mcp2515_registers.cpp
  uint8_t read(uint8_t address) const;
  void write(uint8_t address, uint8_t value, uint8_t mask = 0xFF);
  uint8_t writableBits(uint8_t address) const;
  uint8_t interruptCode() const;

  // mcp2515.cpp
  void reset();
  void startOscillator();
  void followModeRequest();
  void enter(Mode mode);
  void wakeIfFlagged();
  uint32_t selectedClockOutHz() const;
  void updateClockOut();
  void onStartOfFrame() override;
  void onErrorCountersChanged() override;

  // mcp2515_transmit.cpp
  std::optional<int> nextTxBuffer() const;
  void abortIfAsked();
  bool hasFrameToSend() const override { return nextTxBuffer().has_value(); }
  Frame beginTransmission() override;
  void endTransmission(Outcome outcome) override;

  // mcp2515_receive.cpp
  bool matches(const Frame& frame, int filter, int buffer) const;
  std::optional<int> acceptingFilter(const Frame& frame, int buffer) const;
  bool receivesAnything(int buffer) const;
  void accept(const Frame& frame, int buffer, int filter);
  void load(const Frame& frame, int buffer, int filter);
  void onFrame(const Frame& frame) override;
  void onReceiveError(const Frame* fragment) override;

  uint32_t crystalHz_;
  std::array<uint8_t, 0x80> registers_{};
  Mode mode_ = Mode::Configuration;
  Time oscillatorReadyAt_{0};
  std::optional<int> bufferOnWire_;
  uint32_t clockOutHz_ = 0;
  uint64_t clockOutChanges_ = 0;

  bool selected_ = false;
  Expect expect_ = Expect::Nothing;
  uint8_t instruction_ = 0;
  uint8_t address_ = 0;
  uint8_t modifyMask_ = 0;
};

}  // namespace canseal::sim
