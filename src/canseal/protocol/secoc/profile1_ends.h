// Sealer and Opener for profile 1's classic frame, with the calls of sealer.h and opener.h.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "../opener.h"
#include "../sealer.h"
#include "../tuned/recent_frames.h"
#include "profile1_frame.h"
#include "secoc_end.h"

namespace canseal {

template <class Mac>
class Sealer<SecOc<Mac>> : public detail::SecOcEnd<Mac, detail::Profile1Layout> {
 public:
  using detail::SecOcEnd<Mac, detail::Profile1Layout>::SecOcEnd;

  // Spends one freshness value, whether or not the frame is ever sent. On failure it spends none
  // and `frame` is left empty.
  CANSEAL_MUST_CHECK Status seal(const void* payload, size_t length, Frame& frame) {
    if (!this->started_) {
      frame = Frame();
      return Status::NotStarted;
    }
    const Status status = sealSecOc(this->key_, this->spec_, this->next_, payload, length, frame);
    if (status == Status::Ok) {
      this->next_.add(1);
    }
    return status;
  }

  // `second` is always left empty.
  CANSEAL_MUST_CHECK Status seal(const void* payload, size_t length, Frame& first, Frame& second) {
    second = Frame();
    return seal(payload, length, first);
  }
};

template <class Mac, uint8_t kRemembered>
class Opener<SecOc<Mac>, kRemembered> : public detail::SecOcEnd<Mac, detail::Profile1Layout> {
 public:
  using detail::SecOcEnd<Mac, detail::Profile1Layout>::SecOcEnd;

  // How many freshness values, 256 apart, a frame is tried under; 0 counts as 1. Each bridges 256
  // more lost frames, and gives a forger one more guess for every frame.
  void setAttempts(uint8_t attempts) { furtherAttempts_ = attempts != 0 ? attempts - 1 : 0; }

  // Unless the result is Ok, `message` is all zeros and the Opener is exactly as it was.
  CANSEAL_MUST_CHECK Status open(const Frame& frame, Message& message) {
    message = Message();
    const SecOcSpec& spec = this->spec_;
    Status status = this->started_ ? detail::secoc::screen(spec, frame) : Status::NotStarted;
    if (status != Status::Ok) {
      return status;
    }
    const uint8_t lowByte = frame.data[spec.length];
    const uint8_t* const tag = frame.data + spec.length + 1;
    const uint8_t lost = lowByte - this->next_.wireByte();
    const bool seen = recent_.holds(tag, lowByte);
    // SecOC reads the last accepted low byte as 256 further on, so only the tag shows a duplicate.
    if (lost == 0xFF && seen) {
      return Status::Duplicate;
    }
    Freshness candidate = this->next_;
    candidate.add(lost);
    status = detail::secoc::readiness<detail::Profile1Layout>(this->key_, spec, candidate);
    if (status != Status::Ok) {
      return status;
    }
    for (uint8_t left = furtherAttempts_;
         !detail::secoc::verify(this->key_, spec, candidate, frame, message); --left) {
      candidate.add256();
      if (left == 0 || !spec.holds(candidate)) {
        return seen ? Status::Replay : Status::BadTag;
      }
    }
    recent_.remember(tag, lowByte);
    candidate.add(1);
    this->next_ = candidate;
    return Status::Ok;
  }

 private:
  uint8_t furtherAttempts_ = 0;
  detail::RecentFrames<kRemembered> recent_;
};

}  // namespace canseal
