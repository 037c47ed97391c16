// Classic and FD frames, and their bits on the wire.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace canseal::sim {

constexpr size_t kClassicBytes = 8;
// By DLC.
constexpr std::array<uint8_t, 16> kFdLengths{0, 1, 2, 3, 4, 5, 6, 7, 8, 12, 16, 20, 24, 32, 48, 64};

struct Frame {
  uint32_t id = 0;
  bool extended = false;
  bool remote = false;
  uint8_t dlc = 0;  // in a classic frame, 9 to 15 carry eight bytes
  std::array<uint8_t, 64> data{};
  bool fd = false;
  bool fast = false;          // BRS
  bool errorPassive = false;  // ESI

  size_t dataLength() const {
    return fd ? kFdLengths.at(dlc) : remote ? 0 : std::min<size_t>(dlc, kClassicBytes);
  }
  // Takes the smallest DLC that holds `length` bytes.
  void setLength(size_t length) {
    dlc = std::lower_bound(kFdLengths.begin(), kFdLengths.end() - 1, length) - kFdLengths.begin();
  }
};

// Bytes past the data length are not compared.
bool operator==(const Frame& left, const Frame& right);

using Bits = std::vector<bool>;
constexpr bool kDominant = false;
constexpr bool kRecessive = true;

// CRC delimiter, ACK slot, ACK delimiter and seven bits of end of frame.
constexpr int kTrailerBits = 10;
constexpr int kIntermissionBits = 3;

struct EncodedFrame {
  Bits bits;  // from the start of frame to the end of the CRC, with stuff bits
  size_t arbitrationEnd = 0;
  size_t rateSwitch = 0;  // where BRS is, or 0 if the frame keeps to one bit rate
  uint32_t crc = 0;

  int bitsToEndOfFrame() const { return static_cast<int>(bits.size()) + kTrailerBits; }
  int bitsWithIntermission() const { return bitsToEndOfFrame() + kIntermissionBits; }
};

uint16_t crc15(const Bits& bits);
// Without `iso`, an FD frame has the CRC field of Bosch's first specification.
EncodedFrame encode(const Frame& frame, bool iso = true);

// Bits that are missing, because an error cut the frame short, read as zero.
Frame decode(const Bits& stuffed);

}  // namespace canseal::sim
