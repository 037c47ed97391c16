// The library's node, for node.py, which moves the frames and saves the store.
#include "host.h"

using bridge::Cipher;
using bridge::Host;
using bridge::hostOf;
using canseal::Status;

BRIDGE_EXPORT uint16_t storeBytes() {
  return canseal::kStoreBytes;
}

BRIDGE_EXPORT Status provision(uint8_t* store, const uint8_t* key, uint8_t number,
                               uint32_t leastEpoch) {
  canseal::store::Memory<bridge::MemoryEeprom, bridge::SteadyClock> memory(
      {store, canseal::kStoreBytes}, {}, 0);
  return canseal::store::provision(
      memory, {canseal::store::Origin::Provisioned, number, canseal::CipherId<Cipher>::kValue, key,
               Cipher::kKeyBytes, leastEpoch, false});
}

// `store` outlives the node.
BRIDGE_EXPORT void* nodeNew(uint8_t* store, uint16_t storeBytes, uint8_t controlPrefix) {
  Host* const host = new Host(store, storeBytes);
  host->node.setControlPrefix(controlPrefix);
  return host;
}

BRIDGE_EXPORT void nodeFree(void* handle) {
  bridge::discard(&hostOf(handle), sizeof(Host));
}

// The other calls name an end by how many were added before it.
BRIDGE_EXPORT void nodeAdd(void* handle, const bridge::Spec* spec, bridge::Role role) {
  Host& host = hostOf(handle);
  host.add(bridge::Build(), host.node, *spec, role);
}

BRIDGE_EXPORT Status nodeBegin(void* handle, bool listenOnly) {
  return hostOf(handle).node.begin(listenOnly ? canseal::NodeRole::ListenOnly
                                              : canseal::NodeRole::Full);
}

// `frame` is one that has arrived, or null.
BRIDGE_EXPORT Status nodePoll(void* handle, const bridge::Frame* frame) {
  Host& host = hostOf(handle);
  if (frame != nullptr) {
    host.can.incoming = bridge::makeFdFrame({frame->id, frame->extended}, frame->remote, frame->fd,
                                            frame->length, frame->data);
    host.can.hasIncoming = true;
  }
  return host.settle();
}

BRIDGE_EXPORT Status nodeSend(void* handle, uint16_t end, const uint8_t* payload, size_t length) {
  Host& host = hostOf(handle);
  const Status status = host.ends[end]->send(payload, length);
  return status == Status::Ok ? host.settle() : status;
}

BRIDGE_EXPORT bool nodeReceive(void* handle, uint16_t end, uint8_t* payload) {
  return hostOf(handle).ends[end]->receive(payload);
}

BRIDGE_EXPORT bool nodeReceiveUnverified(void* handle, uint16_t end, uint8_t* payload) {
  return hostOf(handle).ends[end]->receiveUnverified(payload);
}

BRIDGE_EXPORT void nodeEnforce(void* handle, uint16_t end) {
  hostOf(handle).ends[end]->enforce();
}

BRIDGE_EXPORT uint32_t nodePassed(void* handle, uint16_t end) {
  return hostOf(handle).ends[end]->passed();
}

BRIDGE_EXPORT uint32_t nodeFailed(void* handle, uint16_t end) {
  return hostOf(handle).ends[end]->failed();
}

BRIDGE_EXPORT bool nodeSynced(void* handle, uint16_t end) {
  return hostOf(handle).ends[end]->synced();
}

BRIDGE_EXPORT canseal::Diagnosis nodeDiagnose(void* handle, uint16_t end, uint32_t silenceMillis) {
  return hostOf(handle).ends[end]->diagnose(silenceMillis);
}

// Since the last call.
BRIDGE_EXPORT bool nodeSawSecondSender(void* handle) {
  Host& host = hostOf(handle);
  const bool saw = host.sawSecondSender;
  host.sawSecondSender = false;
  return saw;
}

BRIDGE_EXPORT bool nodeTakeFrame(void* handle, bridge::Frame* frame) {
  auto& outgoing = hostOf(handle).can.outgoing;
  if (outgoing.empty()) {
    return false;
  }
  *frame = outgoing.front();
  outgoing.pop_front();
  return true;
}

BRIDGE_EXPORT uint16_t nodeDrops(void* handle, uint8_t reason) {
  return hostOf(handle).node.drops(static_cast<canseal::Drop>(reason));
}
