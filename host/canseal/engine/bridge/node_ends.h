// Outboxes and inboxes of any layout, which a PC learns only when it runs.
#pragma once

#include "memory_node.h"
#include "whole_layouts.h"

namespace bridge {

enum class Role : uint8_t { Sends, Receives, Watches };

// A call that the end does not have does nothing. `payload` has room for one message.
class End {
 public:
  virtual ~End() = default;

  virtual Status send(const uint8_t* /*payload*/, size_t /*length*/) { return Status::ListenOnly; }
  virtual bool receive(uint8_t* /*payload*/) { return false; }
  virtual bool receiveUnverified(uint8_t* payload) { return receive(payload); }
  virtual bool synced() const { return false; }
  virtual canseal::Diagnosis diagnose(uint32_t /*silenceMillis*/) {
    return canseal::Diagnosis::Stopped;
  }
  virtual void enforce() {}
  virtual uint32_t passed() const { return 0; }
  virtual uint32_t failed() const { return 0; }
};

// `group` is the node itself, or a further group of it.
template <class Group>
struct Place {
  MemoryNode& node;
  Group& group;
  const Spec& spec;
  Role role;
};

template <class Layout>
class Sending final : public End {
 public:
  template <class Group, class Settings>
  Sending(const Place<Group>& at, const Settings& settings)
      : node_(at.node), outbox_(at.group, settings, at.spec.channel) {}

  Status send(const uint8_t* payload, size_t length) override {
    return node_.send(outbox_, payload, length);
  }

 private:
  MemoryNode& node_;
  canseal::Outbox<Layout> outbox_;
};

template <class Layout>
class Incoming : public End {
 public:
  template <class Group, class Settings>
  Incoming(const Place<Group>& at, const Settings& settings)
      : node_(at.node), length_(at.spec.length), inbox_(at.group, settings, at.spec.channel) {}

  bool synced() const final { return inbox_.synced(); }
  canseal::Diagnosis diagnose(uint32_t silenceMillis) final {
    return node_.diagnose(inbox_, silenceMillis);
  }

 protected:
  MemoryNode& node_;
  uint8_t length_;
  canseal::Inbox<Layout> inbox_;
};

template <class Layout>
class ReceivingCompact final : public Incoming<Layout> {
 public:
  using Incoming<Layout>::Incoming;

  bool receive(uint8_t* payload) override {
    canseal::Message message;
    const bool received = this->node_.receive(this->inbox_, message);
    memcpy(payload, message.data, this->length_);
    return received;
  }
};

template <class Layout>
class Receiving final : public Incoming<Layout> {
 public:
  using Incoming<Layout>::Incoming;

  bool receive(uint8_t* payload) override {
    return this->node_.receive(this->inbox_, payload, this->length_);
  }
};

template <class Layout>
class Watching final : public Incoming<canseal::Watched<Layout>> {
 public:
  using Incoming<canseal::Watched<Layout>>::Incoming;

  bool receiveUnverified(uint8_t* payload) override {
    return this->node_.receiveUnverified(this->inbox_, payload, this->length_);
  }
  void enforce() override { this->inbox_.enforce(); }
  uint32_t passed() const override { return this->inbox_.passed(); }
  uint32_t failed() const override { return this->inbox_.failed(); }
};

template <class Layout, template <class> class Receiver = Receiving, class Group, class Settings>
End* newEndOf(const Place<Group>& at, const Settings& settings) {
  if (at.role == Role::Sends) {
    return new Sending<Layout>(at, settings);
  }
  return new Receiver<Layout>(at, settings);
}

template <class Layout, class Group>
End* newDetachedEnd(const Place<Group>& at) {
  if (at.role == Role::Watches) {
    return new Watching<Layout>(at, detachedSpec(at.spec));
  }
  return newEndOf<Layout>(at, detachedSpec(at.spec));
}

template <class Algorithm, class Group>
End* newEnd(CompactBuild<Algorithm> /*build*/, const Place<Group>& at) {
  using Named = typename CompactBuild<Algorithm>::Cipher;
  return newEndOf<Named, ReceivingCompact>(at, at.spec.compact());
}

template <class Algorithm, class Group>
End* newEnd(WholeBuild<Algorithm> /*build*/, const Place<Group>& at) {
  using Named = typename WholeBuild<Algorithm>::Cipher;
  if (hasSeal(at.spec)) {
    return at.spec.fd ? newDetachedEnd<FdDetached<Named>>(at) : newDetachedEnd<Detached<Named>>(at);
  }
  if (at.spec.fd) {
    return newEndOf<FdInline<Named>>(at, inlineSpec(at.spec));
  }
  return newEnd(CompactBuild<Algorithm>(), at);
}

template <class Algorithm, class Group>
End* newEnd(SecOcBuild<Algorithm> /*build*/, const Place<Group>& at) {
  using Named = typename SecOcBuild<Algorithm>::Cipher;
  if (at.spec.fd) {
    return newEndOf<canseal::FdSecOcPdu<Named>>(at, at.spec.pdu());
  }
  if (at.spec.sentFreshnessBits != 8 || at.spec.macBits != 24) {
    return newEndOf<canseal::SecOcPdu<Named>>(at, at.spec.pdu());
  }
  return newEndOf<Named, ReceivingCompact>(at, at.spec.profile1());
}

}  // namespace bridge
