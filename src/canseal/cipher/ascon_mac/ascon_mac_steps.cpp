#include "ascon_mac_steps.h"

#include <string.h>

#include "../../base/secret.h"

namespace canseal {
namespace ascon {
namespace {

constexpr uint64_t kMacInitialValue = 0x0010200080cc0005;
constexpr uint64_t kShortInitialValue = 0x00000000800c0007;

// Sets x0 to x2.
void setKeyRows(State& state, uint64_t initialValue, const uint8_t* key) {
  for (uint8_t i = 0; i != kRowBytes; ++i, initialValue >>= 8) {
    state.bytes[i] = static_cast<uint8_t>(initialValue);
  }
  memcpy(&state.bytes[kRowBytes], key, kMacKeyBytes);
}

}  // namespace

void PortableMacSteps::initialise(State& state, const uint8_t* key) {
  state = State{};
  setKeyRows(state, kMacInitialValue, key);
  portable::permute(state, kMaxRounds);
}

void PortableMacSteps::nextBlock(State& state) {
  portable::permute(state, kMaxRounds);
}

void PortableMacSteps::finish(State& state, uint8_t* tag, uint8_t tagLength) {
  state.bytes[kStateBytes - 1] ^= 0x80;  // marks the last block
  portable::permute(state, kMaxRounds);
  memcpy(tag, state.bytes, tagLength);
  wipe(&state, sizeof state);
}

void PortableMacSteps::finishShort(State& state, const uint8_t* key, uint8_t* tag,
                                   uint8_t tagLength) {
  const uint8_t bits = state.bytes[kShortLengthAt];
  setKeyRows(state, kShortInitialValue, key);
  state.bytes[kShortLengthAt] = bits;
  portable::permute(state, kMaxRounds);
  for (uint8_t i = 0; i != tagLength; ++i) {
    tag[i] = state.bytes[kShortMessageAt + i] ^ key[i];
  }
  wipe(&state, sizeof state);
}

}  // namespace ascon
}  // namespace canseal
