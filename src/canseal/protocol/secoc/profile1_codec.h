// The calls of codec.h for SecOC's frames, whose freshness value is then the stream's counter.
#pragma once

#include <stdint.h>
#include <string.h>

#include "../codec.h"
#include "profile1_frame.h"

namespace canseal {
namespace detail {

template <class Mac>
class SecOcCodec {
 public:
  using Spec = SecOcSpec;
  using NextCounter = Freshness;

  static constexpr bool kHasDataId = true;

  explicit SecOcCodec(const SecOcSpec& spec) : spec_(spec) {}

  Status check(const Stream& /*stream*/) const {
    return spec_.freshnessBits < 8 * kCounterBytes ? Status::BadFreshnessLength : spec_.check();
  }

  uint16_t dataId() const { return static_cast<uint16_t>(spec_.dataId); }

  // The payload is in the MAC's only block, so nothing can be done ahead.
  static void start(const Key<SecOc<Mac>>& /*key*/, const Stream& /*stream*/) {}

  template <Direction>
  void finish(const Key<SecOc<Mac>>& key, const Stream& stream, const uint8_t* in, uint8_t* out,
              uint8_t length) const {
    static_assert(Mac::kLongestMessage >= secoc::kLongestInput,
                  "this MAC cannot take SecOC's input");
    memcpy(out, in, length);
    secoc::computeTag(key, spec_, stream.next, in, out + length + stream.tagOffset());
  }

 private:
  SecOcSpec spec_;
};

template <class Named, class Mac>
struct CodecFor<Named, SecOc<Mac>> {
  using Type = SecOcCodec<Mac>;
};

}  // namespace detail
}  // namespace canseal
