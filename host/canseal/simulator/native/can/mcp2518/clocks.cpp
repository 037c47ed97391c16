// The oscillator, the PLL, bit timing and the time base.
#include "can/mcp2518.h"

namespace canseal::sim {
namespace {

constexpr uint32_t kPllFactor = 10;
constexpr uint32_t kFastestSystemClockHz = 40'000'000;
// From TXCAN through a CAN FD transceiver and back to RXCAN.
constexpr Time kLoopDelay = std::chrono::nanoseconds(120);

struct Phase {
  Time bit;
  Time sample;
};

// NBTCFG and DBTCFG have their fields at the same places.
Phase phaseOf(uint32_t config, uint32_t clockHz) {
  const int64_t prescaler = sfr::field(config, 24, 8) + 1;
  const int64_t beforeSample = sfr::field(config, 16, 8) + 2;
  const int64_t afterSample = sfr::field(config, 8, 7) + 1;
  return {clockCycles(prescaler * (beforeSample + afterSample), clockHz),
          clockCycles(prescaler * beforeSample, clockHz)};
}

// Whether the sender looks for a fast bit while that bit is on RXCAN.
bool compensates(uint32_t tdc, const Phase& data, Time delay, uint32_t clockHz) {
  const auto offset = static_cast<int>(sfr::field(tdc, 8, 7) ^ 0x40) - 0x40;
  const uint32_t mode = sfr::field(tdc, 16, 2);
  const Time looksAt = mode == 0   ? data.sample
                       : mode == 1 ? clockCycles(offset + int64_t{sfr::field(tdc, 0, 6)}, clockHz)
                                   : delay + clockCycles(offset, clockHz);
  return looksAt >= delay && looksAt < delay + data.bit;
}

}  // namespace

bool Mcp2518::pllLocked() const {
  return isSet(sfr::kOsc, sfr::kPllen) && now() >= pllLockedAt_ &&
         crystalHz_ * kPllFactor <= kFastestSystemClockHz;
}

uint32_t Mcp2518::systemClockHz() const {
  return crystalHz_ * (pllLocked() ? kPllFactor : 1) / (isSet(sfr::kOsc, sfr::kSclkdiv) ? 2 : 1);
}

uint32_t Mcp2518::oscillatorStatus() const {
  if (mode_ == Mode::Sleep) {
    return sfr::kOscdis;
  }
  return (now() >= oscillatorReadyAt_ ? sfr::kOscrdy : 0) | (pllLocked() ? sfr::kPllrdy : 0) |
         (isSet(sfr::kOsc, sfr::kSclkdiv) ? sfr::kSclkrdy : 0);
}

void Mcp2518::onOscillatorWritten(uint32_t before) {
  if ((before & sfr::kPllen) == 0) {
    pllLockedAt_ = std::max(now(), oscillatorReadyAt_) + kPllLock;
  }
}

BitTiming Mcp2518::bitTiming(Mode mode) const {
  const uint32_t clockHz = systemClockHz();
  const Phase nominal = phaseOf(stored(sfr::kNbtcfg), clockHz);
  BitTiming timing{nominal.bit};
  if (mode != Mode::Classic) {
    const Phase data = phaseOf(stored(sfr::kDbtcfg), clockHz);
    const bool looped = mode == Mode::InternalLoopback || mode == Mode::ExternalLoopback;
    timing.fd =
        FdTiming{nominal.sample, data.bit, data.sample, isSet(sfr::kCon, sfr::kIsocrcen),
                 compensates(stored(sfr::kTdc), data, looped ? Time(0) : kLoopDelay, clockHz)};
  }
  return timing;
}

// More than 32 bits, so that an overflow shows.
uint64_t Mcp2518::timeBase() const {
  if (!isSet(sfr::kTscon, sfr::kTbcen)) {
    return 0;
  }
  const Time tick = clockCycles(sfr::field(stored(sfr::kTscon), 0, 10) + 1, systemClockHz());
  return timeBaseStart_ + (now() / tick - timeBaseSince_ / tick);
}

void Mcp2518::restartTimeBase(uint64_t count) {
  stored(sfr::kInt) |= count > UINT32_MAX ? sfr::kTbcif : 0;
  timeBaseStart_ = count & UINT32_MAX;
  timeBaseSince_ = now();
}

// For the frame that has just ended.
uint32_t Mcp2518::timeStamp() const {
  return isSet(sfr::kTscon, sfr::kTseof) ? timeBase() : stampAtStartOfFrame_;
}

}  // namespace canseal::sim
