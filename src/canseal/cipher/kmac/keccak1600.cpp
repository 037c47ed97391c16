#include "keccak1600.h"

#include "../../base/secret.h"

namespace canseal {
namespace keccak1600 {
namespace {

constexpr uint8_t kRounds = 24;
constexpr uint8_t kSide = 5;
constexpr uint8_t kLanes = kSide * kSide;
constexpr uint8_t kLaneBytes = 8;
constexpr uint8_t kLaneBits = 64;

struct Workspace {
  uint64_t lanes[kLanes];
  uint64_t spare[kSide];
};

uint64_t rotateLeft(uint64_t lane, uint8_t bits) {
  return lane << bits | lane >> ((kLaneBits - bits) % kLaneBits);
}

void theta(uint64_t* lanes, uint64_t* parities) {
  for (uint8_t x = 0; x != kSide; ++x) {
    parities[x] = lanes[x] ^ lanes[x + 5] ^ lanes[x + 10] ^ lanes[x + 15] ^ lanes[x + 20];
  }
  for (uint8_t x = 0; x != kSide; ++x) {
    const uint64_t effect = parities[(x + 4) % kSide] ^ rotateLeft(parities[(x + 1) % kSide], 1);
    for (uint8_t i = x; i < kLanes; i += kSide) {
      lanes[i] ^= effect;
    }
  }
}

// Pi's one cycle leads from lane (1, 0) through all but (0, 0). Rho's rotation grows by t at step
// t.
void rhoAndPi(uint64_t* lanes, uint64_t& moving) {
  uint8_t x = 1;
  uint8_t y = 0;
  uint8_t rotation = 0;
  moving = lanes[1];
  for (uint8_t step = 1; step != kLanes; ++step) {
    const uint8_t nextY = (2 * x + 3 * y) % kSide;
    x = y;
    y = nextY;
    rotation = (rotation + step) % kLaneBits;
    const uint64_t rotated = rotateLeft(moving, rotation);
    moving = lanes[kSide * y + x];
    lanes[kSide * y + x] = rotated;
  }
}

void chi(uint64_t* lanes, uint64_t* terms) {
  for (uint64_t* plane = lanes; plane != lanes + kLanes; plane += kSide) {
    for (uint8_t x = 0; x != kSide; ++x) {
      terms[x] = ~plane[(x + 1) % kSide] & plane[(x + 2) % kSide];
    }
    for (uint8_t x = 0; x != kSide; ++x) {
      plane[x] ^= terms[x];
    }
  }
}

// Algorithm 5 of the standard gives bits 0, 1, 3, 7, ... 63, and needs no table in an AVR's RAM.
uint64_t nextRoundConstant(uint8_t& lfsr) {
  uint64_t constant = 0;
  for (uint8_t bit = 0; bit < kLaneBits; bit = 2 * bit + 1) {
    constant |= static_cast<uint64_t>(lfsr & 1) << bit;
    lfsr = static_cast<uint8_t>(lfsr << 1 ^ (lfsr >> 7) * 0x71);
  }
  return constant;
}

}  // namespace

void PortablePermutation::permute(State& state) {
  Workspace work = {};
  for (uint8_t i = sizeof state.bytes; i-- != 0;) {
    uint64_t& lane = work.lanes[i / kLaneBytes];
    lane = lane << 8 | state.bytes[i];
  }
  uint8_t lfsr = 1;
  for (uint8_t round = 0; round != kRounds; ++round) {
    theta(work.lanes, work.spare);
    rhoAndPi(work.lanes, work.spare[0]);
    chi(work.lanes, work.spare);
    work.lanes[0] ^= nextRoundConstant(lfsr);
  }
  for (uint8_t i = 0; i != sizeof state.bytes; ++i) {
    uint64_t& lane = work.lanes[i / kLaneBytes];
    state.bytes[i] = static_cast<uint8_t>(lane);
    lane >>= 8;
  }
  wipe(&work, sizeof work);
}

}  // namespace keccak1600
}  // namespace canseal
