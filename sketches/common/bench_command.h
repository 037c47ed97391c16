// Collects typed characters into a command, and reads its argument. It does no I/O.
#pragma once

#include <stdint.h>
#include <string.h>

namespace bench {

class Command {
 public:
  // True when the character completes a command: a line end, or a `?` on its own, which also works
  // in a terminal that sends no line ends.
  bool add(uint8_t character) {
    if (complete_) {
      *this = Command();  // which also clears a key from memory
    }
    if (character == '\r' || character == '\n') {
      return length_ != 0 && finish();
    }
    if (character == '\b' || character == kDelete) {
      if (length_ != 0) {
        text_[--length_] = 0;
      }
    } else if (length_ == kCapacity) {
      tooLong_ = true;
    } else if (isVisible(character) || (isBlank(character) && length_ != 0)) {
      text_[length_++] = lowerCase(isBlank(character) ? ' ' : character);
    }
    return character == '?' && length_ == 1 && finish();
  }

  bool tooLong() const { return tooLong_; }
  const char* name() const { return text_; }
  const char* argument() const { return text_ + argumentAt_; }

  // False, with `value` unchanged, unless the argument is a decimal number within the limits.
  bool readNumber(uint64_t least, uint64_t most, uint64_t& value) const {
    const char* digit = argument();
    if (*digit == 0 || strlen(digit) > kMaxDigits) {
      return false;
    }
    uint64_t number = 0;
    for (; *digit != 0; ++digit) {
      if (*digit < '0' || *digit > '9') {
        return false;
      }
      number = number * 10 + static_cast<uint8_t>(*digit - '0');
    }
    if (number < least || number > most) {
      return false;
    }
    value = number;
    return true;
  }

  // How many bytes the argument held: 0 unless it is whole hex bytes that fit. Its time does not
  // depend on the digits, which may be a key.
  uint8_t readHex(uint8_t* bytes, uint8_t capacity) const {
    const char* const digits = argument();
    const uint8_t count = static_cast<uint8_t>(strlen(digits));
    if (count % 2 != 0 || count / 2 > capacity) {
      return 0;
    }
    uint8_t valid = 0xFF;
    for (uint8_t i = 0; i < count; ++i) {
      const uint8_t digit = static_cast<uint8_t>(digits[i]);
      const uint8_t isDecimal = maskIfWithin(digit, '0', '9');
      const uint8_t isLetter = maskIfWithin(digit, 'a', 'f');
      const uint8_t nibble = (isDecimal & (digit - '0')) | (isLetter & (digit - 'a' + 10));
      valid &= isDecimal | isLetter;
      bytes[i / 2] = static_cast<uint8_t>(i % 2 == 0 ? nibble << 4 : bytes[i / 2] | nibble);
    }
    return valid & count / 2;
  }

 private:
#ifdef BENCH_LAYOUT
  static constexpr uint8_t kCapacity = 140;  // "payload " and 64 bytes in hex, with spaces to spare
#else
  static constexpr uint8_t kCapacity = 72;  // "key " and 32 bytes in hex, with spaces to spare
#endif
  static constexpr uint8_t kMaxDigits = 19;
  static constexpr uint8_t kDelete = 0x7F;

  static bool isVisible(uint8_t character) {
    return character > ' ' && character < kDelete;
  }
  static bool isBlank(uint8_t character) {
    return character == ' ' || character == '\t';
  }

  static uint8_t maskIfWithin(uint8_t value, uint8_t first, uint8_t last) {
    return static_cast<uint8_t>(static_cast<uint16_t>((first - 1 - value) & (value - last - 1)) >>
                                8);
  }

  static char lowerCase(uint8_t character) {
    return static_cast<char>(character | (maskIfWithin(character, 'A', 'Z') & 0x20));
  }

  bool finish() {
    while (text_[length_ - 1] == ' ') {
      text_[--length_] = 0;
    }
    argumentAt_ = static_cast<uint8_t>(strcspn(text_, " "));
    while (text_[argumentAt_] == ' ') {
      text_[argumentAt_++] = 0;
    }
    complete_ = true;
    return true;
  }

  char text_[kCapacity + 1] = {};
  uint8_t length_ = 0;
  uint8_t argumentAt_ = 0;
  bool tooLong_ = false;
  bool complete_ = false;
};

}  // namespace bench
