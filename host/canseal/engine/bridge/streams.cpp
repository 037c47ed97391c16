// Sealer and Opener, for streams.py. Keys have the cipher's length.
#include "bridge.h"

namespace {

using bridge::Cipher;
using bridge::ScopedKey;
using canseal::Status;

struct KeyedOpener {
  KeyedOpener(const uint8_t* bytes, const bridge::Spec& spec)
      : key(bytes), opener(key, spec.stream()) {}

  ScopedKey key;
  canseal::Opener<Cipher, 128> opener;
};

}  // namespace

// `frames` has room for those of one message.
BRIDGE_EXPORT Status seal(const uint8_t* keyBytes, const bridge::Spec* spec, uint64_t counter,
                          const uint8_t* payload, bridge::Frame* frames) {
  const ScopedKey key(keyBytes);
  canseal::Sealer<Cipher> sealer(key, spec->stream());
  canseal::Frame sealed[2] = {};
  Status status = sealer.begin(counter);
  if (status == Status::Ok) {
    status = sealer.seal(payload, spec->length, sealed[0], sealed[1]);
  }
  frames[0] = bridge::Frame::of(sealed[0]);
  if (sealed[1].dlc != 0) {
    frames[1] = bridge::Frame::of(sealed[1]);
  }
  return status;
}

BRIDGE_EXPORT void* openerNew(const uint8_t* key, const bridge::Spec* spec) {
  return new KeyedOpener(key, *spec);
}

BRIDGE_EXPORT void openerFree(void* handle) {
  delete static_cast<KeyedOpener*>(handle);
}

BRIDGE_EXPORT Status openerBegin(void* handle, uint64_t first) {
  return static_cast<KeyedOpener*>(handle)->opener.begin(first);
}

// `payload` has room for eight bytes. The counter is reported by its `steps`.
BRIDGE_EXPORT Status openerOpen(void* handle, uint32_t id, bool remote, uint8_t dlc,
                                const uint8_t* data, uint8_t* payload, uint64_t* steps) {
  auto& opener = static_cast<KeyedOpener*>(handle)->opener;
  const uint64_t before = opener.nextCounter().value();
  canseal::Message message;
  const Status status =
      opener.open(bridge::makeFrame({id, opener.spec().id.extended}, remote, dlc, data), message);
  memcpy(payload, message.data, sizeof message.data);
  *steps = opener.nextCounter().value() - before;
  return status;
}
