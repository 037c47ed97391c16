// A conversation between two nodes, on a stream of the compact layout.
#include "conversation.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  FuzzedDataProvider input(data, size);
  soak::converse(input.ConsumeBool() ? soak::kLong : soak::kShort, input);
  return 0;
}
