// How a stream shares out a frame's bytes. All of it folds to constants without LongTags<>.
#pragma once

#include <stdint.h>

#include "../base/inlining.h"
#include "algorithm.h"
#include "stream_spec.h"

namespace canseal {
namespace format {

constexpr uint8_t kMacKind = 3;
constexpr uint8_t kKindsPerTagByte = 16;

template <class Cipher>
struct Layout {
  static constexpr uint8_t kLongestTag = detail::LongestTag<Cipher>::kValue;

  static CANSEAL_INLINE uint8_t tagBytes(const StreamSpec& spec) {
    return kLongestTag == kDefaultTagBytes ? kDefaultTagBytes : spec.tagBytes;
  }

  // The tag, and the counter's low byte.
  static CANSEAL_INLINE uint8_t trailerBytes(const StreamSpec& spec) { return tagBytes(spec) + 1; }

  static CANSEAL_INLINE uint8_t fullBodyBytes(const StreamSpec& spec) {
    return kMaxFrameBytes - trailerBytes(spec);
  }

  static CANSEAL_INLINE bool takesTwoFrames(const StreamSpec& spec) {
    return spec.length > fullBodyBytes(spec);
  }

  static CANSEAL_INLINE uint8_t framesPerMessage(const StreamSpec& spec) {
    return takesTwoFrames(spec) ? 2 : 1;
  }

  // A long message has a full body under its even counter, and the rest under the odd one.
  static CANSEAL_INLINE uint8_t bodyBytes(const StreamSpec& spec, uint8_t counterLowByte) {
    if (!takesTwoFrames(spec)) {
      return spec.length;
    }
    return counterLowByte % 2 == 0 ? fullBodyBytes(spec) : spec.length - fullBodyBytes(spec);
  }

  // Makes a tag worthless at any other length, so that a long one cannot be guessed in parts.
  static CANSEAL_INLINE uint8_t tagMark(const StreamSpec& spec) {
    return static_cast<uint8_t>(kKindsPerTagByte * (tagBytes(spec) - kDefaultTagBytes));
  }

  static CANSEAL_INLINE uint8_t kind(const StreamSpec& spec) {
    return (IsMac<Cipher>::kValue ? kMacKind : static_cast<uint8_t>(spec.mode)) + tagMark(spec);
  }
};

}  // namespace format
}  // namespace canseal
