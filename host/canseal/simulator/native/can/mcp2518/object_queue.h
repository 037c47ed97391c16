// The TEF, the TXQ or a FIFO: which of its places in RAM are taken, and its registers.
#pragma once

#include <cstdint>

#include "can/frame.h"
#include "can/mcp2518/registers.h"

namespace canseal::sim {

class ObjectQueue {
 public:
  enum class Kind { Fifo, Txq, Tef };
  static constexpr uint32_t kHeaderBytes = 8;

  explicit ObjectQueue(Kind kind = Kind::Fifo)
      : control(kind == Kind::Tef ? 0 : 0x00600000 | (kind == Kind::Txq ? sfr::kTxen : 0)),
        kind_(kind) {}

  bool transmits() const { return (control & sfr::kTxen) != 0; }
  bool stamped() const { return !transmits() && (control & sfr::kTsen) != 0; }
  uint32_t priority() const { return sfr::field(control, 16, 5); }
  uint32_t depth() const { return sfr::field(control, 24, 5) + 1; }
  uint32_t payloadBytes() const {
    return kind_ == Kind::Tef ? 0 : kFdLengths[kClassicBytes + sfr::field(control, 29, 3)];
  }
  uint32_t objectBytes() const { return kHeaderBytes + (stamped() ? 4 : 0) + payloadBytes(); }

  // Gives the offset that follows the queue.
  uint32_t placeAt(uint32_t offset) {
    base_ = offset;
    return offset + depth() * objectBytes();
  }
  uint32_t offsetOf(uint32_t slot) const { return base_ + slot * objectBytes(); }
  uint32_t userAddress() const { return offsetOf(transmits() ? head_ : tail_); }

  uint32_t head() const { return head_; }
  uint32_t tail() const { return tail_; }
  bool holds(uint32_t slot) const { return (taken_ >> slot & 1) != 0; }
  bool empty() const { return taken_ == 0; }
  bool full() const { return count() == depth(); }

  void push() {
    taken_ |= 1U << head_;
    head_ = (head_ + 1) % depth();
    skipTakenSlots();
  }

  // Only the TXQ frees any other slot than its tail.
  void pop(uint32_t slot) {
    taken_ &= ~(1U << slot);
    tail_ = (slot + 1) % depth();
    skipTakenSlots();
  }

  void clear() { taken_ = head_ = tail_ = events = 0; }

  uint32_t status() const {
    const uint32_t index = kind_ == Kind::Tef ? 0 : transmits() ? tail_ : head_;
    return index << 8 | events | levels();
  }
  bool interrupts() const { return (control & sfr::kLevels) != 0 && (control & levels()) != 0; }

  uint32_t control;     // without FRESET, TXREQ and UINC
  uint32_t events = 0;  // the status bits that stay until they are cleared

 private:
  uint32_t count() const { return __builtin_popcount(taken_); }

  // Any, half or all: of the room in a queue that transmits, and otherwise of the messages.
  uint32_t levels() const {
    const uint32_t ready = transmits() ? depth() - count() : count();
    const bool half = kind_ != Kind::Txq && 2 * ready >= depth();
    return (ready > 0 ? 1 : 0) | (half ? 2 : 0) | (ready == depth() ? 4 : 0);
  }

  void skipTakenSlots() {
    while (!full() && holds(head_)) {
      head_ = (head_ + 1) % depth();
    }
  }

  Kind kind_;
  uint32_t base_ = 0;
  uint32_t taken_ = 0;
  uint32_t head_ = 0;
  uint32_t tail_ = 0;
};

}  // namespace canseal::sim
