// Acceptance filters and the two receive buffers.
#include <algorithm>

#include "can/mcp2515.h"
#include "can/mcp2515_registers.h"

namespace canseal::sim {
namespace {

constexpr std::array kFirstFilter{0, 2, 6};

// Reserved in the datasheet, yet drivers use them with these meanings.
constexpr uint8_t kStandardOnly = 0x20;
constexpr uint8_t kExtendedOnly = 0x40;

// SIDH, SIDL, EID8 and EID0.
std::array<uint8_t, 4> idRegisters(const Frame& frame) {
  const auto byte = [](uint32_t value) { return static_cast<uint8_t>(value); };
  if (!frame.extended) {
    return {byte(frame.id >> 3), byte(frame.id << 5), 0, 0};
  }
  return {byte(frame.id >> 21), byte((frame.id >> 13 & 0xE0) | reg::kExide | (frame.id >> 16 & 3)),
          byte(frame.id >> 8), byte(frame.id)};
}

}  // namespace

bool Mcp2515::matches(const Frame& frame, int filter, int buffer) const {
  std::array<uint8_t, 4> seen = idRegisters(frame);
  std::array<uint8_t, 4> mask{};
  std::copy_n(&registers_[reg::mask(buffer)], mask.size(), mask.begin());
  if (!frame.extended) {
    mask[1] &= 0xE0;
    seen[2] = frame.data[0];
    seen[3] = frame.data[1];
  }
  mask[1] |= reg::kExide;  // no mask can switch this comparison off
  for (size_t i = 0; i < seen.size(); ++i) {
    if (((seen[i] ^ registers_[reg::filter(filter) + i]) & mask[i]) != 0) {
      return false;
    }
  }
  return true;
}

// Whatever the filters and masks say, and broken frames too (datasheet, 4.2.2 and 10.3).
bool Mcp2515::receivesAnything(int buffer) const {
  return mode_ == Mode::ListenOnly || (registers_[reg::rxControl(buffer)] & reg::kRxm) == reg::kRxm;
}

std::optional<int> Mcp2515::acceptingFilter(const Frame& frame, int buffer) const {
  if (receivesAnything(buffer)) {
    return kFirstFilter[buffer];
  }
  const uint8_t mode = registers_[reg::rxControl(buffer)] & reg::kRxm;
  if (mode == (frame.extended ? kStandardOnly : kExtendedOnly)) {
    return std::nullopt;
  }
  for (int filter = kFirstFilter[buffer]; filter < kFirstFilter[buffer + 1]; ++filter) {
    if (matches(frame, filter, buffer)) {
      return filter;
    }
  }
  return std::nullopt;
}

void Mcp2515::onFrame(const Frame& frame) {
  for (const int buffer : {0, 1}) {
    if (const std::optional<int> filter = acceptingFilter(frame, buffer)) {
      accept(frame, buffer, *filter);
      return;
    }
  }
}

void Mcp2515::onReceiveError(const Frame* fragment) {
  registers_[reg::kCanintf] |= reg::kMerrf;
  for (const int buffer : {0, 1}) {
    if (fragment != nullptr && receivesAnything(buffer)) {
      accept(*fragment, buffer, kFirstFilter[buffer]);
      return;
    }
  }
}

void Mcp2515::accept(const Frame& frame, int buffer, int filter) {
  uint8_t& flags = registers_[reg::kCanintf];
  const bool rollover = (registers_[reg::rxControl(0)] & reg::kBukt) != 0;
  if (buffer == 0 && rollover && (flags & reg::rxInterrupt(0)) != 0) {
    buffer = 1;
  }
  if ((flags & reg::rxInterrupt(buffer)) != 0) {
    registers_[reg::kEflg] |= reg::overflow(buffer);
    flags |= reg::kErrif;
    return;
  }
  load(frame, buffer, filter);
  flags |= reg::rxInterrupt(buffer);
}

void Mcp2515::load(const Frame& frame, int buffer, int filter) {
  uint8_t* target = &registers_[reg::rxControl(buffer)];
  target[0] &= ~(reg::kRxrtr | reg::filhit(buffer));
  target[0] |= filter | (frame.remote ? reg::kRxrtr : 0);

  std::array<uint8_t, 4> id = idRegisters(frame);
  id[1] |= frame.remote && !frame.extended ? reg::kSrr : 0;
  std::copy(id.begin(), id.end(), target + reg::kIdOffset);
  target[reg::kDlcOffset] = frame.dlc | (frame.remote && frame.extended ? reg::kRtr : 0);
  std::copy_n(frame.data.begin(), kClassicBytes, target + reg::kDataOffset);
}

}  // namespace canseal::sim
