// Tags a record: key, message, customisation.
#pragma once

#include <bench_cipher.h>
#include <bench_line.h>
#include <bench_message.h>

#include "known_tags.h"

namespace bench {

template <class Mac, class = void>
struct Customisation {
  static constexpr uint8_t kLongest = 0;

  static void setKey(Mac& mac, const uint8_t* key, const uint8_t* /*text*/, uint8_t /*length*/) {
    mac.setKey(key);
  }
};

template <class Mac>
struct Customisation<Mac, decltype(Mac().setKey(nullptr, nullptr, 0))> {
  static constexpr uint8_t kLongest = 255;

  static void setKey(Mac& mac, const uint8_t* key, const uint8_t* text, uint8_t length) {
    if (length == 0) {
      mac.setKey(key);
    } else {
      mac.setKey(key, text, length);
    }
  }
};

template <class Mac>
class MacSelfTest {
 public:
  static constexpr size_t kFixedBytes = Mac::kKeyBytes;
  // The rest is for the console and the stack. An Uno just holds a second chunk of BLAKE3.
  static constexpr size_t kCapacity = kRamBytes > 4096    ? kRamBytes - 1536
                                      : sizeof(Mac) > 128 ? 640
                                                          : 1060;
  static constexpr size_t kLongestAssociated = Customisation<Mac>::kLongest;

  static Line& describe(Line& hello) {
    return hello.number(F("customisation_bytes"), kLongestAssociated);
  }

  static Line& name(Line& known, uint8_t index) {
    return known.name(F("call"), isFrame(index) ? F("finish") : F("authenticate"))
        .number(F("bytes"), lengthOf(index));
  }

  bool reproduces(uint8_t index, uint8_t* inputs) {
    constexpr KnownTags known = knownTags();
    static_assert(known.name != nullptr || sizeof(Mac) == 0,
                  "known_tags.h has no line for this MAC");
    static_assert(kFixedBytes + known.lastLength <= kCapacity, "a known answer does not fit");
    uint8_t* const message = inputs + kFixedBytes;
    fillByCounting(inputs, Mac::kKeyBytes, 0, known.keyStride);
    fillByCounting(message, kCapacity - kFixedBytes, known.firstByte);
    const uint16_t length = lengthOf(index);
    const uint8_t tagLength = isFrame(index) ? kKnownFrameTagBytes[index] : known.tagBytes;
    if (isFrame(index)) {
      tagFrame(inputs, length, tagLength);
    } else if (!authenticate(inputs, {length, 0, tagLength})) {
      return false;
    }
    return crc32(0, tag_, tagLength) == known.checksums[index];
  }

  void compute(const uint8_t* inputs, const Lengths& lengths) {
    const bool accepted = authenticate(inputs, lengths);
    Line(F("authenticated")).hex(F("tag"), tag_, accepted ? lengths.tag : 0).end();
  }

 private:
  static constexpr KnownTags knownTags() { return lineNamed(cipherName(), kKnownTags); }

  static bool isFrame(uint8_t index) { return index < kKnownFrameCount; }

  static uint16_t lengthOf(uint8_t index) {
    constexpr uint16_t kLast = knownTags().lastLength;
    return index == kKnownRecordCount - 1 ? kLast : kKnownLengths[index];
  }

  // The tag is cleared first, so that a call which writes none cannot pass on an earlier one.
  __attribute__((noinline)) bool authenticate(const uint8_t* inputs, const Lengths& lengths) {
    const uint8_t* const message = inputs + kFixedBytes;
    memset(tag_, 0xFF, sizeof tag_);
    Customisation<Mac>::setKey(mac_, inputs, message + lengths.text, lengths.associated);
    return mac_.authenticate(message, lengths.text, tag_, lengths.tag);
  }

  __attribute__((noinline)) void tagFrame(const uint8_t* inputs, uint8_t length,
                                          uint8_t tagLength) {
    const uint8_t* const nonce = inputs + kFixedBytes;
    typename Mac::State state;
    memset(tag_, 0xFF, sizeof tag_);
    mac_.setKey(inputs);
    mac_.start(state, nonce);
    mac_.finish(state, nonce + Mac::kNonceBytes, length, tag_, tagLength);
  }

  Mac mac_;
  uint8_t tag_[Mac::kTagBytes] = {};
};

}  // namespace bench
