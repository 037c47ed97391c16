// Reset, modes, CLKOUT and the error flags.
#include "can/mcp2515.h"

#include "can/mcp2515_registers.h"

namespace canseal::sim {
namespace {

constexpr int kOscillatorStartCycles = 128;
constexpr uint8_t kCanctrlAfterReset = 0x87;
constexpr int kModeShift = 5;

}  // namespace

Mcp2515::Mcp2515(Bus& bus, uint32_t crystalHz) : SpiController(bus), crystalHz_(crystalHz) {
  reset();
  clockOutChanges_ = 0;
}

void Mcp2515::powerCycle() {
  expect_ = Expect::Nothing;
  instruction_ = 0;
  reset();
}

bool Mcp2515::interruptAsserted() const {
  return (registers_[reg::kCaninte] & registers_[reg::kCanintf]) != 0;
}

void Mcp2515::reset() {
  registers_.fill(0);
  registers_[reg::kCanctrl] = kCanctrlAfterReset;
  bufferOnWire_.reset();
  enter(Mode::Configuration);
  startOscillator();
}

void Mcp2515::startOscillator() {
  oscillatorReadyAt_ = now() + clockCycles(kOscillatorStartCycles, crystalHz_);
}

void Mcp2515::followModeRequest() {
  const auto requested = static_cast<Mode>(registers_[reg::kCanctrl] >> kModeShift);
  const bool sends = mode_ == Mode::Normal || mode_ == Mode::Loopback;
  const bool pending = sends && (bufferOnWire_ || nextTxBuffer());
  if (requested != mode_ && requested <= Mode::Configuration && !pending) {
    enter(requested);
  }
}

void Mcp2515::enter(Mode mode) {
  // In the order of Mode.
  constexpr std::array kRoles{Role::Normal, Role::Off, Role::Loopback, Role::ListenOnly, Role::Off};
  mode_ = mode;
  setRole(kRoles[static_cast<size_t>(mode)],
          BitTiming::ofMcp2515(crystalHz_, registers_[reg::kCnf1], registers_[reg::kCnf2],
                               registers_[reg::kCnf3]));
  if (mode != Mode::Normal && mode != Mode::Loopback) {
    registers_[reg::kEflg] &= reg::kOverflows;
  }
  updateClockOut();
}

uint32_t Mcp2515::selectedClockOutHz() const {
  const uint8_t control = registers_[reg::kCanctrl];
  const bool runs = (control & reg::kClken) != 0 && (registers_[reg::kCnf3] & reg::kSof) == 0 &&
                    mode_ != Mode::Sleep;
  return runs ? crystalHz_ >> (control & reg::kClkpre) : 0;
}

void Mcp2515::updateClockOut() {
  if (selectedClockOutHz() != clockOutHz_) {
    clockOutHz_ = selectedClockOutHz();
    ++clockOutChanges_;
  }
}

void Mcp2515::wakeIfFlagged() {
  if (mode_ != Mode::Sleep ||
      (registers_[reg::kCaninte] & registers_[reg::kCanintf] & reg::kWakif) == 0) {
    return;
  }
  uint8_t& control = registers_[reg::kCanctrl];
  control = (control & 0x1F) | static_cast<uint8_t>(Mode::ListenOnly) << kModeShift;
  enter(Mode::ListenOnly);
  startOscillator();
}

void Mcp2515::onStartOfFrame() {
  if (mode_ == Mode::Sleep) {
    registers_[reg::kCanintf] |= registers_[reg::kCaninte] & reg::kWakif;
    wakeIfFlagged();
  }
}

void Mcp2515::onErrorCountersChanged() {
  const ErrorCounters& counters = errors();
  uint8_t flags = registers_[reg::kEflg] & reg::kOverflows;
  flags |= counters.receive >= ErrorCounters::kWarning ? reg::kRxwar | reg::kEwarn : 0;
  flags |= counters.transmit >= ErrorCounters::kWarning ? reg::kTxwar | reg::kEwarn : 0;
  flags |= counters.receive >= ErrorCounters::kPassive ? reg::kRxep : 0;
  flags |= counters.transmit >= ErrorCounters::kPassive ? reg::kTxep : 0;
  flags |= counters.busOff() ? reg::kTxbo : 0;
  if (flags != registers_[reg::kEflg]) {
    registers_[reg::kEflg] = flags;
    registers_[reg::kCanintf] |= reg::kErrif;
  }
}

}  // namespace canseal::sim
