// The MCP2518FD's two bit timings and its delay compensation, computed from the datasheet's rules.
#pragma once

#include <stdint.h>

#include "../../base/inlining.h"
#include "../../base/status.h"
#include "mcp2518_registers.h"

namespace canseal {

// The number on the module's crystal or oscillator. The chip's PLL makes 40 MHz of 4.
enum class FdCrystal : uint8_t { MHz4 = 4, MHz20 = 20, MHz40 = 40 };

namespace mcp2518 {

constexpr uint32_t systemClockHz(FdCrystal crystal) {
  return crystal == FdCrystal::MHz20 ? 20000000 : 40000000;
}

// The bytes of NBTCFG or DBTCFG. Each holds its value less one.
struct PhaseTiming {
  uint8_t jumpWidth;
  uint8_t afterSample;   // TSEG2
  uint8_t beforeSample;  // TSEG1, which leaves out the bit's first quantum
  uint8_t prescaler;
};

struct BitTiming {
  PhaseTiming nominal;
  PhaseTiming data;
};

constexpr uint32_t kMinBitsPerSecond = 5000;
constexpr uint32_t kMaxBitsPerSecond = 1000000;
constexpr uint32_t kMaxDataBitsPerSecond = 8000000;
constexpr uint16_t kPrescalers = 256;
constexpr uint8_t kMinQuanta = 4;
// The most of which TSEG1 can hold 80%.
constexpr uint16_t kMaxNominalQuanta = 320;
constexpr uint16_t kMaxDataQuanta = 40;

// Samples near 80% of the bit, with the shortest quantum that fits, so that both phases have the
// same one wherever they can. False if the rate would be more than 0.3% off.
CANSEAL_OUTLINE inline bool timePhase(uint32_t clockHz, uint32_t bitsPerSecond, uint16_t maxQuanta,
                                      PhaseTiming& timing) {
  const uint32_t tolerance = clockHz / 333;
  uint32_t step = 0;
  for (uint16_t prescaler = 0; prescaler != kPrescalers; ++prescaler) {
    step += bitsPerSecond;
    const uint16_t quanta = static_cast<uint16_t>((clockHz + step / 2) / step);
    if (quanta < kMinQuanta) {
      break;
    }
    if (quanta <= maxQuanta && quanta * step - clockHz + tolerance <= 2 * tolerance) {
      const uint8_t afterSample = static_cast<uint8_t>((quanta + 2) / 5 - 1);
      timing = PhaseTiming{afterSample, afterSample, static_cast<uint8_t>(quanta - afterSample - 3),
                           static_cast<uint8_t>(prescaler)};
      return true;
    }
  }
  return false;
}

// After BitRateImpossible, `timing` is as it was.
CANSEAL_MUST_CHECK CANSEAL_INLINE Status computeBitTiming(FdCrystal crystal, uint32_t bitsPerSecond,
                                                          uint32_t dataBitsPerSecond,
                                                          BitTiming& timing) {
  const uint32_t clockHz = systemClockHz(crystal);
  BitTiming found = {};
  if (bitsPerSecond < kMinBitsPerSecond || bitsPerSecond > kMaxBitsPerSecond ||
      dataBitsPerSecond < bitsPerSecond || dataBitsPerSecond > kMaxDataBitsPerSecond ||
      !timePhase(clockHz, bitsPerSecond, kMaxNominalQuanta, found.nominal) ||
      !timePhase(clockHz, dataBitsPerSecond, kMaxDataQuanta, found.data)) {
    return Status::BitRateImpossible;
  }
  timing = found;
  return Status::Ok;
}

// The TDC register. The chip measures its transceiver's delay, and checks each data bit that much
// after the sample point. With a prescaler above 2 the bits are too long to need it or to allow it.
inline uint32_t delayCompensation(const PhaseTiming& data) {
  const uint16_t offset = static_cast<uint8_t>((data.prescaler + 1) * (data.beforeSample + 1));
  return data.prescaler < 2 ? uint32_t{kAutomaticDelayCompensation} << 16 | offset << 8 : 0;
}

}  // namespace mcp2518
}  // namespace canseal
