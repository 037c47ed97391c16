// Holds simulated time to the wall clock, and counts the time that is lost when it cannot keep up.
#pragma once

#include <chrono>
#include <thread>

#include "can/time.h"

namespace canseal::sim {

class Pace {
 public:
  // Returns once the wall clock has reached the simulated `time`.
  void waitFor(Time time) {
    const Clock::time_point due = start_ + lost_ + std::chrono::ceil<Clock::duration>(time);
    const Clock::duration late = Clock::now() - due;
    if (late > kLongestCatchUp) {
      lost_ += late - kLongestCatchUp;
    }
    std::this_thread::sleep_until(due);
  }

  std::chrono::milliseconds lost() const {
    return std::chrono::duration_cast<std::chrono::milliseconds>(lost_);
  }

 private:
  using Clock = std::chrono::steady_clock;

  // While the boards hurry, a program on the PC seems slow to them, so this is kept short.
  static constexpr Clock::duration kLongestCatchUp = std::chrono::milliseconds(100);

  Clock::time_point start_ = Clock::now();
  Clock::duration lost_{0};
};

}  // namespace canseal::sim
