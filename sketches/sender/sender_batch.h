// The sender's side of one batch of timed frames.
#pragma once

#include <CanSeal.h>
#include <bench_batch.h>

namespace bench {

struct Plan {
  Settings settings;
  uint8_t payload[Layout::kLongest < 4 ? 4 : Layout::kLongest];
};

enum class Complain : uint8_t { Always, OncePerCause };

void beginJumpers();

// The counter only moves forward.
canseal::Status skipToCounter(const Plan& plan, uint64_t counter);

// False, after an error line, if the batch could not start. Otherwise it ends with a `done` line.
bool sendBatch(const Plan& plan, Complain complain);

}  // namespace bench
