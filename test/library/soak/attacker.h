// Owns the bus: records every frame, and decides what each board hears. It holds no key.
#pragma once

#include <unordered_map>
#include <vector>

#include "dice.h"
#include "frames.h"
#include "subject.h"
#include "tally.h"

namespace soak {

class Attacker {
 public:
  Attacker(Dice& dice, Tally& tally) : dice_(dice), tally_(tally) {}

  // Each trick is off, rare or common, so that it is seen alone and among the others.
  void choosePlan(const Inlet* unplugged) {
    plan_ = Plan();
    for (uint32_t* odds :
         {&plan_.drop, &plan_.duplicate, &plan_.delay, &plan_.flip, &plan_.splice, &plan_.replay}) {
      *odds = dice_.among({0, 0, 100, 20, 4});
    }
    plan_.greet = dice_.among({1, 3});
    plan_.unplugged = unplugged;
  }

  // What it still holds back is lost.
  void leave() {
    plan_ = Plan();
    held_.clear();
  }

  void record(const WireFrame& frame) {
    if (isControlId(frame.id) && (frame.id.value >> 8 & 3) == 1) {
      syncsFor_[frame.id.value & 0xFF].push_back(history_.size());
    }
    history_.push_back(frame);
  }

  void carry(const WireFrame& frame, Inlet& to) {
    if (!to.admits(frame.id)) {
      return;
    }
    if (&to == plan_.unplugged || dice_.oneIn(plan_.drop)) {
      ++tally_.dropped;
      return;
    }
    if (dice_.oneIn(plan_.delay)) {
      ++tally_.delayed;
      return held_.push_back({frame, &to});
    }
    const bool flips = dice_.oneIn(plan_.flip);
    if (flips || dice_.oneIn(plan_.splice)) {
      to.hear(flips ? flipped(frame) : spliced(frame));
      if (dice_.oneIn(2)) {
        return;
      }
    }
    to.hear(frame);
    if (dice_.oneIn(plan_.duplicate)) {
      ++tally_.duplicated;
      to.hear(frame);
    }
  }

  // Once a millisecond for each board.
  void meddle(Inlet& board) {
    if (!held_.empty() && dice_.oneIn(4)) {
      std::swap(held_[dice_.below(held_.size())], held_.back());
      held_.back().to->hear(held_.back().frame);
      held_.pop_back();
    }
    if (!history_.empty() && dice_.oneIn(plan_.replay)) {
      replay(somewhere(history_.size()), dice_.among({1, 2, 8}), board);
    }
  }

  // A board that has just started is played a sync, or an answer that it once had, and what came
  // after that.
  void greet(Inlet& board, uint8_t number) {
    const std::vector<size_t>& syncs = syncsFor_[dice_.oneIn(3) ? 0 : number];
    if (!syncs.empty() && dice_.oneIn(plan_.greet)) {
      replay(syncs[somewhere(syncs.size())], 40, board);
    }
  }

 private:
  // Each number is "one time in".
  struct Plan {
    uint32_t drop = 0, duplicate = 0, delay = 0, flip = 0, splice = 0, replay = 0, greet = 0;
    const Inlet* unplugged = nullptr;
  };

  struct Held {
    WireFrame frame;
    Inlet* to;
  };

  // An index that is recent more often than not.
  size_t somewhere(size_t count) {
    return count - 1 - dice_.below(std::min<size_t>(count, dice_.among({4, 64, 2048, UINT32_MAX})));
  }

  void replay(size_t first, size_t count, Inlet& to) {
    for (size_t at = first; at < std::min(first + count, history_.size()); ++at) {
      tally_.replayed += to.admits(history_[at].id) ? 1 : 0;
      to.hear(history_[at]);
    }
  }

  WireFrame flipped(WireFrame frame) {
    ++tally_.flipped;
    if (!dice_.oneIn(5)) {
      const uint32_t bit = dice_.below(uint64_t{lengthOf(frame)} * 8);
      frame.data[bit / 8] ^= 1 << bit % 8;
    } else if (dice_.oneIn(2)) {
      frame.id.value ^= 1U << dice_.below(11);
    } else if (dice_.oneIn(2)) {
      changeLength(frame, 1 << dice_.below(4));
    } else {
      frame.remote = true;
    }
    return frame;
  }

  WireFrame spliced(WireFrame frame) {
    ++tally_.spliced;
    const WireFrame& other = history_[somewhere(history_.size())];
    if (dice_.oneIn(2)) {
      frame.id = other.id;
    } else {
      std::copy_n(other.data, 1 + dice_.below(std::max(lengthOf(frame) - 1, 1)), frame.data);
    }
    return frame;
  }

  Dice& dice_;
  Tally& tally_;
  Plan plan_;
  std::vector<WireFrame> history_;
  std::unordered_map<uint8_t, std::vector<size_t>> syncsFor_;  // by requester: places in history_
  std::vector<Held> held_;
};

}  // namespace soak
