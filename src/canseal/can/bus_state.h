// How any controller takes part in its bus, and how it has fared there.
#pragma once

#include <stdint.h>

namespace canseal {

// The numbers are the mode bits of both the MCP2515 and the MCP2518FD.
enum class BusMode : uint8_t {
  Normal = 0x00,
  Loopback = 0x40,    // frames come back to the sender and never reach the bus
  ListenOnly = 0x60,  // sends nothing, not even an acknowledgement
};

enum class ErrorState : uint8_t {
  Active,
  Warning,  // an error counter has reached 96
  Passive,  // 128; a node that nobody acknowledges stays here
  BusOff,   // the chip comes back by itself once the bus is quiet
};

// Counted since the driver was constructed; begin() does not clear them. They wrap at 65,536.
struct BusCounts {
  uint16_t
      overflows;  // times that the chip or the queue was full: one frame or more lost each time
  uint16_t oversized;    // frames rejected as too long, such as classic ones with a DLC of 9 to 15
  uint16_t unwanted;     // frames that the chip let through but were not asked for
  uint16_t failedSends;  // frames given up or aborted
  uint16_t restarts;     // times that the chip had lost power and was set up again
};

}  // namespace canseal
