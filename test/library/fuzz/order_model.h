// A second reading of what each order does to a store.
#pragma once

#include <algorithm>
#include <map>
#include <optional>

#include "../soak/fleet/store_image.h"
#include "canseal/protocol/orders/order_format.h"

namespace fuzz {

using canseal::order::Code;
using soak::fleet::StoredKey;
using soak::fleet::StoreImage;

// What a store holds of one group: one key, or two in a rotation.
struct Held {
  using Keys = std::map<int, std::string>;  // by generation

  bool operator==(const Held& other) const { return keys == other.keys && stage == other.stage; }
  int newest() const { return keys.rbegin()->first; }
  const Keys::value_type& used() const {
    return stage == Code::Loaded ? *keys.begin() : *keys.rbegin();
  }

  Keys keys;
  Code stage = Code::Settled;
};

using Holdings = std::map<int, Held>;  // by group id

// Nothing for slots that no provisioning and no orders can have left.
inline std::optional<Holdings> holdingsOf(const StoreImage& image) {
  Holdings all;
  int rotations = 0;
  const std::vector<StoredKey> slots = image.keys();
  for (const StoredKey& slot : slots) {
    Held& held = all[slot.id];
    rotations += held.keys.empty() ? 0 : 1;
    if (!held.keys.emplace(slot.generation, slot.key).second || rotations > 1) {
      return std::nullopt;
    }
  }
  for (const StoredKey& slot : slots) {
    Held& held = all[slot.id];
    if (held.keys.size() == 2 && slot.generation == held.newest()) {
      held.stage = slot.waiting ? Code::Loaded : Code::InUse;
    }
  }
  return static_cast<int>(all.size()) == image.groups() ? std::optional(all) : std::nullopt;
}

// The fields of an order, with its key in clear.
struct Command {
  int step;
  int id;
  int generation;
  std::string key;
};

// Changes `all` as docs/reference/rotation-protocol.md says, and returns the receipt's code.
inline Code carryOut(const Command& command, Holdings& all, size_t width) {
  constexpr int kLoad = 1, kUse = 2, kRetire = 3;
  const auto found = all.find(command.id);
  const bool loads = command.step == kLoad;
  if (found == all.end()) {
    return Code::UnknownGroup;
  }
  Held& held = found->second;
  const std::string padded = (command.key + std::string(width, '\xFF')).substr(0, width);
  if (command.generation == held.newest()) {
    if (loads && held.keys.rbegin()->second != padded) {
      return Code::Conflict;
    }
    if (command.step == kUse && held.stage == Code::Loaded) {
      held.stage = Code::InUse;
    } else if (command.step == kRetire && held.stage == Code::InUse) {
      held = {{*held.keys.rbegin()}, Code::Settled};
    }
  } else if (loads && command.generation > held.newest() && held.stage != Code::InUse) {
    if (command.key.empty() || command.key.size() > width) {
      return Code::UnknownGroup;
    }
    if (std::any_of(all.begin(), all.end(), [&](const auto& other) {
          return other.first != command.id && other.second.stage != Code::Settled;
        })) {
      return Code::Full;
    }
    held = {{*held.keys.begin(), {command.generation, padded}}, Code::Loaded};
  }
  return held.stage;
}

}  // namespace fuzz
