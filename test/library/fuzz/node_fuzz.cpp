// A conversation between two nodes with CAN FD drivers, on a stream of whole messages.
#define SOAK_WHOLE
#define SOAK_SUBJECT Fd
#include "conversation.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  FuzzedDataProvider input(data, size);
  soak::Dice dice(input.ConsumeIntegral<uint8_t>());
  soak::converse(soak::anyStream(canseal::standardId(0x123), canseal::kChannelFromId, dice), input);
  return 0;
}
