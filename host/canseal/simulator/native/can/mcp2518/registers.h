// The registers of the MCP2517FD and MCP2518FD, under the datasheet's names.
#pragma once

#include <cstdint>

namespace canseal::sim::sfr {

constexpr uint32_t field(uint32_t word, int lowest, int width) {
  return word >> lowest & ((1U << width) - 1);
}

constexpr uint16_t kCon = 0x000;
constexpr int kTxbwsShift = 28;
constexpr uint32_t kAbat = 1U << 27;
constexpr int kReqopShift = 24;
constexpr int kOpmodShift = 21;
constexpr uint32_t kTxqen = 1U << 20;
constexpr uint32_t kStef = 1U << 19;
constexpr uint32_t kSerr2lom = 1U << 18;
constexpr uint32_t kEsigm = 1U << 17;
constexpr uint32_t kRtxat = 1U << 16;
constexpr uint32_t kBrsdis = 1U << 12;
constexpr uint32_t kBusy = 1U << 11;
constexpr uint32_t kIsocrcen = 1U << 5;

constexpr uint16_t kNbtcfg = 0x004;
constexpr uint16_t kDbtcfg = 0x008;
constexpr uint16_t kTdc = 0x00C;
constexpr uint16_t kTbc = 0x010;

constexpr uint16_t kTscon = 0x014;
constexpr uint32_t kTseof = 1U << 17;
constexpr uint32_t kTbcen = 1U << 16;

constexpr uint16_t kVec = 0x018;

// Each flag's enable is 16 bits above it.
constexpr uint16_t kInt = 0x01C;
constexpr uint32_t kIvmif = 1U << 15;
constexpr uint32_t kWakif = 1U << 14;
constexpr uint32_t kCerrif = 1U << 13;
constexpr uint32_t kSerrif = 1U << 12;
constexpr uint32_t kRxovif = 1U << 11;
constexpr uint32_t kTxatif = 1U << 10;
constexpr uint32_t kSpicrcif = 1U << 9;
constexpr uint32_t kEccif = 1U << 8;
constexpr uint32_t kTefif = 1U << 4;
constexpr uint32_t kModif = 1U << 3;
constexpr uint32_t kTbcif = 1U << 2;
constexpr uint32_t kRxif = 1U << 1;
constexpr uint32_t kTxif = 1U << 0;

// One bit for each FIFO.
constexpr uint16_t kRxifs = 0x020;
constexpr uint16_t kTxifs = 0x024;
constexpr uint16_t kRxovifs = 0x028;
constexpr uint16_t kTxatifs = 0x02C;
constexpr uint16_t kTxreqs = 0x030;

constexpr uint16_t kTrec = 0x034;
constexpr uint32_t kTxbo = 1U << 21;
constexpr uint32_t kTxbp = 1U << 20;
constexpr uint32_t kRxbp = 1U << 19;
constexpr uint32_t kTxwarn = 1U << 18;
constexpr uint32_t kRxwarn = 1U << 17;
constexpr uint32_t kEwarn = 1U << 16;

constexpr uint16_t kBdiag0 = 0x038;
constexpr uint16_t kBdiag1 = 0x03C;
constexpr uint32_t kDlcmm = 1U << 31;
constexpr uint32_t kEsiSeen = 1U << 30;
constexpr uint32_t kDstuferr = 1U << 28;
constexpr uint32_t kDbit1err = 1U << 25;
constexpr uint32_t kTxboerr = 1U << 23;
constexpr uint32_t kNstuferr = 1U << 20;
constexpr uint32_t kNackerr = 1U << 18;
constexpr uint32_t kNbit1err = 1U << 17;

// The TEF, the TXQ and each FIFO have a control, a status and a user address register.
constexpr uint16_t kTefcon = 0x040;
constexpr uint16_t kTxqcon = 0x050;
constexpr uint16_t kQueueRegisterBytes = 12;
constexpr uint32_t kFreset = 1U << 10;
constexpr uint32_t kTxreq = 1U << 9;
constexpr uint32_t kUinc = 1U << 8;
constexpr uint32_t kTxen = 1U << 7;
constexpr uint32_t kRtren = 1U << 6;
constexpr uint32_t kTsen = 1U << 5;
// Status. The enables of the lowest five are at the same places in the control register.
constexpr uint32_t kTxabt = 1U << 7;
constexpr uint32_t kTxlarb = 1U << 6;
constexpr uint32_t kTxerr = 1U << 5;
constexpr uint32_t kAttemptsSpent = 1U << 4;
constexpr uint32_t kOverflowed = 1U << 3;
constexpr uint32_t kLevels = 7;

constexpr uint16_t kFltcon = 0x1D0;
constexpr uint8_t kFlten = 0x80;
constexpr uint16_t kFltobj = 0x1F0;
constexpr uint32_t kExide = 1U << 30;
constexpr uint16_t kFiltersEnd = 0x2F0;

constexpr uint16_t kRam = 0x400;
constexpr uint16_t kRamEnd = 0xC00;

// The flags word of a message object.
constexpr uint32_t kIde = 1U << 4;
constexpr uint32_t kRtr = 1U << 5;
constexpr uint32_t kBrs = 1U << 6;
constexpr uint32_t kFdf = 1U << 7;
constexpr uint32_t kEsi = 1U << 8;
constexpr int kFilhitShift = 11;

constexpr uint16_t kOsc = 0xE00;
constexpr uint32_t kSclkrdy = 1U << 12;
constexpr uint32_t kOscrdy = 1U << 10;
constexpr uint32_t kPllrdy = 1U << 8;
constexpr uint32_t kSclkdiv = 1U << 4;
constexpr uint32_t kLpmen = 1U << 3;
constexpr uint32_t kOscdis = 1U << 2;
constexpr uint32_t kPllen = 1U << 0;

constexpr uint16_t kIocon = 0xE04;
constexpr uint32_t kLatches = 3U << 8;

// Each flag's enable is 8 bits above it.
constexpr uint16_t kCrc = 0xE08;
constexpr uint32_t kFerrif = 1U << 17;
constexpr uint32_t kCrcerrif = 1U << 16;

constexpr uint16_t kEcccon = 0xE0C;
constexpr uint32_t kEccen = 1U << 0;
constexpr uint16_t kEccstat = 0xE10;
constexpr uint32_t kDedif = 1U << 2;
constexpr uint32_t kSecif = 1U << 1;

constexpr uint16_t kDevid = 0xE14;

}  // namespace canseal::sim::sfr
