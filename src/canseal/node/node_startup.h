// What a node checks and loads before it may use the bus.
#pragma once

#include <stdint.h>
#include <string.h>

#include "../base/secret.h"
#include "../base/status.h"
#include "../cipher/cipher_id.h"
#include "../protocol/secoc_stream.h"
#include "../protocol/stream_state.h"
#include "../store/key_record.h"
#include "id_filter.h"
#include "node_core.h"
#include "plain_inbox.h"

namespace canseal {
namespace detail {

// An Outbox and an Inbox may be the same stream, as in loopback.
inline bool clashesWithLater(const Link& link) {
  for (const Link* other = link.next; other != nullptr; other = other->next) {
    const bool sameChannel = other->channel() == link.channel();
    if (other->route == link.route || sameChannel != (other->spec->id == link.spec->id)) {
      return true;
    }
  }
  return false;
}

template <class Cipher>
Status checkStream(const NodeCore<Cipher>& /*core*/, const Link& link) {
  return checkSpec<Cipher>(*link.spec);
}

// SecOC's MAC leaves the CAN identifier out, so only the data identifier keeps a frame from being
// moved to another stream.
template <class Mac>
Status checkStream(const NodeCore<SecOc<Mac>>& /*core*/, const Link& link) {
  const SecOcSpec& spec = static_cast<const SecOcSpec&>(*link.spec);
  for (const Link* other = link.next; other != nullptr; other = other->next) {
    if (static_cast<const SecOcSpec*>(other->spec)->dataId == spec.dataId &&
        other->spec->id != spec.id) {
      return Status::StreamClash;
    }
  }
  return spec.freshnessBits < 8 * kCounterBytes ? Status::BadFreshnessLength : spec.check();
}

template <class Cipher>
Status checkStreams(const NodeCore<Cipher>& core) {
  for (const Link* link = core.links; link != nullptr; link = link->next) {
    const Status status = checkStream(core, *link);
    if (status != Status::Ok) {
      return status;
    }
    if (link->channel() == Link::kNoChannel) {
      return Status::BadChannel;
    }
    if (clashesWithLater(*link) || core.isControl(link->spec->id)) {
      return Status::StreamClash;
    }
  }
  return Status::Ok;
}

template <class Cipher, class Memory>
Status loadKey(NodeCore<Cipher>& core, Memory& memory) {
  static_assert(Cipher::kKeyBytes <= store::kMaxKeyBytes, "the store holds keys of up to 32 bytes");
  store::KeyRecord record;
  Status status = store::readKeyRecord(memory, record);
  if (status == Status::Ok && (store::cipherIdOf(record) != CipherId<Cipher>::kValue ||
                               record.keyBytes != Cipher::kKeyBytes)) {
    status = Status::WrongCipher;
  }
  if (status == Status::Ok) {
    core.key.set(reinterpret_cast<const uint8_t(&)[Cipher::kKeyBytes]>(record.key));
    core.self.node = record.nodeNumber;
  }
  wipe(&record, sizeof record);
  return status;
}

// Stores an epoch that the node has never used, and makes it this start's own.
template <class Memory>
Status takeFreshEpoch(NodeState& core, Memory& memory) {
  const Status status =
      core.epochs.load(memory) ? core.epochs.reserveFresh(memory) : Status::EpochsDamaged;
  memcpy(core.self.epoch, core.epochs.reserved().bigEndian, kEpochBytes);
  core.random = core.self.epoch[kEpochBytes - 1];
  core.needsEpoch = false;
  return status;
}

template <class Can>
Status setFilters(const NodeState& core, Can& can) {
  IdFilter filter;
  for (const Link* link = core.links; link != nullptr; link = link->next) {
    IdPattern pattern;
    core.writeControlId(*link, control::Type::Request, 0, pattern.id);
    pattern.ignored = control::kTypeAndNodeBits;
    filter.addControl(pattern);
    if (!link->sends()) {
      pattern.id = link->spec->id;
      pattern.ignored = 0;
      filter.addData(pattern);
    }
  }
  for (const PlainLink* plain = core.plainLinks; plain != nullptr; plain = plain->next) {
    filter.addData(plain->pattern);
  }
  return can.receiveMatching(filter.data(), filter.control());
}

}  // namespace detail
}  // namespace canseal
