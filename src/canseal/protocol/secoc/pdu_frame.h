// One SecOC frame of any profile, under a freshness value that the caller supplies. Nothing here
// keeps a count.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "../../base/fd_frame.h"
#include "../../base/id_bytes.h"
#include "../../base/inlining.h"
#include "../../base/secret.h"
#include "../message.h"
#include "pdu_bits.h"
#include "pdu_spec.h"

namespace canseal {
namespace detail {
namespace secoc {

inline bool hasShape(const Frame& frame, uint8_t contentBytes) {
  return frame.dlc == contentBytes;
}

// The padding is no part of SecOC's PDU, and each maker fills it with a byte of its own.
inline bool hasShape(const FdFrame& frame, uint8_t contentBytes) {
  return frame.fd && frame.length == fdLengthFor(contentBytes);
}

inline void giveShape(Frame& frame, uint8_t contentBytes) {
  frame.dlc = contentBytes;
}

inline void giveShape(FdFrame& frame, uint8_t contentBytes) {
  frame.fd = frame.fast = true;
  frame.length = fdLengthFor(contentBytes);
}

// What needs no cryptography.
template <class Carrier>
Status screen(const SecOcPduSpec& spec, const Carrier& frame) {
  if (!sameId(frame.id, spec.id)) {
    return Status::WrongId;
  }
  if (frame.remote) {
    return Status::RemoteFrame;
  }
  return hasShape(frame, spec.contentBytes()) ? Status::Ok : Status::WrongLength;
}

// The freshness value's low bits, the MAC's top bits, and zeros up to a whole byte. The settings
// have passed the layout's check.
template <class Carrier, class Mac>
CANSEAL_OUTLINE void writeTrailer(const Key<SecOc<Mac>>& key, const SecOcPduSpec& spec,
                                  const Freshness& freshness, const uint8_t* payload,
                                  uint8_t* trailer) {
  const SecOcBits bits = spec.bits;
  uint8_t input[2 + longestPayload<Carrier>() + Freshness::kBytes];
  input[0] = static_cast<uint8_t>(spec.dataId >> 8);
  input[1] = static_cast<uint8_t>(spec.dataId);
  memcpy(input + 2, payload, spec.length);
  uint8_t length = 2 + spec.length;
  length += writeLowBits(freshness, bits.freshness, input + length);

  uint8_t mac[SecOcBits::kMostMacBits / 8 + 1];
  const uint8_t macBytes = static_cast<uint8_t>(bits.mac + 7) / 8;
  key.cipher().authenticate(input, length, mac, macBytes);
  mac[macBytes - 1] &= static_cast<uint8_t>(0xFF << (8 * macBytes - bits.mac));
  mac[macBytes] = 0;

  uint8_t* const end = trailer + bits.trailerBytes();
  uint8_t* out = trailer + bits.sentFreshness / 8;
  *out = 0;
  writeLowBits(freshness, bits.sentFreshness, trailer);
  const uint16_t factor = 0x100 >> bits.sentFreshness % 8;
  uint8_t carry = *out;
  for (const uint8_t* byte = mac; out != end; ++byte) {
    const uint16_t wide = static_cast<uint16_t>(*byte * factor);
    *out++ = static_cast<uint8_t>(carry | wide >> 8);
    carry = static_cast<uint8_t>(wide);
  }
  wipe(mac, macBytes);
}

// The payload may be the frame's own `data`.
template <class Mac, class Carrier>
void writeFrame(const Key<SecOc<Mac>>& key, const SecOcPduSpec& spec, const Freshness& freshness,
                const void* payload, Carrier& frame) {
  memmove(frame.data, payload, spec.length);
  memset(frame.data + spec.length, 0, sizeof frame.data - spec.length);
  writeTrailer<Carrier>(key, spec, freshness, frame.data, frame.data + spec.length);
  frame.id = spec.id;
  frame.remote = false;
  giveShape(frame, spec.contentBytes());
}

// The frame has passed screen().
template <class Mac, class Carrier>
bool isAuthentic(const Key<SecOc<Mac>>& key, const SecOcPduSpec& spec, const Freshness& freshness,
                 const Carrier& frame) {
  constexpr bool kIsShort = sizeof frame.data < kLongestTrailerBytes;
  uint8_t expected[kIsShort ? sizeof frame.data : kLongestTrailerBytes];
  writeTrailer<Carrier>(key, spec, freshness, frame.data, expected);
  return tagMatches(expected, frame.data + spec.length, spec.bits.trailerBytes());
}

// The three bytes by which RecentFrames knows a frame. It has passed screen().
template <class Carrier>
const uint8_t* printOf(const SecOcPduSpec& spec, const Carrier& frame) {
  return frame.data + spec.contentBytes() - kShortestTrailerBytes;
}

template <class Layout, class Mac, class Carrier>
Status seal(const Key<SecOc<Mac>>& key, const SecOcPduSpec& spec, const Freshness& freshness,
            const void* payload, size_t length, Carrier& frame) {
  Status status = readiness<Layout>(key, spec, freshness);
  if (status == Status::Ok && (length != spec.length || payload == nullptr)) {
    status = Status::WrongLength;
  }
  if (status == Status::Ok) {
    writeFrame(key, spec, freshness, payload, frame);
  } else {
    frame = Carrier();
  }
  return status;
}

inline Status roomFor(const SecOcPduSpec& spec, const void* buffer, size_t size) {
  return buffer != nullptr && size >= spec.length ? Status::Ok : Status::WrongLength;
}

// Leaves in the buffer a verified payload, if there is one, and zeros.
inline Status release(Status status, const SecOcPduSpec& spec, const uint8_t* payload, void* buffer,
                      size_t size) {
  if (buffer != nullptr) {
    const uint8_t length = status == Status::Ok ? spec.length : 0;
    memmove(buffer, payload, length);
    memset(static_cast<uint8_t*>(buffer) + length, 0, size - length);
  }
  return status;
}

template <class Mac, class Carrier>
using WidestLayout = PduLayout<SecOc<Mac>, Carrier, longestPayload<Carrier>()>;

}  // namespace secoc
}  // namespace detail

// `frame` is a Frame or an FdFrame, and on failure it is left empty. The payload may be its `data`.
template <class Mac, class Carrier>
CANSEAL_MUST_CHECK Status sealSecOc(const Key<SecOc<Mac>>& key, const SecOcPduSpec& spec,
                                    const Freshness& freshness, const void* payload, size_t length,
                                    Carrier& frame) {
  using Layout = detail::secoc::WidestLayout<Mac, Carrier>;
  return detail::secoc::seal<Layout>(key, spec, freshness, payload, length, frame);
}

// Verifies one MAC, under exactly this value. Only the caller's choice of value stops a replay.
// Unless the result is Ok, the buffer is all zeros.
template <class Mac, class Carrier>
CANSEAL_MUST_CHECK Status openSecOc(const Key<SecOc<Mac>>& key, const SecOcPduSpec& spec,
                                    const Freshness& freshness, const Carrier& frame, void* buffer,
                                    size_t size) {
  namespace secoc = detail::secoc;
  Status status = secoc::readiness<secoc::WidestLayout<Mac, Carrier>>(key, spec, freshness);
  if (status == Status::Ok) {
    status = secoc::screen(spec, frame);
  }
  if (status == Status::Ok) {
    status = secoc::roomFor(spec, buffer, size);
  }
  if (status == Status::Ok && !secoc::isAuthentic(key, spec, freshness, frame)) {
    status = Status::BadTag;
  }
  return secoc::release(status, spec, frame.data, buffer, size);
}

// For a message of up to 8 bytes.
template <class Mac, class Carrier>
CANSEAL_MUST_CHECK Status openSecOc(const Key<SecOc<Mac>>& key, const SecOcPduSpec& spec,
                                    const Freshness& freshness, const Carrier& frame,
                                    Message& message) {
  const Status status = openSecOc(key, spec, freshness, frame, message.data, sizeof message.data);
  message.length = status == Status::Ok ? spec.length : 0;
  return status;
}

// The freshness value's low bits as the frame states them, unverified. 0 if the frame is not one
// of this stream.
template <class Carrier>
Freshness sentFreshness(const SecOcPduSpec& spec, const Carrier& frame) {
  const bool fits = spec.check(sizeof frame.data) == Status::Ok &&
                    detail::secoc::screen(spec, frame) == Status::Ok;
  return fits ? detail::secoc::withLowBits(0, frame.data + spec.length, spec.bits.sentFreshness)
              : Freshness();
}

}  // namespace canseal
