// The stopwatch that the drivers share, under the MCP2515's name for it.
#pragma once

#include "../bus_clock.h"

namespace canseal {
namespace mcp2515 {

using canseal::BitClock;

}  // namespace mcp2515
}  // namespace canseal
