#include "avr/chip.h"

#include <array>
#include <stdexcept>

namespace canseal::sim {
namespace {

constexpr std::string_view kUnoPins =
    "D0 D1 D2 D3 D4 D5 D6 D7 B0 B1 "
    "B2 B3 B4 B5 C0 C1 C2 C3 C4 C5 ";

constexpr std::string_view kMegaPins =
    "E0 E1 E4 E5 G5 E3 H3 H4 H5 H6 "
    "B4 B5 B6 B7 J1 J0 H1 H0 D3 D2 "
    "D1 D0 A0 A1 A2 A3 A4 A5 A6 A7 "
    "C7 C6 C5 C4 C3 C2 C1 C0 D7 G2 "
    "G1 G0 L7 L6 L5 L4 L3 L2 L1 L0 "
    "B3 B2 B1 B0 F0 F1 F2 F3 F4 F5 "
    "F6 F7 K0 K1 K2 K3 K4 K5 K6 K7 ";

constexpr std::array<std::string_view, 3> kUnoPinChanges{
    "B0 B1 B2 B3 B4 B5 B6 B7 ", "C0 C1 C2 C3 C4 C5 C6 ", "D0 D1 D2 D3 D4 D5 D6 D7 "};

constexpr std::array<std::string_view, 3> kMegaPinChanges{
    "B0 B1 B2 B3 B4 B5 B6 B7 ", "E0 J0 J1 J2 J3 J4 J5 J6 ", "K0 K1 K2 K3 K4 K5 K6 K7 "};

constexpr std::array<uint8_t, 4> kUnoFuses{0xFF, 0xCF, 0xFD, 0xDE};
constexpr std::array<uint8_t, 4> kMegaFuses{0xFF, 0xCF, 0xFD, 0xD8};

constexpr std::array kChips{
    Chip{"atmega328p",
         kUnoPins,
         0x8000,
         0x08FF,
         5,
         {'B', 3},
         {'B', 5},
         kUnoPinChanges,
         3,
         0x00,
         kUnoFuses},
    Chip{"atmega2560",
         kMegaPins,
         0x40000,
         0x21FF,
         6,
         {'B', 2},
         {'B', 1},
         kMegaPinChanges,
         9,
         0x0F,
         kMegaFuses},
};

}  // namespace

std::vector<Pin> pinsOf(std::string_view list) {
  std::vector<Pin> pins;
  for (size_t at = 0; at < list.size(); at += 3) {
    pins.push_back({list[at], static_cast<uint8_t>(list[at + 1] - '0')});
  }
  return pins;
}

const Chip& Chip::named(const std::string& name) {
  for (const Chip& chip : kChips) {
    if (chip.name == name) {
      return chip;
    }
  }
  throw std::runtime_error("the simulator has no " + name);
}

Pin Chip::arduinoPin(int number) const {
  const std::vector<Pin> all = pinsOf(pins);
  const auto count = static_cast<int>(all.size());
  if (number < 0 || number >= count) {
    throw std::runtime_error("a board with an " + std::string(name) + " has pins 0 to " +
                             std::to_string(count - 1) + ", not " + std::to_string(number));
  }
  return all[number];
}

}  // namespace canseal::sim
