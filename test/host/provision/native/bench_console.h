// A board for the provisioning sketch on the PC: its console, and an EEPROM whose power can fail.
#pragma once

#include <CanSeal.h>
#include <bench_command.h>

#include <cstring>
#include <string>

#define F(text) text
#define __AVR_XMEGA__

namespace board {

struct PowerCut {};

inline uint8_t* eeprom = nullptr;
inline long writesLeft = 0;
inline int tornValue = 0;  // that the write which is cut off leaves; below 0, it leaves the old one
inline std::string printed;
inline bench::Command typed;

}  // namespace board

namespace canseal {

struct EepromPort {
  static constexpr uint16_t size() { return 1024; }
  static bool ready() { return true; }
  static uint8_t read(uint16_t address) { return board::eeprom[checked(address)]; }

  static void startWrite(uint16_t address, uint8_t value) {
    uint8_t& cell = board::eeprom[checked(address)];
    if (board::writesLeft-- == 0) {
      cell = board::tornValue < 0 ? cell : board::tornValue;
      throw board::PowerCut();
    }
    cell = value;
  }

  static uint16_t checked(uint16_t address) {
    if (address >= size()) {
      board::printed += "error code=wild-address\n";
    }
    return address % size();
  }
};

struct ArduinoClock {
  static uint16_t millis() { return 0; }
};

inline const char* statusName(Status status) {
#define NAME_OF(enumerator, name, advice) name,
  static const char* const kNames[] = {CANSEAL_STATUSES(NAME_OF)};
  return kNames[static_cast<int>(status)];
}

}  // namespace canseal

namespace bench {

using Text = const char*;

struct Line {
  explicit Line(Text kind) { board::printed += kind; }
  Line& name(Text field, const std::string& value) {
    board::printed += std::string(" ") + field + "=" + value;
    return *this;
  }
  Line& number(Text field, uint64_t value) { return name(field, std::to_string(value)); }
  Line& hex(Text field, const uint8_t* bytes, size_t /*count*/) {
    char digits[5];
    std::snprintf(digits, sizeof digits, "%02X%02X", bytes[0], bytes[1]);
    return name(field, digits);
  }
  void end() const { board::printed += "\n"; }
};

inline void logOk(Text command) {
  Line("ok").name("command", command).end();
}
inline void logError(Text code, Text /*text*/) {
  Line("error").name("code", code).end();
}
inline void logStatus(canseal::Status status) {
  logError(canseal::statusName(status), "");
}
inline Line helloLine(Text /*sketch*/) {
  return Line("hello");
}
inline void beginConsole(void (* /*introduce*/)()) {}
inline const Command* pollCommand() {
  return &board::typed;
}
inline bool equals(const char* text, Text expected) {
  return std::strcmp(text, expected) == 0;
}

}  // namespace bench
