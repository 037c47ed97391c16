// The 2 KB of message RAM and its error correction. Offsets are in bytes, and wrap around.
#pragma once

#include <array>
#include <cstdint>

namespace canseal::sim {

class MessageRam {
 public:
  enum class Damage : uint8_t { None, Single, Double };

  struct Reading {
    uint32_t value;
    Damage damage;
  };

  static constexpr uint32_t kBytes = 2048;

  // As after power-up: the same noise every time, with parity bits that do not fit it.
  void scramble() {
    uint32_t noise = 1;
    for (Word& word : words_) {
      noise = noise * 1664525 + 1013904223;
      word = {noise, 0, unfitting(noise)};
    }
  }

  // Parity bits are only worked out while ECC is on.
  void write(uint32_t offset, uint32_t value, bool ecc) {
    words_[index(offset)] = {value, 0, ecc ? Damage::None : unfitting(value)};
  }

  Reading read(uint32_t offset, bool ecc) const {
    const Word& word = words_[index(offset)];
    return ecc ? Reading{word.stored ^ word.correction, word.damage}
               : Reading{word.stored, Damage::None};
  }

  void flip(uint32_t offset, uint32_t bits, bool correctable) {
    Word& word = words_[index(offset)];
    const bool single = word.damage == Damage::None && (bits & (bits - 1)) == 0;
    word = {word.stored ^ bits, single && correctable ? bits : 0,
            single ? Damage::Single : Damage::Double};
  }

 private:
  struct Word {
    uint32_t stored;
    uint32_t correction;
    Damage damage;
  };

  static uint32_t index(uint32_t offset) { return offset % kBytes / 4; }
  // Parity bits that belong to other data look like either kind of error.
  static Damage unfitting(uint32_t value) {
    return __builtin_parity(value) != 0 ? Damage::Single : Damage::Double;
  }

  std::array<Word, kBytes / 4> words_{};
};

}  // namespace canseal::sim
