#include "slcan/interpreter.h"

#include <array>
#include <utility>

#include "slcan/frame_text.h"

namespace canseal::sim::slcan {
namespace {

constexpr const char* kDone = "\r";
constexpr const char* kRefused = "\a";
constexpr std::string_view kSetUpCommands = "OLSsYZMmXQ";

// S9 is python-can's addition.
constexpr std::array<uint32_t, 10> kRateOfCode{10'000,  20'000,  50'000,  100'000,   125'000,
                                               250'000, 500'000, 800'000, 1'000'000, 83'333};
constexpr std::string_view kDataMegabits = "12458";
constexpr uint32_t kUsualDataRate = 2'000'000;
constexpr int64_t kTimestampPeriodMs = 60'000;

// An SJA1000's BTR0 and BTR1, with a crystal of 16 MHz.
uint32_t rateOfRegisters(uint32_t registers) {
  const uint32_t prescaler = (registers >> 8 & 0x3F) + 1;
  const uint32_t quanta = 3 + (registers & 0xF) + (registers >> 4 & 7);
  return 8'000'000 / (prescaler * quanta);
}

// 0 if the command names none.
uint32_t nominalRate(char command, std::string_view argument) {
  const std::optional<uint32_t> number = hexNumber(argument, command == 's' ? 4 : 1);
  if (!number) {
    return 0;
  }
  if (command == 's') {
    return rateOfRegisters(*number);
  }
  return *number < kRateOfCode.size() ? kRateOfCode.at(*number) : 0;
}

}  // namespace

Interpreter::Interpreter(Bus& bus, Forward forward)
    : can_(bus, [this](const Frame& frame, Time time) { onFrame(frame, time); }),
      forward_(std::move(forward)) {}

std::optional<std::string> Interpreter::obey(std::string_view line) {
  if (line.empty()) {
    return kDone;
  }
  if (const std::optional<Frame> frame = parseFrame(line)) {
    return transmit(*frame);
  }
  const bool setsUp = kSetUpCommands.find(line.front()) != std::string_view::npos;
  if (can_.mode() != Mode::Closed && (line == "C" || (setsUp && inherited_))) {
    // A real adapter's serial line is slow enough for the last frames to leave first.
    if (can_.draining()) {
      return std::nullopt;
    }
    can_.setMode(Mode::Closed, rates());
    if (!setsUp) {
      return kDone;
    }
  }
  if (setsUp) {
    const bool done = can_.mode() == Mode::Closed && configure(line.front(), line.substr(1));
    return done ? kDone : kRefused;
  }
  return line.size() == 1 ? query(line.front()) : kRefused;
}

std::optional<std::string> Interpreter::transmit(const Frame& frame) {
  if (can_.full() && can_.draining()) {
    return std::nullopt;
  }
  if (can_.mode() != Mode::Open || !can_.send(frame)) {
    return kRefused;
  }
  return frame.extended ? "Z\r" : "z\r";
}

std::optional<std::string> Interpreter::query(char command) {
  switch (command) {
    case 'V':
      return "V1013\r";
    case 'v':
      return "v1013\r";
    case 'N':
      return "NSIM0\r";
    case 'F':
      return can_.mode() == Mode::Closed ? kRefused : "F" + hexDigits(can_.takeStatus(), 2) + kDone;
    default:
      return kRefused;
  }
}

bool Interpreter::configure(char command, std::string_view argument) {
  switch (command) {
    case 'O':
    case 'L':
      return argument.empty() && open(command == 'O' ? Mode::Open : Mode::ListenOnly);
    case 'S':
    case 's':
      if (const uint32_t rate = nominalRate(command, argument)) {
        chosen_.first = rate;
        choiceUsed_ = false;
        return true;
      }
      return false;
    case 'Y':
      if (argument.size() != 1 || kDataMegabits.find(argument) == std::string_view::npos) {
        return false;
      }
      chosen_.second = (argument.front() - '0') * 1'000'000;
      choiceUsed_ = false;
      return true;
    case 'Z':
      if (argument != "0" && argument != "1") {
        return false;
      }
      timestamps_ = argument == "1";
      return true;
    // Of the remaining settings, only the values that describe this adapter are taken: a filter
    // that passes everything, frames that come unasked, and no opening at power-up.
    case 'M':
      return hexNumber(argument, 8).has_value();
    case 'm':
      return hexNumber(argument, 8) == UINT32_MAX;
    case 'X':
      return argument == "1";
    default:
      return argument == "0";
  }
}

bool Interpreter::open(Mode mode) {
  openedWith_ = chosen_;
  choiceUsed_ = true;
  inherited_ = false;
  can_.setMode(mode, rates());
  return true;
}

Bitrates Interpreter::rates() const {
  const uint32_t boardsDataRate = boardsRates_.second != 0 ? boardsRates_.second : kUsualDataRate;
  return {openedWith_.first != 0 ? openedWith_.first : boardsRates_.first,
          openedWith_.second != 0 ? openedWith_.second : boardsDataRate};
}

void Interpreter::setBoardsRates(Bitrates rates) {
  const Bitrates before = this->rates();
  boardsRates_ = rates;
  if (this->rates() != before) {
    can_.setMode(can_.mode(), this->rates());
  }
}

void Interpreter::welcomeNewClient() {
  inherited_ = true;
  if (choiceUsed_) {
    chosen_ = {0, 0};
  }
}

void Interpreter::onFrame(const Frame& frame, Time time) {
  std::string line = frameText(frame);
  if (timestamps_) {
    line += hexDigits(time / std::chrono::milliseconds(1) % kTimestampPeriodMs, 4);
  }
  if (!forward_(line + kDone)) {
    can_.flag(ReceiveQueueFull | DataOverrun);
  }
}

}  // namespace canseal::sim::slcan
