#include "slcan/frame_text.h"

#include <algorithm>
#include <charconv>

#include "image/hex_text.h"

namespace canseal::sim::slcan {
namespace {

// Each kind has a letter for standard identifiers, and then one for extended ones.
constexpr std::string_view kLetters = "tTrRdDbB";
enum Kind : uint8_t { Data, Remote, Fd, FastFd };

// SavvyCAN leaves its own mark of an extended identifier in the text.
constexpr uint32_t kExtendedMark = 0x80000000;

size_t idDigits(const Frame& frame) {
  return frame.extended ? 8 : 3;
}

Kind kindOf(const Frame& frame) {
  if (frame.fd) {
    return frame.fast ? FastFd : Fd;
  }
  return frame.remote ? Remote : Data;
}

}  // namespace

std::optional<uint32_t> hexNumber(std::string_view text, size_t digits) {
  uint32_t value = 0;
  const char* end = text.data() + text.size();
  if (text.size() != digits || std::from_chars(text.data(), end, value, 16).ptr != end) {
    return std::nullopt;
  }
  return value;
}

std::string hexDigits(uint32_t value, size_t digits) {
  std::string text(digits, '0');
  for (size_t i = digits; i-- > 0; value >>= 4) {
    text[i] = "0123456789ABCDEF"[value & 0xF];
  }
  return text;
}

std::optional<Frame> parseFrame(std::string_view line) {
  const size_t letter = line.empty() ? std::string_view::npos : kLetters.find(line.front());
  Frame frame;
  frame.extended = letter % 2 == 1;
  frame.remote = letter / 2 == Remote;
  frame.fd = letter / 2 >= Fd;
  frame.fast = letter / 2 == FastFd;
  const size_t digits = idDigits(frame);
  if (letter == std::string_view::npos || line.size() < digits + 2) {
    return std::nullopt;
  }
  const std::optional<uint32_t> id = hexNumber(line.substr(1, digits), digits);
  const std::optional<uint32_t> dlc = hexNumber(line.substr(1 + digits, 1), 1);
  const std::optional<std::string> data = fromHex(line.substr(2 + digits));
  if (!id || !dlc || !data) {
    return std::nullopt;
  }
  frame.id = *id & ~kExtendedMark;
  frame.dlc = *dlc;
  if (frame.id >> (frame.extended ? 29 : 11) != 0 || (!frame.fd && frame.dlc > kClassicBytes) ||
      data->size() != frame.dataLength()) {
    return std::nullopt;
  }
  std::copy(data->begin(), data->end(), frame.data.begin());
  return frame;
}

std::string frameText(const Frame& frame) {
  std::string text(1, kLetters[2 * kindOf(frame) + (frame.extended ? 1 : 0)]);
  text += hexDigits(frame.id, idDigits(frame));
  text += hexDigits(frame.fd ? frame.dlc : std::min<size_t>(frame.dlc, kClassicBytes), 1);
  for (size_t i = 0; i < frame.dataLength(); ++i) {
    text += hexDigits(frame.data.at(i), 2);
  }
  return text;
}

}  // namespace canseal::sim::slcan
