// The calls of streams.cpp for every SecOC stream, and two that only SecOC has.
#ifndef BRIDGE_SECOC  // so that this file compiles by itself
#define BRIDGE_SECOC
#define BRIDGE_CIPHER Aes128Cmac
#endif

#include "bridge.h"

namespace {

using bridge::ScopedKey;
using canseal::Status;

template <class Frame>
Frame frameOn(const bridge::Spec& spec, bool remote, uint8_t length, const uint8_t* data) {
  Frame frame;
  bridge::convert(
      bridge::makeFdFrame({spec.id, spec.extended}, remote, spec.fd && !remote, length, data),
      frame);
  return frame;
}

// Only the Opener for the stream's kind of frame gets any.
struct KeyedOpener {
  KeyedOpener(const uint8_t* bytes, const bridge::Spec& settings)
      : spec(settings), key(bytes), classic(key, spec.pdu()), fd(key, spec.pdu()) {}

  uint64_t nextCounter() const {
    return (spec.fd ? fd.nextCounter() : classic.nextCounter()).value();
  }

  bridge::Spec spec;
  ScopedKey key;
  canseal::Opener<canseal::SecOcPdu<bridge::Cipher>, 128> classic;
  canseal::Opener<canseal::FdSecOcPdu<bridge::Cipher>, 128> fd;
};

KeyedOpener& openerOf(void* handle) {
  return *static_cast<KeyedOpener*>(handle);
}

template <class Frame>
Status sealAs(const ScopedKey& key, const bridge::Spec& spec, uint64_t freshness,
              const uint8_t* payload, bridge::Frame& result) {
  Frame frame;
  const Status status = canseal::sealSecOc(key, spec.pdu(), freshness, payload, spec.length, frame);
  result = bridge::Frame::of(frame);
  return status;
}

}  // namespace

BRIDGE_EXPORT Status seal(const uint8_t* keyBytes, const bridge::Spec* spec, uint64_t freshness,
                          const uint8_t* payload, bridge::Frame* frames) {
  const ScopedKey key(keyBytes);
  return spec->fd ? sealAs<canseal::FdFrame>(key, *spec, freshness, payload, *frames)
                  : sealAs<canseal::Frame>(key, *spec, freshness, payload, *frames);
}

BRIDGE_EXPORT void* openerNew(const uint8_t* key, const bridge::Spec* spec) {
  return new KeyedOpener(key, *spec);
}

BRIDGE_EXPORT void openerFree(void* handle) {
  delete &openerOf(handle);
}

BRIDGE_EXPORT Status openerBegin(void* handle, uint64_t first) {
  KeyedOpener& opener = openerOf(handle);
  return opener.spec.fd ? opener.fd.begin(first) : opener.classic.begin(first);
}

BRIDGE_EXPORT void openerSetAttempts(void* handle, uint8_t attempts) {
  openerOf(handle).fd.setAttempts(attempts);
  openerOf(handle).classic.setAttempts(attempts);
}

// `payload` has room for one message. The counter is reported by its `steps`, modulo 2^64, since
// after the last freshness value it does not fit in 64 bits.
BRIDGE_EXPORT Status openerOpen(void* handle, uint32_t /*id*/, bool remote, uint8_t length,
                                const uint8_t* data, uint8_t* payload, uint64_t* steps) {
  KeyedOpener& opener = openerOf(handle);
  const bridge::Spec& spec = opener.spec;
  const uint64_t before = opener.nextCounter();
  const Status status =
      spec.fd ? opener.fd.open(frameOn<canseal::FdFrame>(spec, remote, length, data), payload,
                               spec.length)
              : opener.classic.open(frameOn<canseal::Frame>(spec, remote, length, data), payload,
                                    spec.length);
  *steps = opener.nextCounter() - before;
  return status;
}

// `payload` has room for one message.
BRIDGE_EXPORT Status openUnder(const uint8_t* keyBytes, const bridge::Spec* spec,
                               uint64_t freshness, bool remote, uint8_t length, const uint8_t* data,
                               uint8_t* payload) {
  const ScopedKey key(keyBytes);
  return spec->fd ? canseal::openSecOc(key, spec->pdu(), freshness,
                                       frameOn<canseal::FdFrame>(*spec, remote, length, data),
                                       payload, spec->length)
                  : canseal::openSecOc(key, spec->pdu(), freshness,
                                       frameOn<canseal::Frame>(*spec, remote, length, data),
                                       payload, spec->length);
}
