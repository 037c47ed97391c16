// The body that a detached seal is checked against: the latest frames that make one.
#pragma once

#include <stdint.h>
#include <string.h>

#include "../../base/inlining.h"
#include "../../base/status.h"
#include "whole_format.h"

namespace canseal {
namespace detail {

template <class FrameType, uint8_t kBytes, bool kInOneFrame = kBytes <= sizeof(FrameType::data)>
class LatestBody {
 public:
  constexpr LatestBody() : bytes_() {}

  const uint8_t* bytes() const { return bytes_; }
  bool complete(uint8_t /*length*/) const { return complete_; }
  void clear() { complete_ = false; }
  void noteSeal() {}
  void noteMissedSeal() {}
  bool isInStep() const { return true; }

  // `ends` says whether a seal should come next.
  CANSEAL_INLINE Status add(const FrameType& frame, uint8_t length, bool& ends) {
    const Status status = checkEnvelope(frame, length);
    if (status == Status::Ok) {
      copyBytes<kBytes>(bytes_, frame.data, length);
      complete_ = ends = true;
    }
    return status;
  }

 private:
  bool complete_ = false;
  uint8_t bytes_[kBytes];
};

// Frames have no header. So the full ones pass through a window, which pushes out whatever came
// before the body, and only a short last one has a place of its own.
template <uint8_t kBytes>
class LatestBody<Frame, kBytes, false> {
 public:
  constexpr LatestBody() : bytes_() {}

  const uint8_t* bytes() const { return bytes_; }
  bool complete(uint8_t length) const { return inWindow_ + inLast_ == length; }
  void clear() { inWindow_ = inLast_ = 0; }

  void noteSeal() {
    sinceEnd_ = 0;
    doubtedSeals_ -= doubtedSeals_ != 0 ? 1 : 0;
  }

  // A stray or lost frame makes a body seem to end early. A cipher that ran then would make a
  // polled controller lose the rest with its seal, and so again for every later message.
  void noteMissedSeal() { doubtedSeals_ = kSealsToRegainStep; }
  bool isInStep() const { return doubtedSeals_ == 0; }

  Status add(const Frame& frame, uint8_t length, bool& ends) {
    const uint8_t rest = length % kMaxFrameBytes;
    const uint8_t window = length - rest;
    if (frame.dlc == kMaxFrameBytes && window != 0) {
      if (inWindow_ == window) {
        inWindow_ -= kMaxFrameBytes;
        memmove(bytes_, bytes_ + kMaxFrameBytes, inWindow_);
      }
      copyQuickly<kMaxFrameBytes>(bytes_ + inWindow_, frame.data);
      inWindow_ += kMaxFrameBytes;
    } else if (frame.dlc == rest && rest != 0) {
      memcpy(bytes_ + window, frame.data, rest);
      inLast_ = rest;
    } else {
      return Status::WrongLength;
    }
    // A full window alone is no end, or a lost seal would cost a cipher run for each later frame.
    sinceEnd_ += frame.dlc;
    ends = rest != 0 ? frame.dlc == rest : sinceEnd_ == length;
    sinceEnd_ = ends ? 0 : sinceEnd_;
    ends = ends && complete(length);
    return Status::Ok;
  }

 private:
  static constexpr uint8_t kSealsToRegainStep = 16;

  uint8_t doubtedSeals_ = 0;
  uint8_t inWindow_ = 0;
  uint8_t inLast_ = 0;
  uint8_t sinceEnd_ = 0;
  uint8_t bytes_[kBytes];
};

}  // namespace detail
}  // namespace canseal
