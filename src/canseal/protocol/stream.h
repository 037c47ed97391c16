// A stream's settings and counter, and where they put the parts of a frame. It knows no cipher.
#pragma once

#include <stdint.h>

#include "counter.h"
#include "stream_spec.h"

namespace canseal {
namespace detail {

struct Stream {
  constexpr explicit Stream(const StreamSpec& settings) : spec(settings), next() {}

  // A long message has a full body under its even counter, and the rest under the odd one.
  uint8_t bodyBytes(uint8_t counterByte) const {
    const uint8_t full = spec.fullBodyBytes();
    if (spec.length <= full) {
      return spec.length;
    }
    return counterByte % 2 == 0 ? full : spec.length - full;
  }

  uint8_t trailerBytes() const { return spec.tagBytes + 1; }

  // Within the trailer. SecOC has the counter byte first, and every other frame has it last.
  uint8_t tagOffset() const { return spec.mode == Mode::SecOc ? 1 : 0; }
  uint8_t counterOffset() const { return spec.mode == Mode::SecOc ? 0 : spec.tagBytes; }

  StreamSpec spec;
  Counter next;  // of the next frame
};

enum class Direction : uint8_t { Seal, Open };

}  // namespace detail
}  // namespace canseal
