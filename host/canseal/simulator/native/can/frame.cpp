#include "can/frame.h"

#include <utility>

namespace canseal::sim {
namespace {

constexpr int kBaseIdBits = 11;
constexpr int kIdExtensionBits = 18;
constexpr int kCrcBits = 15;
constexpr uint16_t kCrcPolynomial = 0x4599;
constexpr uint32_t kCrc17Polynomial = 0x1685B;
constexpr uint32_t kCrc21Polynomial = 0x102899;
constexpr size_t kLongestCrc17Data = 16;
constexpr size_t kBitsBeforeBrs = 2;  // FDF and a reserved bit

class StuffCounter {
 public:
  // True when a stuff bit has to follow this one.
  bool add(bool bit) {
    run_ = bit == last_ ? run_ + 1 : 1;
    last_ = bit;
    return run_ == 5;
  }

 private:
  bool last_ = kRecessive;
  int run_ = 0;
};

class FieldReader {
 public:
  explicit FieldReader(const Bits& stuffed) : stuffed_(stuffed) {}

  uint32_t take(int width) {
    uint32_t value = 0;
    for (int i = 0; i < width; ++i) {
      const bool bit = position_ < stuffed_.size() && stuffed_[position_];
      ++position_;
      if (counter_.add(bit)) {
        counter_.add(!bit);
        ++position_;
      }
      value = value << 1 | static_cast<uint32_t>(bit);
    }
    return value;
  }

 private:
  const Bits& stuffed_;
  StuffCounter counter_;
  size_t position_ = 0;
};

void append(Bits& bits, uint32_t value, int width) {
  for (int shift = width - 1; shift >= 0; --shift) {
    bits.push_back((value >> shift & 1) != 0);
  }
}

// A standard frame's IDE bit is included: it can still win against an extended frame.
Bits arbitrationField(const Frame& frame) {
  const bool remote = frame.remote && !frame.fd;
  Bits bits{kDominant};
  if (frame.extended) {
    append(bits, frame.id >> kIdExtensionBits, kBaseIdBits);
    bits.insert(bits.end(), {kRecessive, kRecessive});  // SRR, IDE
    append(bits, frame.id, kIdExtensionBits);
    bits.push_back(remote);
  } else {
    append(bits, frame.id, kBaseIdBits);
    bits.insert(bits.end(), {remote, kDominant});
  }
  return bits;
}

// From the start of frame to the end of the data, without stuff bits.
Bits withControlAndData(Bits bits, const Frame& frame) {
  if (frame.fd) {
    bits.insert(bits.end(), {kRecessive, kDominant, frame.fast, frame.errorPassive});
  } else {
    append(bits, 0, frame.extended ? 2 : 1);
  }
  append(bits, frame.dlc, 4);
  for (size_t i = 0; i < frame.dataLength(); ++i) {
    append(bits, frame.data[i], 8);
  }
  return bits;
}

uint32_t crcOf(const Bits& bits, int width, uint32_t polynomial, uint32_t crc) {
  for (const bool bit : bits) {
    const bool feedback = bit != ((crc >> (width - 1)) != 0);
    crc = (crc << 1 ^ (feedback ? polynomial : 0)) & ((1U << width) - 1);
  }
  return crc;
}

// The stuff count and the CRC, with their fixed stuff bits.
void appendFdCrcField(EncodedFrame& encoded, size_t stuffBits, size_t dataLength, bool iso) {
  Bits field;
  if (iso) {
    const uint32_t count = stuffBits % 8;
    append(field, count ^ count >> 1, 3);
    field.push_back(count % 2 != 0);  // the parity of a Gray code is its number's lowest bit
  }
  Bits covered = encoded.bits;
  covered.insert(covered.end(), field.begin(), field.end());
  const bool longCrc = dataLength > kLongestCrc17Data;
  const int width = longCrc ? 21 : 17;
  encoded.crc = crcOf(covered, width, longCrc ? kCrc21Polynomial : kCrc17Polynomial,
                      iso ? 1U << (width - 1) : 0);
  append(field, encoded.crc, width);
  for (size_t i = 0; i < field.size(); ++i) {
    if (i % 4 == 0) {
      encoded.bits.push_back(!encoded.bits.back());
    }
    encoded.bits.push_back(field[i]);
  }
}

}  // namespace

bool operator==(const Frame& left, const Frame& right) {
  return left.id == right.id && left.extended == right.extended && left.remote == right.remote &&
         left.dlc == right.dlc && left.fd == right.fd && left.fast == right.fast &&
         left.errorPassive == right.errorPassive &&
         std::equal(left.data.begin(), left.data.begin() + left.dataLength(), right.data.begin());
}

uint16_t crc15(const Bits& bits) {
  return crcOf(bits, kCrcBits, kCrcPolynomial, 0);
}

EncodedFrame encode(const Frame& frame, bool iso) {
  Bits plain = arbitrationField(frame);
  const size_t arbitrationLength = plain.size();
  plain = withControlAndData(std::move(plain), frame);

  EncodedFrame encoded;
  if (!frame.fd) {
    encoded.crc = crc15(plain);
    append(plain, encoded.crc, kCrcBits);
  }

  StuffCounter counter;
  for (size_t i = 0; i < plain.size(); ++i) {
    if (i == arbitrationLength) {
      encoded.arbitrationEnd = encoded.bits.size();
    } else if (i == arbitrationLength + kBitsBeforeBrs && frame.fd && frame.fast) {
      encoded.rateSwitch = encoded.bits.size();
    }
    encoded.bits.push_back(plain[i]);
    // After an FD frame's data, the first fixed stuff bit takes the place of a dynamic one.
    if (counter.add(plain[i]) && !(frame.fd && i + 1 == plain.size())) {
      encoded.bits.push_back(!plain[i]);
      counter.add(!plain[i]);
    }
  }
  if (frame.fd) {
    appendFdCrcField(encoded, encoded.bits.size() - plain.size(), frame.dataLength(), iso);
  }
  return encoded;
}

Frame decode(const Bits& stuffed) {
  FieldReader reader(stuffed);
  Frame frame;
  reader.take(1);
  frame.id = reader.take(kBaseIdBits);
  frame.remote = reader.take(1) != 0;
  frame.extended = reader.take(1) != 0;
  if (frame.extended) {
    frame.id = frame.id << kIdExtensionBits | reader.take(kIdExtensionBits);
    frame.remote = reader.take(1) != 0;
  }
  frame.fd = reader.take(1) != 0;
  reader.take(frame.fd || frame.extended ? 1 : 0);
  if (frame.fd) {
    frame.fast = reader.take(1) != 0;
    frame.errorPassive = reader.take(1) != 0;
  }
  frame.dlc = reader.take(4);
  for (size_t i = 0; i < frame.dataLength(); ++i) {
    frame.data[i] = reader.take(8);
  }
  return frame;
}

}  // namespace canseal::sim
