// For a receiver that joins a retrofit: it uses each body at once, and counts what the seals say.
#pragma once

#include <stdint.h>

#include "../../protocol/whole/layouts.h"

namespace canseal {

// Inbox<Watched<Detached<Cipher>>>, in Mode::Auth and with a body of one frame. It protects nothing
// until its enforce() is called, so only receiveUnverified() reads it.
template <class Named>
struct Watched : Named {
  static_assert(detail::IsWhole<Named>::kValue,
                "Only a detached seal can be watched: name Watched<Detached<Cipher>>.");

  static constexpr bool kWatched = true;
};

namespace detail {

template <class Named>
struct Keyed<Watched<Named>> : Keyed<Named> {};
template <class Named>
struct Consent<Watched<Named>> : Consent<Named> {};

template <class Named, class = void>
struct IsWatched {
  static constexpr bool kValue = false;
};

template <class Named>
struct IsWatched<Named, decltype(void(Named::kWatched))> {
  static constexpr bool kValue = true;
};

template <bool kWatched>
class Watch {
 protected:
  static constexpr bool watching() { return false; }
  static constexpr bool hasShownBody() { return false; }
  static void noteBody(bool /*kept*/, uint32_t /*now*/) {}
  static void noteSeal(bool /*verified*/) {}
};

template <>
class Watch<true> {
 public:
  uint32_t passed() const { return passed_; }

  // The latest body counts once its seal has failed, or is overdue.
  uint32_t failedAt(uint32_t now) const {
    return bodies_ - passed_ - (undecided_ && now - bodyAt_ < kSealDueMillis ? 1 : 0);
  }

 protected:
  bool watching() const { return watching_; }
  bool hasShownBody() const { return shown_; }
  void stopWatching() { watching_ = false; }

  void noteBody(bool kept, uint32_t now) {
    ++bodies_;
    if (kept) {
      bodyAt_ = now;
      undecided_ = true;
      shown_ = watching_;
    }
  }

  void noteSeal(bool verified) {
    passed_ += verified ? 1 : 0;
    undecided_ = false;
  }

 private:
  static constexpr uint16_t kSealDueMillis = 1000;

  bool watching_ = true;
  bool shown_ = false;
  bool undecided_ = false;
  uint32_t bodies_ = 0;
  uint32_t passed_ = 0;
  uint32_t bodyAt_ = 0;
};

}  // namespace detail
}  // namespace canseal
