// Outboxes and inboxes of any layout, which a PC learns only when it runs.
#pragma once

#include "memory_node.h"

#ifdef BRIDGE_WHOLE
#include "whole_layouts.h"
#endif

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

template <class Layout>
class Sending final : public End {
 public:
  template <class Settings>
  Sending(MemoryNode& node, const Spec& spec, const Settings& settings)
      : node_(node), outbox_(node, settings, spec.channel) {}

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
  template <class Settings>
  Incoming(MemoryNode& node, const Spec& spec, const Settings& settings)
      : node_(node), length_(spec.length), inbox_(node, settings, spec.channel) {}

  bool synced() const final { return inbox_.synced(); }
  canseal::Diagnosis diagnose(uint32_t silenceMillis) final {
    return node_.diagnose(inbox_, silenceMillis);
  }

 protected:
  MemoryNode& node_;
  uint8_t length_;
  canseal::Inbox<Layout> inbox_;
};

class ReceivingCompact final : public Incoming<Cipher> {
 public:
  using Incoming::Incoming;

  bool receive(uint8_t* payload) override {
    canseal::Message message;
    const bool received = node_.receive(inbox_, message);
    memcpy(payload, message.data, length_);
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

template <class Layout, class Settings>
End* newWholeEnd(MemoryNode& node, const Spec& spec, const Settings& settings, Role role) {
  if (role == Role::Sends) {
    return new Sending<Layout>(node, spec, settings);
  }
  return new Receiving<Layout>(node, spec, settings);
}

#ifdef BRIDGE_WHOLE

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

template <class Layout>
End* newDetachedEnd(MemoryNode& node, const Spec& spec, Role role) {
  if (role == Role::Watches) {
    return new Watching<Layout>(node, spec, detachedSpec(spec));
  }
  return newWholeEnd<Layout>(node, spec, detachedSpec(spec), role);
}

#endif

inline End* newEnd(MemoryNode& node, const Spec& spec, Role role) {
#ifdef BRIDGE_SECOC
  if (spec.fd) {
    return newWholeEnd<canseal::FdSecOcPdu<Cipher>>(node, spec, spec.pdu(), role);
  }
  if (spec.sentFreshnessBits != 8 || spec.macBits != 24) {
    return newWholeEnd<canseal::SecOcPdu<Cipher>>(node, spec, spec.pdu(), role);
  }
#endif
#ifdef BRIDGE_WHOLE
  if (hasSeal(spec)) {
    return spec.fd ? newDetachedEnd<FdDetached>(node, spec, role)
                   : newDetachedEnd<Detached>(node, spec, role);
  }
  if (spec.fd) {
    return newWholeEnd<FdInline>(node, spec, inlineSpec(spec), role);
  }
#endif
  if (role == Role::Sends) {
    return new Sending<Cipher>(node, spec, spec.stream());
  }
  return new ReceivingCompact(node, spec, spec.stream());
}

}  // namespace bridge
