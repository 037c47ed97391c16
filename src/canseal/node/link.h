// A secured stream as the engine sees it, whichever way it runs and whatever its cipher.
#pragma once

#include <stdint.h>

#include "../base/fd_frame.h"
#include "../base/flash.h"
#include "../base/frame.h"
#include "../base/inlining.h"
#include "../base/status.h"
#include "../protocol/control_format.h"
#include "../protocol/stream.h"

namespace canseal {

// A stream on a standard identifier uses that number as its channel.
constexpr uint16_t kChannelFromId = 0xFFFF;

namespace detail {

struct Link;
struct NodeState;

// What a link knows of its key. The key itself is in a TypedKeySlot.
struct KeySlot {
  NodeState* node;
};

// What a received frame is to its link. All but Data are a control identifier's two bits.
enum class Part : uint8_t { Request, SyncHead, SyncTail, Order, Data };

// A request fills the first frame's worth, and a sync both.
union ControlData {
  control::Request request;
  control::Sync sync;
  uint8_t frames[2][kMaxFrameBytes];
};

// One table in flash for each kind of link, so a sketch links only the steps of those it names.
struct Steps {
  // False leaves the frame for a later poll().
  bool (*take)(Link&, NodeState&, const Frame&, Part);
  void (*writeControl)(Link&, NodeState&, ControlData&);

  Status (*check)(const Link&);
  void (*start)(Link&);
  void (*finish)(Link&, const uint8_t* in, uint8_t* out, uint8_t length);
  // That of a sync, or with no counter that of a request.
  void (*controlTag)(const Link&, const control::Challenge&, const uint8_t* counter, uint8_t* tag);
  uint16_t (*dataId)(const Link&);                    // SecOC's, or null
  const CanId* (*sealId)(const Link&);                // or null
  bool (*takeFd)(Link&, NodeState&, const FdFrame&);  // null for a stream of classic frames
};

struct Link : Stream {
  enum class Phase : uint8_t {
    Joining,  // its settings have not been checked
    Waiting,  // it has no counter
    Running,
    Prepared,  // and the cipher has started on the next frame
  };

  static constexpr uint16_t kSends = 0x8000;
  static constexpr uint16_t kNoChannel = kMaxChannel + 1;
  static constexpr uint8_t kFirstRetryMillis = 24;  // doubled before it is used

  Link(KeySlot& key, const Steps& table, const StreamSpec& settings, uint16_t channel,
       uint16_t direction);
  ~Link();
  // A copy would go through the same counters again.
  Link(const Link&) = delete;
  Link& operator=(const Link&) = delete;

  bool sends() const { return (route & kSends) != 0; }
  uint16_t channel() const { return route & ~kSends; }
  bool hasSyncs() const { return spec.mode != Mode::SecOcWithoutFreshness; }
  bool hasCounter() const { return phase >= Phase::Running; }

  bool hasSealOn(const CanId& id) const {
    const auto sealId = pointerInFlash(steps->sealId);
    return sealId != nullptr && sameId(*sealId(*this), id);
  }

  CANSEAL_INLINE void prepare() {
    if (phase != Phase::Prepared) {
      pointerInFlash(steps->start)(*this);
    }
  }

  // Seals or opens one body under the next counter, which uses the prepared state up.
  CANSEAL_INLINE void pass(const uint8_t* in, uint8_t* out, uint8_t length) {
    prepare();
    phase = Phase::Running;
    pointerInFlash(steps->finish)(*this, in, out, length);
  }

  void controlTag(const control::Challenge& challenge, const uint8_t* counter, uint8_t* tag) const {
    pointerInFlash(steps->controlTag)(*this, challenge, counter, tag);
  }

  Link* following;
  const Steps* steps;
  KeySlot* keySlot;          // null once the node is gone
  uint16_t route;            // the channel, with kSends for an Outbox
  uint16_t dueInMillis = 0;  // to the next sync, or until the next request may go
  uint8_t retryMillis = 0;   // 0 while an Inbox wants no sync
  Phase phase = Phase::Joining;
};

}  // namespace detail
}  // namespace canseal
