// Puts a whole message's frames on their way, in order. The queue and the driver sort frames by
// identifier, and such a stream may have two, so it waits wherever one could pass another.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "../../base/status.h"
#include "../send_queue.h"
#include "../stopwatch.h"

namespace canseal {
namespace detail {

template <class Engine>
class WholeSending {
 public:
  explicit WholeSending(Engine& engine) : engine_(engine) {}

  template <class End>
  Status send(End& outbox, const uint8_t* payload, size_t length) {
    const uint8_t frames = outbox.frames();
    Status status = engine_.makeRoom(0);
    if (status == Status::Ok) {
      status = engine_.checkMessage(outbox, payload, length);
    }
    if (status == Status::Ok) {
      status = awaitLastMessage(outbox, outbox.stalled, frames);
    }
    if (status != Status::Ok) {
      return status;
    }
    typename End::Sealing sealing;
    outbox.start(payload, sealing);
    outbox.fate = Status::Ok;
    for (uint8_t index = 0; index != frames; ++index) {
      BasicQueuedFrame<typename End::FrameType> entry;
      entry.sender = outbox.route;
      outbox.writeFrame(sealing, index, entry.frame);
      if (index != 0 && !awaitTurn(outbox, outbox.overtakes(index))) {
        return outbox.fate;
      }
      engine_.enqueue(entry);
    }
    return finish(frames);
  }

 private:
  static constexpr uint16_t kLastMessageTicks = 20 * kTicksPerMilli;
  static constexpr uint16_t kNextFrameTicks = 250 * kTicksPerMilli;

  // With room for two frames, the usual message is never waited for once it is sealed.
  CANSEAL_OUTLINE Status awaitLastMessage(const Outbound& outbox, bool& stalled, uint8_t frames) {
    const uint8_t room = frames < 2 ? frames : 2;
    const bool clear = await(outbox, true, room, stalled ? 0 : kLastMessageTicks);
    stalled = !clear || (outbox.fate != Status::Ok && outbox.fate != Status::NoFrame);
    return clear ? Status::Ok : engine_.refuse();
  }

  // False if the rest of the message is of no use. The outbox's fate then says why.
  CANSEAL_OUTLINE bool awaitTurn(Outbound& outbox, bool afterOwnFrames) {
    if (!await(outbox, afterOwnFrames, 1, kNextFrameTicks) && outbox.fate == Status::Ok) {
      engine_.drop(Drop::SendFailed);
      outbox.fate = engine_.queue_.failure = Status::BusBusy;
    }
    return outbox.fate == Status::Ok;
  }

  bool await(const Outbound& outbox, bool afterOwnFrames, uint8_t room, uint16_t limitTicks) {
    if (isClear(outbox, afterOwnFrames, room)) {
      return true;
    }
    engine_.stopwatch_.restart();
    bool clear = false;
    do {
      engine_.pump();
      clear = isClear(outbox, afterOwnFrames, room);
    } while (!clear && engine_.stopwatch_.within(limitTicks));
    engine_.leave();
    return clear;
  }

  bool isClear(const Outbound& outbox, bool afterOwnFrames, uint8_t room) {
    engine_.lock();
    const auto& queue = engine_.queue_;
    const bool clear = queue.idle() || (queue.hasRoomForData(room) &&
                                        !(afterOwnFrames && queue.framesOf(outbox.route) != 0));
    engine_.unlock();
    return clear;
  }

  Status finish(uint8_t frames) {
    if (!engine_.queue_.empty() || engine_.pace.slow()) {
      engine_.stopwatch_.restart();
    }
    return engine_.finishSending(frames);
  }

  Engine& engine_;
};

}  // namespace detail
}  // namespace canseal
