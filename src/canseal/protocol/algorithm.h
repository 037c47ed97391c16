// What the protocol needs to know of an algorithm's class, and how a sketch asks for longer tags.
#pragma once

#include <stdint.h>

#include "stream_spec.h"

namespace canseal {

// True for a class of mac_catalogue.h, or one built on it.
template <class Cipher, class = void>
struct IsMac {
  static constexpr bool kValue = false;
};

template <class Cipher>
struct IsMac<Cipher, decltype(void(Cipher::kLongestMessage))> {
  static constexpr bool kValue = true;
};

// Key<LongTags<Cipher>>: each of its streams has the tag length of its StreamSpec, 3 to 6 bytes.
// Without this the length is a constant 3, which makes the code smaller and faster.
template <class Cipher>
struct LongTags : Cipher {
  static constexpr uint8_t kLongestFrameTag = kMaxTagBytes;
};

namespace detail {

template <class Cipher, class = void>
struct LongestTag {
  static constexpr uint8_t kValue = kDefaultTagBytes;
};

template <class Cipher>
struct LongestTag<Cipher, decltype(void(Cipher::kLongestFrameTag))> {
  static constexpr uint8_t kValue = Cipher::kLongestFrameTag;
};

// True for SecOc<>, or a class built on it.
template <class Cipher, class = void>
struct IsSecOc {
  static constexpr bool kValue = false;
};

template <class Cipher>
struct IsSecOc<Cipher, decltype(void(Cipher::kSecOcFrames))> {
  static constexpr bool kValue = true;
};

}  // namespace detail
}  // namespace canseal
