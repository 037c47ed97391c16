// Frames as slcan spells them: a letter for the kind, then the identifier, DLC and data in hex.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "can/frame.h"

namespace canseal::sim::slcan {

std::optional<uint32_t> hexNumber(std::string_view text, size_t digits);
std::string hexDigits(uint32_t value, size_t digits);

std::optional<Frame> parseFrame(std::string_view line);
std::string frameText(const Frame& frame);

}  // namespace canseal::sim::slcan
