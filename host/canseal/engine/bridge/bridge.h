// What the bridges share. The structures are mirrored in library.py.
#pragma once

#include <stdint.h>
#include <string.h>

#include "CanSeal.h"
#include "bridge_export.h"
#include "canseal/base/fd_frame.h"

// Each shared library holds one cipher, but for a fleet's. BRIDGE_SECOC gives it SecOC's frames in
// place of CanSeal's, and BRIDGE_WHOLE adds detached seals and CAN FD.
#ifndef BRIDGE_CIPHER
#define BRIDGE_CIPHER AsconAead128
#endif

namespace bridge {

// An algorithm with the layouts that it is compiled for, as library.Build names them. The Python
// side asks for consent, where a real stream is protected.
template <class Algorithm>
struct CompactBuild {
  using Cipher = canseal::LongTags<canseal::AcceptWeakTag<Algorithm> >;
};

template <class Algorithm>
struct WholeBuild : CompactBuild<Algorithm> {};

template <class Algorithm>
struct SecOcBuild {
  using Cipher = canseal::SecOc<Algorithm>;
};

#if defined(BRIDGE_SECOC)
using Build = SecOcBuild<canseal::BRIDGE_CIPHER>;
#elif defined(BRIDGE_WHOLE)
using Build = WholeBuild<canseal::BRIDGE_CIPHER>;
#else
using Build = CompactBuild<canseal::BRIDGE_CIPHER>;
#endif
using Cipher = Build::Cipher;

struct ScopedKey : canseal::Key<Cipher> {
  explicit ScopedKey(const uint8_t* bytes) {
    set(*reinterpret_cast<const uint8_t(*)[kBytes]>(bytes));
  }
  ~ScopedKey() { clear(); }
};

struct Spec {
  static constexpr uint32_t kNoSeal = 0xFFFFFFFF;

  uint32_t id;
  uint16_t channel;
  bool extended;
  uint8_t length;
  uint8_t mode;
  uint8_t tagBytes;
  bool fd;
  uint32_t sealId;
  uint16_t dataId;
  uint8_t freshnessBits;
  uint8_t sentFreshnessBits;
  uint8_t macBits;
  bool acceptReplays;

  canseal::SecOcPduSpec pdu() const {
    const canseal::SecOcBits bits =
        acceptReplays ? canseal::SecOcBits(canseal::AcceptReplays(), macBits)
                      : canseal::SecOcBits(freshnessBits, sentFreshnessBits, macBits);
    return canseal::SecOcPduSpec({id, extended}, dataId, length, bits);
  }

  canseal::SecOcSpec profile1() const {
    return canseal::SecOcSpec({id, extended}, dataId, length, freshnessBits);
  }

  canseal::StreamSpec compact() const {
    return canseal::StreamSpec({id, extended}, length, static_cast<canseal::Mode>(mode), tagBytes);
  }

  canseal::Sealer<Cipher>::Spec stream() const {
#ifdef BRIDGE_SECOC
    return profile1();
#else
    return compact();
#endif
  }
};

struct Frame {
  uint32_t id;
  bool extended;
  bool remote;
  bool fd;
  uint8_t length;
  uint8_t data[canseal::kMaxFdFrameBytes];

  static Frame of(const canseal::FdFrame& frame) {
    Frame result = {frame.id.value, frame.id.extended, frame.remote, frame.fd, frame.length, {}};
    memcpy(result.data, frame.data, sizeof result.data);
    return result;
  }

  static Frame of(const canseal::Frame& frame) {
    canseal::FdFrame wide = {};
    canseal::copyFrame(wide, frame);
    return of(wide);
  }
};

// `data` has as many bytes as the frame carries.
inline canseal::Frame makeFrame(const canseal::CanId& id, bool remote, uint8_t dlc,
                                const uint8_t* data) {
  canseal::Frame frame = {id, remote, dlc, {}};
  if (!remote) {
    memcpy(frame.data, data, dlc < sizeof frame.data ? dlc : sizeof frame.data);
  }
  return frame;
}

inline canseal::FdFrame makeFdFrame(const canseal::CanId& id, bool remote, bool fd, uint8_t length,
                                    const uint8_t* data) {
  canseal::FdFrame frame = {id, remote, fd, fd, length, {}};
  if (!remote) {
    memcpy(frame.data, data, length < sizeof frame.data ? length : sizeof frame.data);
  }
  return frame;
}

// To the kind of frame that a stream or a driver takes.
inline void convert(const canseal::FdFrame& from, canseal::FdFrame& to) {
  to = from;
}

inline void convert(const canseal::FdFrame& from, canseal::Frame& to) {
  canseal::copyFrame(to, from);
}

}  // namespace bridge
