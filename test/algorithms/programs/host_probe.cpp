// Runs jobs from standard input on the host.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

namespace platform {

void put(char character) {
  putchar(character);
}

void read(void* memory, size_t size) {
  if (fread(memory, 1, size, stdin) != size) {
    abort();
  }
}

template <class Step>
uint32_t cyclesOf(const Step& step) {
  step();
  return 0;
}

// Exactly as long as asked, so that ASan sees a byte too many.
template <size_t>
class Buffer {
 public:
  explicit Buffer(size_t length) : bytes_(new uint8_t[length]), length_(length) { scramble(); }
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() { delete[] bytes_; }

  uint8_t* data() { return bytes_; }
  void scramble() { memset(bytes_, 0x5a, length_); }

 private:
  uint8_t* bytes_;
  size_t length_;
};

}  // namespace platform

#include "family_probe.h"
#ifdef PROBE_WHOLE
#include "whole_job.h"
#endif

int main() {
#ifdef PROBE_WHOLE
  probe::runWholeJobs<canseal::PROBE_CIPHER>();
#else
  probe::runFamily();
#endif
}
