// What fleet.py adds to node.cpp: the node's groups. BRIDGE_FLEET lists their builds.
#ifndef BRIDGE_FLEET
#define BRIDGE_FLEET CompactBuild<canseal::AsconAead128>
#endif

#include "host.h"

namespace bridge {

template <class GroupsBuild>
class FurtherGroup final : public AnyGroup {
 public:
  FurtherGroup(Host& host, canseal::GroupName name) : host_(host), group_(host.node, name) {}

  static AnyGroup* make(Host& host, canseal::GroupName name) {
    return new FurtherGroup(host, name);
  }

  void add(const Spec& spec, Role role) override { host_.add(GroupsBuild(), group_, spec, role); }
  size_t bytes() const override { return sizeof *this; }

 private:
  Host& host_;
  canseal::Group<typename GroupsBuild::Cipher, MemoryNode> group_;
};

template <class... Builds>
struct AnyOf {
  static AnyGroup* make(uint8_t build, Host& host, canseal::GroupName name) {
    AnyGroup* (*const makers[])(Host&, canseal::GroupName) = {FurtherGroup<Builds>::make...};
    return makers[build](host, name);
  }
};

using FleetBuilds = AnyOf<BRIDGE_FLEET>;

}  // namespace bridge

// A name is the checksum of a key file's.
BRIDGE_EXPORT void fleetNameOwnGroup(void* handle, uint16_t name) {
  bridge::hostOf(handle).node.setGroup({name});
}

// `build` is a place in BRIDGE_FLEET. The group goes with the node.
BRIDGE_EXPORT void* fleetNewGroup(void* handle, uint8_t build, uint16_t name) {
  bridge::Host& host = bridge::hostOf(handle);
  host.groups.push_back(bridge::FleetBuilds::make(build, host, {name}));
  return host.groups.back();
}

// As nodeAdd(), for a further group.
BRIDGE_EXPORT void fleetAdd(void* group, const bridge::Spec* spec, bridge::Role role) {
  static_cast<bridge::AnyGroup*>(group)->add(*spec, role);
}
