// The fleet's groups, boards and streams, and what the manager's files say of them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "../dice.h"
#include "canseal/node/fleet/group.h"
#include "spies.h"

namespace soak::fleet {

using namespace canseal;

using Secret = std::string;

inline const uint8_t* dataOf(const Secret& secret) {
  return reinterpret_cast<const uint8_t*>(secret.data());
}

inline Secret anySecret(size_t bytes, Dice& dice) {
  Secret secret(bytes, 0);
  std::generate(secret.begin(), secret.end(), [&] { return dice.byte(); });
  return secret;
}

// Calls `action(key)` with a Key of the one algorithm or the other.
template <class Action>
void withKey(bool usesMac, const Secret& secret, Action action) {
  const auto call = [&](auto&& key) {
    key.set(reinterpret_cast<const uint8_t(&)[sizeof(KeyBytes)]>(*secret.data()));
    action(key);
  };
  usesMac ? call(Key<Mac>()) : call(Key<Cipher>());
}

// No sketch names the archive. Its longer key widens every slot of a store that holds it.
enum GroupIndex : uint8_t { Commands, Telemetry, Doors, Archive, GroupCount };

struct KeyFile {
  uint16_t id() const {
    return usesMac ? groupId<Mac>(groupName(name)) : groupId<Cipher>(groupName(name));
  }
  int newest() const { return static_cast<int>(keys.size()) - 1; }
  bool rotating() const { return settled != newest(); }

  const char* name;
  bool usesMac;
  uint8_t keyBytes;
  std::vector<Secret> keys = {};  // by generation
  int settled = 0;
  bool useBegun = false;
  int lastStolen = -1;  // the newest generation that a revoked board may hold
};

enum class Firmware : uint8_t { FleetOfCipher, FleetOfMac, OneKey };

struct Member {
  bool isIn(size_t group) const { return std::count(groups.begin(), groups.end(), group) != 0; }
  bool usesMac() const { return firmware == Firmware::FleetOfMac; }

  uint8_t number;
  Firmware firmware;
  std::vector<size_t> groups;  // its own first
  bool takesOrders;            // or it gets each new key by cable
  Secret nodeKey = {};         // none once it is revoked
};

struct Flow {
  DetachedSpec detachedSpec() const { return {spec.id, sealId(), spec.length, spec.mode}; }
  CanId sealId() const { return standardId(spec.id.value ^ sealBit); }
  uint16_t channel() const { return spec.id.value; }
  bool detached() const { return sealBit != 0; }

  size_t group;
  size_t sender;
  std::vector<size_t> receivers;
  StreamSpec spec;
  uint16_t sealBit;
};

struct Network {
  explicit Network(Dice& dice) {
    for (KeyFile& file : files) {
      file.keys.push_back(anySecret(file.keyBytes, dice));
    }
    for (size_t sender = 0; sender < members.size(); ++sender) {
      for (const size_t group : members[sender].groups) {
        if (group != Archive) {
          addFlow(sender, group, dice);
        }
      }
    }
  }

  std::array<KeyFile, GroupCount> files = {{{"commands.key", false, 16},
                                            {"telemetry.key", true, 16},
                                            {"doors.key", false, 16},
                                            {"archive.key", false, 32}}};
  // The first four take orders. A store with one group and a node key begins as a seed.
  std::vector<Member> members = {
      {1, Firmware::FleetOfCipher, {Commands, Telemetry, Doors, Archive}, true},
      {2, Firmware::FleetOfCipher, {Doors, Commands, Telemetry}, true},
      {3, Firmware::FleetOfCipher, {Commands}, true},
      {4, Firmware::FleetOfMac, {Telemetry}, true},
      {200, Firmware::FleetOfMac, {Telemetry}, false},
      {255, Firmware::OneKey, {Doors}, false},
  };
  std::vector<Flow> flows;

 private:
  // Compact with one frame or two, or a detached seal that may outrank its body.
  void addFlow(size_t sender, size_t group, Dice& dice) {
    const CanId id = standardId(0x120 + flows.size());
    const Mode mode = files[group].usesMac || dice.oneIn(3) ? Mode::Auth : Mode::Aead;
    const auto sealBit = static_cast<uint16_t>(dice.among({0, 0, 0x10, 0x20}));
    const StreamSpec spec = sealBit != 0 ? StreamSpec(id, dice.among({4, 8, 12}), mode, 7)
                                         : StreamSpec(id, dice.among({2, 4}), mode, 5);
    Flow& flow = flows.emplace_back(Flow{group, sender, {}, spec, sealBit});
    for (size_t step = 1; step < members.size(); ++step) {
      const size_t other = (sender + step) % members.size();
      if (members[other].isIn(group) && (flow.receivers.empty() || dice.oneIn(2))) {
        flow.receivers.push_back(other);
      }
    }
  }
};

}  // namespace soak::fleet
