// The two ends of the timed stream: the library's, or for the baseline a plain frame with nothing
// of the library's protocol in it.
#pragma once

#include <CanSeal.h>

#include "bench_layout.h"

namespace bench {

// The plain frame is as long as a secured one: the payload, filler where the tag would be, and the
// counter byte, by which the receiver numbers it.
class PlainEnd {
 public:
  explicit PlainEnd(const canseal::Key<Cipher>& /*key*/) {}

  canseal::Status begin(const canseal::StreamSpec& spec, const canseal::Counter& first) {
    if (first < next_) {
      return canseal::Status::CounterReused;
    }
    spec_ = spec;
    next_ = first;
    return spec.length > canseal::kMaxBodyBytes ? canseal::Status::WrongLength : spec.check();
  }

  void prepare() {}
  const canseal::Counter& nextCounter() const { return next_; }

  // `payload` has four bytes to read, whatever its length.
  CANSEAL_INLINE canseal::Status seal(const uint8_t* payload, uint8_t length,
                                      canseal::Frame& frame) {
    frame.id.value = spec_.id.value;
    frame.id.extended = spec_.id.extended;
    frame.remote = false;
    frame.dlc = length + canseal::format::kTrailerBytes;
    copyBody(payload, frame.data);
    uint8_t* const trailer = frame.data + length;
    trailer[0] = trailer[1] = trailer[2] = kFiller;
    trailer[3] = next_.wireByte();
    next_.add(1);
    return canseal::Status::Ok;
  }

  CANSEAL_INLINE canseal::Status open(const canseal::Frame& frame, canseal::Message& message) {
    if (frame.id != spec_.id) {
      return canseal::Status::WrongId;
    }
    if (frame.dlc != spec_.length + canseal::format::kTrailerBytes) {
      return canseal::Status::WrongLength;
    }
    const uint8_t steps = frame.data[frame.dlc - 1] - next_.wireByte() + 1;
    next_.add(steps);
    message.length = spec_.length;
    copyBody(frame.data, message.data);
    return steps == 0 ? canseal::Status::Duplicate : canseal::Status::Ok;
  }

 private:
  static constexpr uint8_t kFiller = 0x5A;  // zeros would add stuff bits that a tag does not have

  static CANSEAL_INLINE void copyBody(const uint8_t* from, uint8_t* to) {
    to[0] = from[0];
    to[1] = from[1];
    to[2] = from[2];
    to[3] = from[3];
  }

  canseal::StreamSpec spec_ = canseal::noStream();
  canseal::Counter next_;
};

template <class Chosen>
struct Ends {
  using Sending = Layout::Sending;
  using Receiving = Layout::Receiving;
};

template <>
struct Ends<NoCipher> {
  using Sending = PlainEnd;
  using Receiving = PlainEnd;
};

using SendingEnd = Ends<ciphers::Chosen>::Sending;
using ReceivingEnd = Ends<ciphers::Chosen>::Receiving;

}  // namespace bench
