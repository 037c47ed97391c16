// The highest epoch that the node may have used, kept so that no power cut brings an older one
// back.
#pragma once

#include <stdint.h>

#include "../base/inlining.h"
#include "../base/status.h"
#include "epoch.h"
#include "store_layout.h"

namespace canseal {
namespace store {

// Format 1's ring. Its size is a constant, so that a sketch with one key pays for no other.
struct AllPairs {
  static constexpr uint8_t count() { return kPairs; }
  static constexpr uint8_t placeOf(uint8_t epochByte) { return epochByte % kPairs; }
};

// An epoch is used only once both of its records read back. So while one of a pair's records is
// readable, the pair tells the truth; and where neither is, the epoch that belongs there is taken
// for spent.
template <class Pairs>
class BasicEpochRing : public Pairs {
 public:
  constexpr explicit BasicEpochRing(Pairs size = Pairs()) : Pairs(size), reserved_(), goal_() {}

  // Counters may be spent up to the end of this epoch.
  const Epoch& reserved() const { return reserved_; }

  // Finds the highest epoch that may have been used. False if no record is readable.
  template <class Memory>
  bool load(Memory& memory) {
    bool found = false;
    reserved_ = Epoch();
    for (uint8_t address = kRingAddress; address < endOf(*this); address += kRecordBytes) {
      Epoch epoch;
      if (readRecord(memory, address, epoch) && reserved_.compare(epoch.bigEndian) <= 0) {
        reserved_ = epoch;
        found = true;
      }
    }
    cursor_ = kIdle;
    return found;
  }

  // After load(): stores an epoch that has never been used, and waits for that.
  template <class Memory>
  Status reserveFresh(Memory& memory) {
    Status status = Status::Ok;
    for (bool mayBeSpent = true; mayBeSpent && status == Status::Ok;) {
      status = startRaising();
      mayBeSpent = isLost(memory, goal_);
      while (status == Status::Ok && raising()) {
        status = memory.awaitReady() ? advanceRaising(memory) : Status::WriteFailed;
      }
    }
    return status;
  }

  // After load(), without a write: the highest epoch that reserveFresh() would take for spent.
  template <class Memory>
  Epoch lastMaybeSpent(Memory& memory) const {
    Epoch last = reserved_;
    Epoch next = last;
    for (uint8_t left = this->count(); left != 0 && next.increment() && isLost(memory, next);
         --left) {
      last = next;
    }
    return last;
  }

  bool raising() const { return cursor_ != kIdle; }

  CANSEAL_OUTLINE Status startRaising() {
    goal_ = reserved_;
    if (!goal_.increment()) {
      return Status::EpochsExhausted;
    }
    cursor_ = kPairBytes;
    return Status::Ok;
  }

  // While raising(): one step, which never waits.
  template <class Memory>
  Status advanceRaising(Memory& memory) {
    const uint8_t index = kPairBytes - cursor_;
    const Status status = memory.advanceWrite(pairAddress(goal_) + index, recordByte(goal_, index));
    if (status == Status::Ok && --cursor_ == kIdle) {
      reserved_ = goal_;
    }
    return status == Status::Busy ? Status::Ok : status;
  }

  // Marks every epoch up to `spent` as used, and gives every pair a readable record. The records
  // that it leaves alone hold the old highest epoch until it is done.
  template <class Memory>
  static bool fill(Memory& memory, const Epoch& spent, Pairs size = Pairs()) {
    for (uint8_t address = kRingAddress; address < endOf(size); address += kPairBytes) {
      for (uint8_t index = 0; index < kRecordBytes; ++index) {
        if (!memory.write(address + index, recordByte(spent, index))) {
          return false;
        }
      }
    }
    return true;
  }

 private:
  static constexpr uint8_t kIdle = 0;

  static uint8_t endOf(const Pairs& size) { return kRingAddress + size.count() * kPairBytes; }

  CANSEAL_OUTLINE uint8_t pairAddress(const Epoch& epoch) const {
    return kRingAddress + this->placeOf(epoch.bigEndian[kEpochBytes - 1]) * kPairBytes;
  }

  template <class Memory>
  CANSEAL_INLINE bool isLost(Memory& memory, const Epoch& epoch) const {
    Epoch ignored;
    return !readRecord(memory, pairAddress(epoch), ignored) &&
           !readRecord(memory, pairAddress(epoch) + kRecordBytes, ignored);
  }

  // `index` counts through a whole pair.
  static uint8_t recordByte(const Epoch& epoch, uint8_t index) {
    uint8_t complement = 0;
    for (; index >= kEpochBytes; index -= kEpochBytes) {
      complement = static_cast<uint8_t>(~complement);
    }
    return epoch.bigEndian[index] ^ complement;
  }

  template <class Memory>
  CANSEAL_OUTLINE static bool readRecord(Memory& memory, uint8_t address, Epoch& epoch) {
    for (uint8_t& byte : epoch.bigEndian) {
      byte = memory.read(address);
      if ((byte ^ memory.read(address + kEpochBytes)) != 0xFF) {
        return false;
      }
      ++address;
    }
    return true;
  }

  Epoch reserved_;
  Epoch goal_;
  uint8_t cursor_ = kIdle;  // bytes of the goal's pair still to be confirmed
};

using EpochRing = BasicEpochRing<AllPairs>;

}  // namespace store
}  // namespace canseal
