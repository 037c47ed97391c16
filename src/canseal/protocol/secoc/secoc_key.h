// What all of SecOC's layouts share: the key's type, and the checks before any cryptography.
#pragma once

#include <stdint.h>

#include "../../base/cipher_use.h"
#include "../../base/status.h"
#include "../algorithm.h"
#include "../counter.h"
#include "../key.h"

namespace canseal {

// Key<SecOc<Mac>>: its streams have SecOC's frames. AUTOSAR's profiles all use AES-128-CMAC.
template <class Mac>
struct SecOc : Mac {
  static_assert(IsMac<Mac>::kValue && Mac::kUse != CipherUse::BenchmarkOnly,
                "SecOC needs a plain MAC whose key may serve many messages: name SecOcProfile1.");
  static_assert(detail::LongestTag<Mac>::kValue == kDefaultTagBytes,
                "SecOC's frame has a 3-byte tag: name SecOcProfile1, without LongTags<>.");

  static constexpr bool kSecOcFrames = true;
};

namespace detail {
namespace secoc {

constexpr uint8_t kFewestFreshnessBits = 8;
constexpr uint8_t kMostFreshnessBits = 64;

// Whether the value has at most `bits` bits, which are 1 to 64.
inline bool fits(const Freshness& freshness, uint8_t bits) {
  const uint8_t* byte = freshness.bigEndian();
  uint8_t excess = freshness.exhausted() ? 1 : 0;
  uint8_t unused = kMostFreshnessBits - bits;
  for (; unused >= 8; unused -= 8) {
    excess |= *byte++;
  }
  return (excess | (*byte & ~(0xFF >> unused))) == 0;
}

template <class Layout, class Mac>
Status readiness(const Key<SecOc<Mac>>& key, const typename Layout::Spec& spec,
                 const Freshness& freshness) {
  const Status status = Layout::check(spec);
  if (status != Status::Ok) {
    return status;
  }
  if (!key.isSet()) {
    return Status::NoKey;
  }
  return spec.holds(freshness) ? Status::Ok : Status::CounterExhausted;
}

}  // namespace secoc
}  // namespace detail
}  // namespace canseal
