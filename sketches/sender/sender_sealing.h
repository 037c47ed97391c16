// Seals a message and hands its frames to the controller, each as soon as it exists. It starts the
// stopwatch, and leaves the time of the Sealer's calls and the status in the Measurement.
#pragma once

#include <bench_ends.h>
#include <bench_station.h>
#include <bench_stopwatch.h>

#include "sender_batch.h"

namespace bench {

using canseal::Status;

enum class Signal : uint8_t { None, Success, Failure };

struct Measurement {
  uint32_t prepareTicks;
  uint32_t encryptTicks;
  uint32_t overallTicks;
  Signal signal;
  Status status;
};

// Queued, or a refusal. The driver keeps frames in their order, and its timeout ends the wait.
template <class Frame>
CANSEAL_INLINE Status queueFrame(const Frame& frame) {
  for (uint8_t mailbox = 0;; can.pollSend()) {
    const Status status = can.post(frame, false, mailbox);
    if (status != Status::Busy) {
      return status;
    }
  }
}

template <class Sealer>
CANSEAL_INLINE void sealAndSend(OneFrame, Sealer& sealer, const Plan& plan, Measurement& measured) {
  Layout::Frame frame;
  stopwatch::restart();
  measured.status = sealer.seal(plan.payload, plan.settings.payloadBytes, frame);
  measured.encryptTicks = stopwatch::ticks();
  if (measured.status == Status::Ok) {
    measured.status = can.startSend(frame);
  }
}

template <class Sealer>
CANSEAL_INLINE void sealAndSend(BothAtOnce, Sealer& sealer, const Plan& plan,
                                Measurement& measured) {
  if (Layout::framesFor(plan.settings.payloadBytes) == 1) {
    return sealAndSend(OneFrame(), sealer, plan, measured);
  }
  Layout::Frame frames[2];
  stopwatch::restart();
  measured.status = sealer.seal(plan.payload, plan.settings.payloadBytes, frames[0], frames[1]);
  measured.encryptTicks = stopwatch::ticks();
  for (const Layout::Frame& frame : frames) {
    if (measured.status == Status::Ok || measured.status == Status::Queued) {
      measured.status = queueFrame(frame);
    }
  }
}

// The body is on the wire while nextFrame() computes the tag.
template <class Sealer>
CANSEAL_INLINE void sealAndSend(OneByOne, Sealer& sealer, const Plan& plan, Measurement& measured) {
  Layout::Frame frame;
  stopwatch::restart();
  Status status = sealer.seal(plan.payload, plan.settings.payloadBytes);
  bool more = status == Status::Ok && sealer.nextFrame(frame);
  uint32_t ticks = stopwatch::ticks();
  while (more) {
    status = queueFrame(frame);
    const uint32_t before = stopwatch::ticks();
    more = status == Status::Queued && sealer.nextFrame(frame);
    ticks += stopwatch::ticks() - before;
  }
  measured.encryptTicks = ticks;
  measured.status = status;
}

}  // namespace bench
