// The calls of streams.cpp, for detached seals and CAN FD.
#include "whole_layouts.h"

namespace {

using bridge::ScopedKey;
using canseal::Status;

template <class Layout, class Frame, class Settings>
Status sealAs(const ScopedKey& key, const Settings& settings, uint64_t counter,
              const uint8_t* payload, uint8_t length, bridge::Frame* frames) {
  canseal::Sealer<Layout> sealer(key, settings);
  Status status = sealer.begin(counter);
  if (status == Status::Ok) {
    status = sealer.seal(payload, length);
  }
  for (Frame frame = {}; status == Status::Ok && sealer.nextFrame(frame); ++frames) {
    *frames = bridge::Frame::of(frame);
  }
  return status;
}

class AnyOpener {
 public:
  virtual ~AnyOpener() = default;
  virtual Status begin(uint64_t first) = 0;
  virtual Status open(uint32_t id, bool remote, uint8_t length, const uint8_t* data,
                      uint8_t* payload) = 0;
  virtual uint64_t nextCounter() const = 0;
};

template <class Layout, class Frame>
class KeyedOpener final : public AnyOpener {
 public:
  template <class Settings>
  KeyedOpener(const uint8_t* key, const bridge::Spec& spec, const Settings& settings)
      : spec_(spec), key_(key), opener_(key_, settings) {}

  Status begin(uint64_t first) override { return opener_.begin(first); }
  uint64_t nextCounter() const override { return opener_.nextCounter().value(); }

  Status open(uint32_t id, bool remote, uint8_t length, const uint8_t* data,
              uint8_t* payload) override {
    Frame frame;
    bridge::convert(
        bridge::makeFdFrame({id, spec_.extended}, remote, spec_.fd && !remote, length, data),
        frame);
    return opener_.open(frame, payload, spec_.length);
  }

 private:
  bridge::Spec spec_;
  ScopedKey key_;
  canseal::Opener<Layout, 128> opener_;
};

AnyOpener& openerOf(void* handle) {
  return *static_cast<AnyOpener*>(handle);
}

AnyOpener* newOpener(const uint8_t* key, const bridge::Spec& spec) {
  if (!hasSeal(spec)) {
    return new KeyedOpener<bridge::FdInline<bridge::Cipher>, canseal::FdFrame>(key, spec,
                                                                               inlineSpec(spec));
  }
  if (spec.fd) {
    return new KeyedOpener<bridge::FdDetached<bridge::Cipher>, canseal::FdFrame>(
        key, spec, detachedSpec(spec));
  }
  return new KeyedOpener<bridge::Detached<bridge::Cipher>, canseal::Frame>(key, spec,
                                                                           detachedSpec(spec));
}

}  // namespace

BRIDGE_EXPORT Status seal(const uint8_t* keyBytes, const bridge::Spec* spec, uint64_t counter,
                          const uint8_t* payload, bridge::Frame* frames) {
  const ScopedKey key(keyBytes);
  if (!hasSeal(*spec)) {
    return sealAs<bridge::FdInline<bridge::Cipher>, canseal::FdFrame>(
        key, inlineSpec(*spec), counter, payload, spec->length, frames);
  }
  if (spec->fd) {
    return sealAs<bridge::FdDetached<bridge::Cipher>, canseal::FdFrame>(
        key, detachedSpec(*spec), counter, payload, spec->length, frames);
  }
  return sealAs<bridge::Detached<bridge::Cipher>, canseal::Frame>(key, detachedSpec(*spec), counter,
                                                                  payload, spec->length, frames);
}

BRIDGE_EXPORT void* openerNew(const uint8_t* key, const bridge::Spec* spec) {
  return newOpener(key, *spec);
}

BRIDGE_EXPORT void openerFree(void* handle) {
  delete &openerOf(handle);
}

BRIDGE_EXPORT Status openerBegin(void* handle, uint64_t first) {
  return openerOf(handle).begin(first);
}

// `payload` has room for one message.
BRIDGE_EXPORT Status openerOpen(void* handle, uint32_t id, bool remote, uint8_t length,
                                const uint8_t* data, uint8_t* payload, uint64_t* steps) {
  AnyOpener& opener = openerOf(handle);
  const uint64_t before = opener.nextCounter();
  const Status status = opener.open(id, remote, length, data, payload);
  *steps = opener.nextCounter() - before;
  return status;
}
