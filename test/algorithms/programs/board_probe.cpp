// Runs the jobs that are linked into it on a simulated board. The Uno also takes whole frames, and
// the Mega also runs the portable code. With PROBE_WHOLE, every job is one of whole_job.h.
#include <alloca.h>

#include "board_platform.h"
#include "frame_job.h"
#include "jobs.h"
#include "subject.h"
#ifdef PROBE_WHOLE
#include "whole_job.h"
#endif

ISR(TIMER1_OVF_vect) {
  platform::overflows = platform::overflows + 1;
}

// Like any handler, it overwrites what lies below the stack pointer.
ISR(TIMER0_COMPA_vect) {
  platform::disturbances = platform::disturbances + 1;
}

namespace {

// Long enough for one overflow of the cycle counter, which shows what its handler costs.
__attribute__((always_inline)) inline void spend100001Cycles() {
  __asm__ volatile("ldi r24, lo8(25000)\n ldi r25, hi8(25000)\n 1: sbiw r24, 1\n brne 1b"
                   :
                   :
                   : "r24", "r25");
}

#ifndef __AVR_ATmega2560__
__attribute__((noinline)) uint16_t stackOf(void (*call)()) {
  constexpr uint8_t kPaint = 0xc5;
  volatile uint8_t* const top = reinterpret_cast<uint8_t*>(SP);
  volatile uint8_t* byte = &freeMemoryStart;
  for (; byte != top; ++byte) {
    *byte = kPaint;
  }
  call();
  for (byte = &freeMemoryStart; *byte == kPaint; ++byte) {
  }
  return top - byte;
}
#endif

__attribute__((unused)) void runJob(uint8_t options) {
#ifdef __AVR_ATmega2560__
  // Moves every buffer, so that each crosses a 256-byte boundary in some job.
  static uint8_t shift;
  shift += 23;
  __asm__ volatile("" : : "r"(alloca(shift)) : "memory");
  if ((options & probe::Portable) != 0) {
    probe::runMessage<canseal::portable::PROBE_CIPHER>(options);
    return;
  }
#else
  if ((options & probe::WholeFrame) != 0) {
    probe::putNumber(stackOf(probe::runFrame<canseal::PROBE_CIPHER>));
    return;
  }
#endif
  probe::runMessage<canseal::PROBE_CIPHER>(options);
}

}  // namespace

int main() {
  probe::describe<canseal::PROBE_CIPHER>();
  probe::timed([] {});
  probe::timed([] { spend100001Cycles(); });
  platform::put('\n');
#ifdef PROBE_WHOLE
  probe::runWholeJobs<canseal::PROBE_CIPHER>();
#else
  for (uint8_t options; (options = probe::readNumber<uint8_t>()) != probe::End;) {
    platform::disturbing = (options & probe::Interrupted) != 0;
    runJob(options);
    platform::put('\n');
  }
#endif
  probe::putNumber(platform::overruns);
  probe::putNumber(probeClobbers);
  probe::putNumber<uint32_t>(platform::disturbances);
  platform::put('\n');
  report::done();
}
