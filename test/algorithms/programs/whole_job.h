// One whole message through the Sealer and Opener of a layout, and a forgery of it. The platform's
// header comes first. support/algorithms/whole_cases.py writes the job and reads the answer.
#pragma once

#include "canseal/protocol/whole/whole_stream.h"
#include "job_io.h"

namespace probe {

// Byte i is first + i * step.
struct Pattern {
  uint8_t first;
  uint8_t step;

  void fill(uint8_t* bytes, uint8_t length) const {
    for (uint8_t i = 0; i != length; ++i) {
      bytes[i] = static_cast<uint8_t>(first + i * step);
    }
  }
};

struct __attribute__((packed)) WholeJob {
  uint8_t mode;
  uint8_t length;
  uint8_t tagBytes;
  uint8_t prepared;
  uint8_t forgedTagByte;
  Pattern key;
  Pattern payload;
};

constexpr canseal::CanId kBodyId = canseal::extendedId(0x1ABCDE12);
constexpr uint64_t kWholeCounter = 0x0102030405A0;

inline canseal::DetachedSpec specOf(const WholeJob& job, const canseal::DetachedSpec* /*kind*/) {
  return {kBodyId, canseal::extendedId(kBodyId.value + 1), job.length,
          static_cast<canseal::Mode>(job.mode)};
}

inline canseal::InlineSpec specOf(const WholeJob& job, const canseal::InlineSpec* /*kind*/) {
  return {kBodyId, job.length, static_cast<canseal::Mode>(job.mode), job.tagBytes};
}

template <class Named>
struct WholeRun {
  using Sealer = canseal::Sealer<Named>;
  using Frame = typename Sealer::FrameType;

  typename Sealer::Spec spec() const {
    return specOf(job, static_cast<const typename Sealer::Spec*>(nullptr));
  }

  __attribute__((noinline)) void seal() {
    job.payload.fill(payload, job.length);
    Sealer sealer(key, spec());
    canseal::Status status = sealer.begin(kWholeCounter);
    if (job.prepared != 0) {
      sealer.prepare();
    }
    timed([&] {
      status = sealer.seal(payload, job.length);
      for (end = frames; sealer.nextFrame(*end); ++end) {
      }
    });
    putNumber(status);
  }

  __attribute__((noinline)) void open() {
    canseal::Opener<Named> opener(key, spec());
    canseal::Status status = opener.begin(kWholeCounter);
    const uint8_t tagAt = end == frames + 1 ? job.length : 0;
    for (uint8_t forgedThenTrue = 0; forgedThenTrue != 2; ++forgedThenTrue) {
      end[-1].data[tagAt + job.forgedTagByte] ^= 0x10;
      memset(payload, 0, sizeof payload);
      if (job.prepared != 0) {
        opener.prepare();
      }
      timed([&] {
        for (const Frame* frame = frames; frame != end; ++frame) {
          status = opener.open(*frame, payload, job.length);
        }
      });
      putNumber(status);
      putHex(payload, isZero(payload, sizeof payload) ? 0 : job.length);
    }
  }

  const typename Sealer::KeyType& key;
  const WholeJob& job;
  uint8_t payload[canseal::kMaxWholeBytes];
  Frame frames[sizeof(Frame::data) == canseal::kMaxFrameBytes ? 10 : 3];
  Frame* end;
};

template <class Named>
__attribute__((noinline)) void runLayout(const typename canseal::Sealer<Named>::KeyType& key,
                                         const WholeJob& job) {
  WholeRun<Named> run = {key, job, {}, {}, nullptr};
  run.seal();
  run.open();
  for (const auto* frame = run.frames; frame != run.end; ++frame) {
    putNumber(static_cast<uint8_t>(frame->id.value - kBodyId.value));
    putHex(frame->data, canseal::detail::lengthOf(*frame));
  }
}

template <class Bare, bool = Bare::kUse == canseal::CipherUse::AuthModeOnly>
struct Consenting {
  using Type = Bare;
};

template <class Bare>
struct Consenting<Bare, true> {
  using Type = canseal::AuthOnly<Bare>;
};

// Each job follows its layout's place in this list.
template <class Bare>
void runWholeJobs() {
  using Cipher = typename Consenting<Bare>::Type;
  void (*const layouts[])(const canseal::Key<Cipher>&, const WholeJob&) = {
      runLayout<canseal::Detached<Cipher>>, runLayout<canseal::Detached<Cipher, 64>>,
      runLayout<canseal::FdDetached<canseal::Unprepared<Cipher>>>,
      runLayout<canseal::FdInline<Cipher>>};
  static canseal::Key<Cipher> key;
  for (uint8_t layout; (layout = readNumber<uint8_t>()) != End;) {
    WholeJob job;
    platform::read(&job, sizeof job);
    uint8_t keyBytes[Cipher::kKeyBytes];
    job.key.fill(keyBytes, sizeof keyBytes);
    key.set(keyBytes);
    layouts[layout](key, job);
    platform::put('\n');
  }
}

}  // namespace probe
