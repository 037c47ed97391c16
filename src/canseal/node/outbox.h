// A stream that this node sends.
#pragma once

#include <stdint.h>
#include <string.h>

#include "../base/inlining.h"
#include "../base/secret.h"
#include "../protocol/control_tags.h"
#include "../protocol/sealer.h"
#include "node_core.h"

namespace canseal {

struct NodeProbe;  // for tests

namespace detail {

// An Outbox as the node's parts see it.
template <class Cipher>
class Outgoing : public Link {
 public:
  using Core = NodeCore<Cipher>;
  using Spec = typename Sealer<Cipher>::Spec;
  using NextCounter = typename Sealer<Cipher>::NextCounter;

  CANSEAL_OUTLINE Outgoing(Core& core, const Spec& settings, uint16_t channel)
      : sealer_(core.key, settings) {
    core.attach(*this, sealer_.spec(), channel, kSends);
  }

  static Outgoing& of(Link* link) { return *static_cast<Outgoing*>(link); }

  const NextCounter& nextCounter() const { return sealer_.nextCounter(); }
  uint8_t framesPerMessage() const { return format::Layout<Cipher>::framesPerMessage(*spec); }

  // Into the queue's free slots, of which there are enough. The caller commits them.
  Status seal(Core& core, const void* payload, size_t length) {
    Frame unused;
    return sealer_.seal(payload, length, core.queue.slot(0),
                        framesPerMessage() == 2 ? core.queue.slot(1) : unused);
  }

  // The queue has room for two frames.
  Status start(Core& core) {
    Counter first;
    first.setTop(core.self.epoch, kEpochBytes);
    const Status status = sealer_.begin(first);
    if (status == Status::Ok) {
      sendSync(core, control::Challenge());
    }
    return status;
  }

  // True if the next counter's epoch is stored. Half-way through it, asks for the one after.
  CANSEAL_OUTLINE bool maySpend(Core& core) const {
    const uint8_t* const next = nextCounter().low48Bits();
    const int margin = core.epochs.reserved().compare(next);
    if (margin < 0 || (margin == 0 && next[kEpochBytes] >= 0x80)) {
      core.needsEpoch = true;
    }
    return margin >= 0;
  }

  bool acceptsRequest(const Core& core, const control::Challenge& challenge,
                      const uint8_t* tag) const {
    uint8_t expected[control::kRequestTagBytes];
    control::requestTag(core.key, *spec, challenge, expected);
    return tagMatches(expected, tag, sizeof expected);
  }

  // The queue has room for two frames. An answer spends a counter, which gives it its own nonce.
  void sendSync(Core& core, const control::Challenge& challenge) {
    // No nonce is used from an epoch that is not stored yet: the next start will take that epoch.
    const bool isAnswer = challenge.node != control::kUnsolicited;
    NextCounter after = nextCounter();
    after.add(framesPerMessage());
    if (!maySpend(core) || (isAnswer && sealer_.begin(after) != Status::Ok)) {
      return isAnswer ? core.drops.add(Drop::ExcessRequest) : void();
    }
    control::Sync sync;
    memcpy(sync.counter, nextCounter().low48Bits(), sizeof sync.counter);
    memcpy(sync.epoch, challenge.epoch, sizeof sync.epoch);
    control::syncTag(core.key, *spec, challenge, sync.counter, sync.tag);
    const uint8_t* const bytes = reinterpret_cast<const uint8_t*>(&sync);
    core.sendControl(*this, control::Type::SyncHead, challenge.node, bytes);
    core.sendControl(*this, control::Type::SyncTail, challenge.node, bytes + kMaxFrameBytes);
  }

  // False if there was nothing to do.
  bool prepare() {
    if (sealer_.isPrepared()) {
      return false;
    }
    sealer_.prepare();
    return sealer_.isPrepared();  // never, on a listen-only node
  }

 private:
  friend struct canseal::NodeProbe;

  Sealer<Cipher> sealer_;
};

}  // namespace detail

template <class Cipher>
class Outbox : detail::Outgoing<Cipher> {
 public:
  // Joins the node, which must not have begun; it lives as long as the node. On an extended
  // identifier a stream needs a channel: a number from 0 to 2047 that both ends share, and that is
  // no other secured stream's channel or standard identifier.
  template <class Node>
  Outbox(Node& node, const typename Sealer<Cipher>::Spec& spec, uint16_t channel = kChannelFromId)
      : detail::Outgoing<Cipher>(detail::coreFor<Cipher>(node.core_), spec, channel) {}

  using detail::Outgoing<Cipher>::nextCounter;

 private:
  template <class, class, class, class>
  friend class BasicNode;
  friend struct NodeProbe;
};

}  // namespace canseal
