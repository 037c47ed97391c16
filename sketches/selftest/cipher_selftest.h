// Encrypts and decrypts a record in place: key, nonce, plaintext, associated data.
#pragma once

#include <bench_cipher.h>
#include <bench_line.h>
#include <bench_message.h>

#include "known_answers.h"

namespace bench {

template <class Aead>
class CipherSelfTest {
 public:
  static constexpr size_t kFixedBytes = Aead::kKeyBytes + Aead::kNonceBytes;
  // A large key schedule leaves an Uno less room.
  static constexpr size_t kCapacity = kRamBytes <= 4096 && sizeof(Aead) > 256 ? 384 : 640;
  static constexpr size_t kLongestAssociated = kCapacity;

  static Line& describe(Line& hello) { return hello; }

  static Line& name(Line& known, uint8_t index) {
    return known.number(F("count"), kKnownRecords[index]);
  }

  bool reproduces(uint8_t index, uint8_t* inputs) {
    constexpr KnownAnswers known = lineNamed(cipherName(), kKnownAnswers);
    static_assert(known.name != nullptr || sizeof(Aead) == 0,
                  "known_answers.h has no line for this cipher");
    const uint16_t record = kKnownRecords[index] - 1;
    const Lengths lengths = {static_cast<uint16_t>(record / 33), static_cast<uint16_t>(record % 33),
                             sizeof tag_};
    uint8_t* const text = inputs + kFixedBytes;
    fillByCounting(inputs, Aead::kKeyBytes, 0);
    fillByCounting(inputs + Aead::kKeyBytes, Aead::kNonceBytes, known.countingStep);
    fillByCounting(text, lengths.text, 2 * known.countingStep);
    fillByCounting(text + lengths.text, lengths.associated, 3 * known.countingStep);
    const uint32_t plaintext = crc32(0, text, lengths.text);

    run(Direction::Encrypt, inputs, lengths);
    const uint32_t ciphertext = crc32(0, text, lengths.text);
    const bool encrypts = crc32(ciphertext, tag_, sizeof tag_) == known.checksums[index];
    run(Direction::Decrypt, inputs, lengths);
    return encrypts && crc32(ciphertext, tag_, sizeof tag_) == known.checksums[index] &&
           crc32(0, text, lengths.text) == plaintext;
  }

  void compute(uint8_t* inputs, Lengths lengths) {
    if (!kMayEncrypt) {
      lengths.tag = sizeof tag_;
    }
    run(Direction::Encrypt, inputs, lengths);
    log(F("encrypted"), inputs, lengths);
    run(Direction::Decrypt, inputs, lengths);
    log(F("decrypted"), inputs, lengths);
  }

 private:
  __attribute__((noinline)) void run(Direction direction, uint8_t* inputs, const Lengths& lengths) {
    uint8_t* const text = inputs + kFixedBytes;
    cipher_.setKey(inputs);
    if (direction == Direction::Decrypt) {
      forgetTag(tag_);
    }
    runSteps(direction, cipher_,
             {inputs + Aead::kKeyBytes, text + lengths.text, lengths.associated, text, lengths.text,
              tag_, lengths.tag});
  }

  void log(Text kind, const uint8_t* inputs, const Lengths& lengths) const {
    Line(kind)
        .hex(F("text"), inputs + kFixedBytes, lengths.text)
        .hex(F("tag"), tag_, lengths.tag)
        .end();
  }

  Aead cipher_;
  uint8_t tag_[Aead::kTagBytes] = {};
};

}  // namespace bench
