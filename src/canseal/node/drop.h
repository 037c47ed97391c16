// Every reason for which a node drops a frame or a message.
#pragma once

#include <stdint.h>

#include "../base/inlining.h"

namespace canseal {

// New reasons go before Count.
enum class Drop : uint8_t {
  RemoteFrame,     // on a secured or a control identifier
  WrongLength,     // a DLC or padding that the stream does not have, or a classic DLC above 8
  Duplicate,       // the last accepted counter again
  Replay,          // the tag and counter of a frame accepted just before that
  BadTag,          // forged, stale, or under another key, cipher or mode
  HalfMissing,     // a seal, or the rest of a long message, whose start was lost
  HalfUnfinished,  // a body, or the start of a long message, whose rest never came
  NotSynced,       // data before the stream's counter is known
  GuessLimit,      // dropped unverified after too many failures
  Unread,          // a message that the next replaced before the sketch took it
  BadControl,      // a request or sync that is malformed, half there or fails its tag
  StaleSync,       // a sync that is old, or answers another node before we have a counter
  ExcessRequest,   // a request too soon after the last
  Unsecured,       // traffic that is not ours and was not passed through
  QueueFull,       // a send that was answered with Busy
  SendFailed,      // a frame that the controller gave up on
  Count
};

namespace detail {

class DropCounts {
 public:
  constexpr DropCounts() : counts_() {}

  CANSEAL_OUTLINE void add(Drop reason) { ++counts_[static_cast<uint8_t>(reason)]; }
  void takeBack(Drop reason) { --counts_[static_cast<uint8_t>(reason)]; }

  uint16_t of(Drop reason) const {
    return reason < Drop::Count ? counts_[static_cast<uint8_t>(reason)] : 0;
  }

 private:
  uint16_t counts_[static_cast<uint8_t>(Drop::Count)];
};

}  // namespace detail
}  // namespace canseal
