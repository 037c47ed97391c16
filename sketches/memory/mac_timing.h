// A MAC in memory: setKey, and apart from it authenticate with a whole tag.
#pragma once

#include <bench_console.h>
#include <bench_mac_inputs.h>

#include "stack_gauge.h"
#include "timing.h"

namespace bench {

template <class Mac>
class Timing<Mac, true> {
 public:
  static bool run() {
    setCountingKey();
    return measure(kShortMacMessage) && measure(kLongMacMessage);
  }

 private:
  static struct Work {
    Mac mac;
    uint8_t length;
    uint8_t tag[Mac::kTagBytes];
  } work_;

  static CANSEAL_OUTLINE void setKey() { work_.mac.setKey(counting); }

  static CANSEAL_OUTLINE void authenticate() {
    work_.mac.authenticate(counting, work_.length, work_.tag, sizeof work_.tag);
  }

  static bool measure(uint8_t length) {
    work_.length = length;
    uint32_t keyTicks = 0;
    uint32_t tagTicks = 0;
    uint16_t runs = 0;
    for (; needsAnotherRun(tagTicks, runs); ++runs) {
      memset(work_.tag, 0, sizeof work_.tag);
      stopwatch::restart();
      setKey();
      keyTicks += stopwatch::ticks();

      stopwatch::restart();
      authenticate();
      tagTicks += stopwatch::ticks();
      if (!isKnownTag<Mac>(work_.tag, length)) {
        return false;
      }
    }
    const size_t keyStack = peakStack(nothing, setKey);
    const size_t tagStack = peakStack(nothing, authenticate);
    Line line(F("mac"));
    addBoard(line)
        .number(F("bytes"), length)
        .number(F("tag_bytes"), sizeof work_.tag)
        .microseconds(F("authenticate_us"), tagTicks / runs)
        .number(F("stack_bytes"), tagStack)
        .microseconds(F("set_key_us"), keyTicks / runs)
        .number(F("set_key_stack_bytes"), keyStack)
        .end();
    return true;
  }
};

template <class Mac>
typename Timing<Mac, true>::Work Timing<Mac, true>::work_;

}  // namespace bench
