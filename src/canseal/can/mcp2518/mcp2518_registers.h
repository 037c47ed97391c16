// The MCP2517FD's and MCP2518FD's registers, and how the driver divides their RAM.
//
// Registers have four bytes, least significant first. An address here names the byte that is used.
#pragma once

#include <stdint.h>

#include "../../base/fd_frame.h"

namespace canseal {
namespace mcp2518 {

// The top four bits of a command; an address follows.
constexpr uint8_t kReset = 0x00;
constexpr uint8_t kWrite = 0x20;
constexpr uint8_t kReadWithCrc = 0xB0;

constexpr uint8_t kAllBits = 0xFF;

constexpr uint16_t kConOptions = 0x002;
constexpr uint8_t kModeBits = 0xE0;  // read-only, and as in BusMode
constexpr uint8_t kConfigurationMode = 0x80;
constexpr uint8_t kRestrictedMode = 0xE0;
constexpr uint8_t kStoreSentEvents = 0x08;
constexpr uint16_t kConRequest = 0x003;
constexpr uint8_t kModeToRequestShift = 5;
constexpr uint8_t kAbortAll = 0x08;

constexpr uint16_t kNbtcfg = 0x004;  // DBTCFG and TDC follow
constexpr uint8_t kAutomaticDelayCompensation = 0x02;

constexpr uint16_t kTbc = 0x010;
constexpr uint16_t kTscon = 0x014;
constexpr uint32_t kTimeBaseOn = 0x10000;

constexpr uint16_t kIntEvents = 0x01C;
constexpr uint8_t kFrameWaits = 0x02;
constexpr uint8_t kModeChanged = 0x08;
constexpr uint8_t kFrameSent = 0x10;
constexpr uint16_t kIntTroubles = 0x01D;
constexpr uint8_t kEccError = 0x01;
constexpr uint8_t kOverflow = 0x08;
constexpr uint8_t kSystemError = 0x10;
constexpr uint16_t kIntEnables = 0x01E;  // of kIntEvents, for the INT pin

constexpr uint16_t kTrec = 0x034;  // REC, TEC and these flags
constexpr uint16_t kTrecFlags = 0x036;
constexpr uint8_t kErrorWarning = 0x01;
constexpr uint8_t kErrorPassive = 0x18;
constexpr uint8_t kBusOff = 0x20;

// A FIFO's registers, from its first.
constexpr uint8_t kFifoAction = 1;
constexpr uint8_t kAdvance = 0x01;
constexpr uint8_t kRequestToSend = 0x02;
constexpr uint8_t kResetFifo = 0x04;
constexpr uint8_t kFifoPriority = 2;
constexpr uint8_t kFifoStatus = 4;
constexpr uint8_t kTransmitFifoEmpty = 0x04;
constexpr uint8_t kTransmitError = 0x20;
constexpr uint8_t kFifoUserAddress = 8;
constexpr uint8_t kFifoSpacing = 12;

// Bits of a FIFO's whole control register.
constexpr uint32_t kFlagNotEmpty = 0x01;
constexpr uint32_t kFlagOverflow = 0x08;
constexpr uint32_t kTransmits = 0x80;
constexpr uint32_t kHolds64Bytes = 0xE0000000;

constexpr uint32_t fifoDepth(uint8_t objects) {
  return static_cast<uint32_t>(objects - 1) << 24;
}

constexpr uint16_t kEventFifo = 0x040;
constexpr uint16_t kReceiveFifo = 0x05C;
constexpr uint8_t kReceiveFifoNumber = 1;

// FIFOs 2 to 4 hold one frame each.
constexpr uint8_t mailboxFifo(uint8_t mailbox) {
  return kReceiveFifo + kFifoSpacing * (mailbox + 1);
}

constexpr uint16_t kFilterControls = 0x1D0;  // a byte each
constexpr uint8_t kFilterOn = 0x80;
constexpr uint16_t kFilterObjects = 0x1F0;  // a filter and its mask each
constexpr uint32_t kFilterKind = 0x40000000;
constexpr uint8_t kFilters = 32;

constexpr uint16_t kOscControl = 0xE00;
constexpr uint8_t kOscAfterReset = 0x60;
constexpr uint8_t kPllOn = 0x01;
constexpr uint16_t kOscStatus = 0xE01;
constexpr uint8_t kPllReady = 0x01;
constexpr uint8_t kOscillatorReady = 0x04;

constexpr uint16_t kEccControl = 0xE0C;
constexpr uint8_t kEccOnWithBothFlags = 0x07;

// What stands before a frame's data in RAM. An event is the same, without data.
struct ObjectHeader {
  uint8_t id[4];
  uint8_t flags;
  uint8_t sequence;  // an event repeats it; bit 0 is not part of it
  uint8_t unused[2];
};

constexpr uint8_t kDlcBits = 0x0F;
constexpr uint8_t kExtended = 0x10;
constexpr uint8_t kRemote = 0x20;
constexpr uint8_t kFast = 0x40;
constexpr uint8_t kFd = 0x80;

// RAM holds the events, then the received frames, then the mailboxes.
constexpr uint16_t kRam = 0x400;
constexpr uint16_t kRamBytes = 2048;
constexpr uint8_t kWordBytes = 4;
constexpr uint8_t kHeaderBytes = sizeof(ObjectHeader);
constexpr uint8_t kObjectBytes = kHeaderBytes + kMaxFdFrameBytes;
constexpr uint8_t kEventDepth = 4;
constexpr uint8_t kReceiveDepth = 25;
constexpr uint16_t kMailboxRam = kRam + kEventDepth * kHeaderBytes + kReceiveDepth * kObjectBytes;

}  // namespace mcp2518
}  // namespace canseal
