#include "blake_core.h"

#include "../../base/secret.h"
#include "blake_constants.h"

namespace canseal {
namespace blake {
namespace {

constexpr uint8_t kWords = kBlockBytes / kWordBytes;

const uint32_t kThirdRow[] = {CANSEAL_BLAKE_IV_LOW};
const uint8_t kSchedule2s[] = {CANSEAL_BLAKE2S_SCHEDULE};
const uint8_t kSchedule3[] = {CANSEAL_BLAKE3_SCHEDULE};

uint32_t rotateRight(uint32_t word, uint8_t bits) {
  return word >> bits | word << (32 - bits);
}

class Compression {
 public:
  Compression(const uint8_t* chain, const uint8_t* block, uint8_t length, const LastRow& row) {
    load(state_, chain, kChainBytes);
    load(message_, block, length);
    for (uint8_t i = 0; i != 4; ++i) {
      state_[8 + i] = kThirdRow[i];
      state_[12 + i] = row.words[i];
    }
  }

  ~Compression() { wipe(this, sizeof *this); }

  // G takes two words of the schedule, and runs on four columns, then on four diagonals.
  void runRounds(const uint8_t* schedule, uint8_t size) {
    for (uint8_t step = 0; step != size / 2; ++step) {
      const uint8_t column = step % 4;
      const uint8_t slope = step / 4 % 2;
      uint32_t& a = state_[column];
      uint32_t& b = state_[4 + (column + slope) % 4];
      uint32_t& c = state_[8 + (column + 2 * slope) % 4];
      uint32_t& d = state_[12 + (column + 3 * slope) % 4];
      a += b + message_[*schedule++];
      d = rotateRight(d ^ a, 16);
      c += d;
      b = rotateRight(b ^ c, 12);
      a += b + message_[*schedule++];
      d = rotateRight(d ^ a, 8);
      c += d;
      b = rotateRight(b ^ c, 7);
    }
  }

  // A byte of the state's two halves, added together.
  uint8_t folded(uint8_t index) const {
    const uint32_t* word = &state_[index / kWordBytes];
    return static_cast<uint8_t>((word[0] ^ word[kWords / 2]) >> 8 * (index % kWordBytes));
  }

 private:
  static void load(uint32_t* zeroedWords, const uint8_t* bytes, uint8_t length) {
    for (uint8_t i = 0; i != length; ++i) {
      zeroedWords[i / kWordBytes] |= static_cast<uint32_t>(bytes[i]) << 8 * (i % kWordBytes);
    }
  }

  uint32_t state_[kWords] = {};
  uint32_t message_[kWords] = {};
};

}  // namespace

void PortableCore::compress2s(uint8_t* out, uint8_t outLength, const uint8_t* chain,
                              const uint8_t* block, uint8_t length, const LastRow& row) {
  Compression compression(chain, block, length, row);
  compression.runRounds(kSchedule2s, sizeof kSchedule2s);
  for (uint8_t i = 0; i != outLength; ++i) {
    out[i] = chain[i] ^ compression.folded(i);
  }
}

void PortableCore::compress3(uint8_t* out, uint8_t outLength, const uint8_t* chain,
                             const uint8_t* block, uint8_t length, const LastRow& row) {
  Compression compression(chain, block, length, row);
  compression.runRounds(kSchedule3, sizeof kSchedule3);
  for (uint8_t i = 0; i != outLength; ++i) {
    out[i] = compression.folded(i);
  }
}

}  // namespace blake
}  // namespace canseal
