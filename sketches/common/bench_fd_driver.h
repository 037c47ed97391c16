// The MCP2518FD, with the calls by which the station starts an MCP2515.
#pragma once

#include <CanSeal.h>

namespace bench {

constexpr uint32_t crystalHz(canseal::FdCrystal crystal) {
  return static_cast<uint8_t>(crystal) * UINT32_C(1000000);
}

// A chip that does not answer reads 0 here.
inline bool showsLife(const canseal::mcp2518::BitTiming& timing) {
  return timing.nominal.beforeSample != 0;
}

class FdDriver : public canseal::Mcp2518fd {
 public:
  constexpr FdDriver(uint8_t csPin, canseal::FdCrystal crystal)
      : Mcp2518fd(csPin, crystal), crystal_(crystal) {}

  void setCrystal(canseal::FdCrystal crystal) {
    crystal_ = crystal;
    Mcp2518fd::setCrystal(crystal);
  }

  // It takes effect at the next begin(), since the chip checks its two rates together.
  void setDataBitRate(uint32_t bitsPerSecond) { nextDataBitRate_ = bitsPerSecond; }
  uint32_t dataBitRate() const { return dataBitRate_; }

  CANSEAL_OUTLINE canseal::Status begin(uint32_t bitRate,
                                        canseal::BusMode mode = canseal::BusMode::Normal) {
    const bool joins = mode == canseal::BusMode::Normal;
    const canseal::Status status =
        Mcp2518fd::begin(bitRate, joins ? nextDataBitRate_ : bitRate, mode);
    if (status == canseal::Status::Ok && joins) {
      bitRate_ = bitRate;
      dataBitRate_ = nextDataBitRate_;
    }
    return status;
  }

  uint32_t measuredBitRate() const {
    return static_cast<uint32_t>(static_cast<uint64_t>(bitRate_) * measuredCrystalHz() /
                                 crystalHz(crystal_));
  }

 private:
  static constexpr uint32_t kDefaultDataBitRate = 2000000;

  canseal::FdCrystal crystal_;
  uint32_t bitRate_ = 0;
  uint32_t dataBitRate_ = kDefaultDataBitRate;
  uint32_t nextDataBitRate_ = kDefaultDataBitRate;
};

}  // namespace bench
