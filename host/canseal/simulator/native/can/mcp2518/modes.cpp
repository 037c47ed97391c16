// Power, reset and the operating modes.
#include "can/mcp2518.h"

namespace canseal::sim {

Mcp2518::Mcp2518(Bus& bus, uint32_t crystalHz, Variant variant)
    : SpiController(bus), crystalHz_(crystalHz), variant_(variant) {
  powerCycle();
}

void Mcp2518::setPowered(bool powered) {
  if (powered != powered_) {
    powerCycle();
    powered_ = powered;
  }
}

void Mcp2518::powerCycle() {
  powered_ = true;
  spi_ = {};
  ram_.scramble();
  oscillatorReadyAt_ = now() + kOscillatorStart;
  reset();
}

// The RAM and the oscillator carry on.
void Mcp2518::reset() {
  resetRegisters();
  mode_ = Mode::Configuration;
  requested_.reset();
  joining_.reset();
  onWire_.reset();
  requests_ = 0;
  lastFilterHit_ = 0;
  restartTimeBase(0);
  takeRoleOf(mode_);
}

// Two normal modes, or two debug modes, are only joined by way of Configuration mode.
void Mcp2518::requestMode() {
  const auto wanted = static_cast<Mode>(sfr::field(stored(sfr::kCon), sfr::kReqopShift, 3));
  const auto normal = [](Mode mode) { return mode == Mode::NormalFd || mode == Mode::Classic; };
  const auto silent = [](Mode mode) {
    return mode == Mode::ListenOnly || mode == Mode::Restricted;
  };
  const bool allowed = configuring() || wanted == Mode::Configuration || wanted == Mode::Sleep ||
                       (normal(mode_) && silent(wanted)) || (silent(mode_) && normal(wanted));
  const bool changes = wanted != joining_.value_or(mode_);
  requested_ = allowed && changes ? std::optional(wanted) : std::nullopt;
  followModeRequest();
}

void Mcp2518::followModeRequest() {
  if (!requested_ || inFrame()) {
    return;
  }
  const Mode mode = *requested_;
  requested_.reset();
  joining_.reset();
  takeRoleOf(mode);
  if (mode == Mode::Configuration || mode == Mode::Sleep) {
    show(mode);
  } else {
    joining_ = mode;
  }
}

void Mcp2518::onSynchronised() {
  if (joining_) {
    show(*joining_);
    joining_.reset();
  }
}

void Mcp2518::takeRoleOf(Mode mode) {
  // In the order of Mode.
  constexpr std::array kRoles{Role::Normal,     Role::Off,       Role::Loopback,
                              Role::ListenOnly, Role::Off,       Role::ExternalLoopback,
                              Role::Normal,     Role::Restricted};
  setRole(kRoles[static_cast<size_t>(mode)], bitTiming(mode));
  lastErrorState_ = errorState();
}

void Mcp2518::show(Mode mode) {
  if (mode == mode_) {
    return;
  }
  if (configuring()) {
    allocateRam();
  }
  mode_ = mode;
  stored(sfr::kInt) |= sfr::kModif;
  if (mode == Mode::Configuration || mode == Mode::Sleep) {
    tef_.clear();
    for (int fifo = 0; fifo < kFifos; ++fifo) {
      resetFifo(fifo);
    }
    stored(sfr::kBdiag0) = stored(sfr::kBdiag1) = 0;
  }
}

// The chip does not check that it all fits.
void Mcp2518::allocateRam() {
  uint32_t offset = isSet(sfr::kCon, sfr::kStef) ? tef_.placeAt(0) : 0;
  for (int fifo = isSet(sfr::kCon, sfr::kTxqen) ? 0 : 1; fifo < kFifos; ++fifo) {
    offset = fifos_[fifo].placeAt(offset);
  }
}

void Mcp2518::wake() {
  if (isSet(sfr::kOsc, sfr::kLpmen)) {
    powerCycle();  // the low-power mode keeps nothing
    return;
  }
  oscillatorReadyAt_ = now() + kOscillatorStart;
  pllLockedAt_ = oscillatorReadyAt_ + kPllLock;
  replaceRequestedMode(Mode::Configuration);
}

void Mcp2518::raiseSystemError() {
  stored(sfr::kInt) |= sfr::kSerrif | sfr::kIvmif;
  replaceRequestedMode(isSet(sfr::kCon, sfr::kSerr2lom) ? Mode::ListenOnly : Mode::Restricted);
}

// For a change that the chip makes by itself, and at once.
void Mcp2518::replaceRequestedMode(Mode mode) {
  uint32_t& control = stored(sfr::kCon);
  control = (control & ~(7U << sfr::kReqopShift)) | static_cast<uint32_t>(mode) << sfr::kReqopShift;
  takeRoleOf(mode);
  show(mode);
}

void Mcp2518::onStartOfFrame() {
  stampAtStartOfFrame_ = timeBase();
  if (mode_ == Mode::Sleep && isSet(sfr::kInt, sfr::kWakif << 16)) {
    wake();
    stored(sfr::kInt) |= sfr::kWakif;
  }
}

}  // namespace canseal::sim
