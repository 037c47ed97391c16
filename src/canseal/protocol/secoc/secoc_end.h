// What SecOC's Sealers and Openers share. Their freshness value is a counter.
#pragma once

#include "secoc_key.h"

namespace canseal {
namespace detail {

template <class Mac, class Layout>
class SecOcEnd {
 public:
  using Spec = typename Layout::Spec;
  using NextCounter = Freshness;

  // The key must outlive this object. The settings are given here or to begin().
  constexpr explicit SecOcEnd(const Key<SecOc<Mac>>& key, const Spec& spec = Layout::noStream())
      : key_(key), spec_(spec), next_() {}
  explicit SecOcEnd(const Key<SecOc<Mac>>&&, const Spec& = Layout::noStream()) = delete;
  SecOcEnd(const SecOcEnd&) = delete;
  SecOcEnd& operator=(const SecOcEnd&) = delete;

  // Starts at a freshness value, or moves forward to one; never back (CounterReused). Nothing is
  // remembered across a reset; a Node does that. A failed call changes nothing.
  CANSEAL_MUST_CHECK Status begin(const Spec& spec, const Freshness& first) {
    const Status status = secoc::readiness<Layout>(key_, spec, first);
    if (status != Status::Ok) {
      return status;
    }
    if (first < next_) {
      return Status::CounterReused;
    }
    spec_ = spec;
    next_ = first;
    started_ = true;
    return Status::Ok;
  }
  CANSEAL_MUST_CHECK Status begin(const Freshness& first) { return begin(spec_, first); }
  bool started() const { return started_; }

  // The payload is in the MAC's first block, so nothing can be done ahead.
  void prepare() {}
  bool isPrepared() const { return true; }

  const Freshness& nextCounter() const { return next_; }
  const Spec& spec() const { return spec_; }

 protected:
  const Key<SecOc<Mac>>& key_;
  Spec spec_;
  Freshness next_;
  bool started_ = false;
};

}  // namespace detail
}  // namespace canseal
