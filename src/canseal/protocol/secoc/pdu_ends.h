// Sealer and Opener for SecOcPdu and FdSecOcPdu.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "../opener.h"
#include "../sealer.h"
#include "../tuned/recent_frames.h"
#include "pdu_frame.h"
#include "secoc_end.h"

namespace canseal {

template <class Mac, class Carrier, uint8_t kBytes>
class Sealer<detail::PduLayout<SecOc<Mac>, Carrier, kBytes>>
    : public detail::SecOcEnd<Mac, detail::PduLayout<SecOc<Mac>, Carrier, kBytes>> {
  using Layout = detail::PduLayout<SecOc<Mac>, Carrier, kBytes>;

 public:
  using detail::SecOcEnd<Mac, Layout>::SecOcEnd;

  // Spends one freshness value, whether or not the frame is ever sent. On failure it spends none
  // and `frame` is left empty.
  CANSEAL_MUST_CHECK Status seal(const void* payload, size_t length, Carrier& frame) {
    const SecOcPduSpec& spec = this->spec_;
    Freshness& next = this->next_;
    const bool isToyota = spec.bits.kind == SecOcBits::Kind::Toyota;
    if (!this->started_ || (isToyota && !hasResetFlag(next))) {
      frame = Carrier();
      return this->started_ ? Status::CounterExhausted : Status::NotStarted;
    }
    const Status status =
        detail::secoc::seal<Layout>(this->key_, spec, next, payload, length, frame);
    if (status == Status::Ok && spec.bits.hasFreshness()) {
      next.add(isToyota ? toyotaFreshness(0, 0, 1) : 1);
    }
    return status;
  }

 private:
  // False once Toyota's message counter has run over into the reset counter.
  static bool hasResetFlag(const Freshness& value) {
    return ((value.bigEndian()[Freshness::kBytes - 2] >> 2 ^ value.wireByte()) & 3) == 0;
  }
};

template <class Mac, class Carrier, uint8_t kBytes, uint8_t kRemembered>
class Opener<detail::PduLayout<SecOc<Mac>, Carrier, kBytes>, kRemembered>
    : public detail::SecOcEnd<Mac, detail::PduLayout<SecOc<Mac>, Carrier, kBytes>> {
  using Layout = detail::PduLayout<SecOc<Mac>, Carrier, kBytes>;

 public:
  using detail::SecOcEnd<Mac, Layout>::SecOcEnd;

  // How many freshness values with the frame's low bits it is tried under; 0 counts as 1. Each
  // bridges more lost frames, and gives a forger one more guess for every frame.
  void setAttempts(uint8_t attempts) { furtherAttempts_ = attempts != 0 ? attempts - 1 : 0; }

  // Unless the result is Ok, the buffer is all zeros and the Opener is exactly as it was.
  CANSEAL_MUST_CHECK Status open(const Carrier& frame, void* buffer, size_t size) {
    const SecOcPduSpec& spec = this->spec_;
    Status status = this->started_ ? detail::secoc::screen(spec, frame) : Status::NotStarted;
    if (status == Status::Ok) {
      status = detail::secoc::roomFor(spec, buffer, size);
    }
    if (status == Status::Ok) {
      status = this->key_.isSet() ? verify(frame) : Status::NoKey;
    }
    return detail::secoc::release(status, spec, frame.data, buffer, size);
  }

  CANSEAL_MUST_CHECK Status open(const Carrier& frame, Message& message) {
    static_assert(kBytes <= kMaxMessageBytes,
                  "A Message holds 8 bytes: pass a buffer and its size, or name a shorter layout.");
    const Status status = open(frame, message.data, sizeof message.data);
    message.length = status == Status::Ok ? this->spec_.length : 0;
    return status;
  }

 private:
  Status verify(const Carrier& frame) {
    const SecOcPduSpec& spec = this->spec_;
    const uint8_t sent = spec.bits.sentFreshness;
    const uint8_t* const trailer = frame.data + spec.length;
    const uint8_t* const print = detail::secoc::printOf(spec, frame);
    Freshness value;
    bool exists = detail::secoc::reconstruct(this->next_, trailer, sent, value);
    const uint8_t lowByte = detail::secoc::lowSentByte(value, sent);
    // A frame that carries the whole value is merely old if that value has passed.
    const bool runsOut =
        sent == spec.bits.freshness ? !spec.holds(this->next_) : !(exists && spec.holds(value));
    for (uint8_t left = furtherAttempts_; exists && spec.holds(value); --left) {
      if (detail::secoc::isAuthentic(this->key_, spec, value, frame)) {
        if (spec.bits.hasFreshness()) {
          recent_.remember(print, lowByte);
          last_.remember(print, lowByte);
          value.add(1);
          this->next_ = value;
        }
        return Status::Ok;
      }
      exists = left != 0 && detail::secoc::addWindow(value, sent);
    }
    if (last_.holds(print, lowByte)) {
      return Status::Duplicate;
    }
    if (runsOut) {
      return Status::CounterExhausted;
    }
    return recent_.holds(print, lowByte) ? Status::Replay : Status::BadTag;
  }

  uint8_t furtherAttempts_ = 0;
  detail::RecentFrames<1> last_;
  detail::RecentFrames<kRemembered> recent_;
};

}  // namespace canseal
