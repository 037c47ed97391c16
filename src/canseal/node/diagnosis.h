// Why an Inbox is not delivering.
#pragma once

#include <stdint.h>

#include "inbound.h"

// DIAGNOSIS(enumerator, what a sketch prints). New entries go at the end.
// clang-format off
#define CANSEAL_DIAGNOSES(DIAGNOSIS) \
  DIAGNOSIS(Delivering, "delivering") \
  DIAGNOSIS(Stopped, "the node or its driver is not running: poll() returns the cause") \
  DIAGNOSIS(NoSender, "no sender heard: check its power, the wiring and the identifier") \
  DIAGNOSIS(Syncing, "the sender is heard but has not answered yet") \
  DIAGNOSIS(Silent, "the sender has gone silent, or has sent no message yet") \
  DIAGNOSIS(AnotherKey, "the sender has another key, cipher, length or mode") \
  DIAGNOSIS(PolledTooSlowly, "polled too slowly: call poll() and receive() more often") \
  DIAGNOSIS(Overflow, "overflow: frames arrive faster than the driver can keep them") \
  DIAGNOSIS(GuessLimit, "guess limit: too many frames have failed their tags") \
  DIAGNOSIS(SecondSender, "a second sender has used this identifier: change the key") \
  DIAGNOSIS(Unsealed, "no seals come: check their identifier, or upgrade the sender") \
  DIAGNOSIS(SmallBuffer, "receive() has too small a buffer")
// clang-format on

namespace canseal {

#define CANSEAL_DIAGNOSIS_ENUMERATOR(enumerator, text) enumerator,
enum class Diagnosis : uint8_t { CANSEAL_DIAGNOSES(CANSEAL_DIAGNOSIS_ENUMERATOR) };
#undef CANSEAL_DIAGNOSIS_ENUMERATOR

constexpr uint16_t kDefaultSilenceMillis = 2000;

namespace detail {

// What the node knows beside the stream.
struct Circumstances {
  bool stopped;
  bool neglected;   // not polled for as long as the silence
  bool overflowed;  // lately
  bool slowAndUnbuffered;
  bool onlyBodies;
  bool smallBuffer;
};

// A cause that hides others comes before them.
inline Diagnosis diagnose(const Inbound& inbox, bool silent, const Circumstances& node) {
  using Trouble = Inbound::Trouble;
  const Trouble trouble = inbox.trouble();
  if (node.stopped) {
    return Diagnosis::Stopped;
  }
  if (node.smallBuffer) {
    return Diagnosis::SmallBuffer;
  }
  if (trouble == Trouble::SecondSender) {
    return Diagnosis::SecondSender;
  }
  if (trouble == Trouble::WrongKey && silent) {
    return Diagnosis::AnotherKey;
  }
  if (trouble == Trouble::GuessLimit) {
    return Diagnosis::GuessLimit;
  }
  if (node.neglected || (trouble == Trouble::Overrun && !silent) ||
      (node.overflowed && node.slowAndUnbuffered)) {
    return Diagnosis::PolledTooSlowly;
  }
  if (node.overflowed) {
    return Diagnosis::Overflow;
  }
  if (!silent) {
    return Diagnosis::Delivering;
  }
  if (node.onlyBodies) {
    return Diagnosis::Unsealed;
  }
  if (trouble >= Trouble::Heard) {
    return Diagnosis::Syncing;
  }
  return inbox.synced() ? Diagnosis::Silent : Diagnosis::NoSender;
}

}  // namespace detail
}  // namespace canseal
