// The study's sender: seals a payload, sends it, and times the wait for the receiver's signal.
// It runs one batch by itself after a reset; docs/study/serial.md has the commands for more.
#include <CanSeal.h>
#include <bench_station.h>
#include <bench_stopwatch.h>
#include <bench_wiring.h>

#include "sender_batch.h"

// Not `using namespace`: the other libraries have global names such as Cipher.
namespace bench {

// Long enough for a host that has just opened the port to say `stop`.
constexpr uint16_t kAutomaticStartMillis = 1500;
const canseal::CanId kWantedIds[] = {kAnswerId};

Plan plan = {{kDefaultMode, true, false, Layout::kUsualPayloadBytes, 200, 0}, {'T', 'e', 's', 't'}};
bool startsByItself = true;

void reject(Text usage) {
  logError(F("bad-argument"), usage);
}

void runChoice(const Command& command, Text name, Text no, Text yes, Text usage, bool& setting) {
  if (!equals(command.argument(), no) && !equals(command.argument(), yes)) {
    return reject(usage);
  }
  setting = equals(command.argument(), yes);
  logOk(name);
}

void runMode(const Command& command) {
  const canseal::Mode modes[] = {canseal::Mode::Aead, canseal::Mode::NoAd, canseal::Mode::Auth};
  for (const canseal::Mode mode : modes) {
    if (equals(command.argument(), modeName(mode))) {
      if (!kMayEncrypt && mode != canseal::Mode::Auth) {
        return logError(F("bad-mode"),
                        canseal::IsMac<Cipher>::kValue
                            ? F("a MAC does not encrypt: use auth")
                            : F("this cipher cannot decrypt under a short tag: use auth"));
      }
      if (!Layout::has(mode)) {
        return logError(F("bad-mode"), F("this layout has no such mode: ? lists those it has"));
      }
      plan.settings.mode = mode;
      return logOk(F("mode"));
    }
  }
  reject(F("mode takes aead, noad or auth"));
}

Text payloadUsage() {
#ifdef BENCH_LAYOUT
  return F("payload takes bytes in hex, up to the layout's longest message, such as: payload 54");
#else
  return F("payload takes 1 to 4 bytes in hex, such as: payload 54657374");
#endif
}

void runPayload(const Command& command) {
  uint8_t bytes[Layout::kLongest];
  const uint8_t count = command.readHex(bytes, sizeof bytes);
  if (count == 0) {
    return reject(payloadUsage());
  }
  memcpy(plan.payload, bytes, count);
  plan.settings.payloadBytes = count;
  logOk(F("payload"));
}

void runCounter(const Command& command) {
  uint64_t counter = 0;
  if (!command.readNumber(0, UINT64_C(0xFFFFFFFFFFFF), counter)) {
    return reject(F("counter takes a decimal number of up to 48 bits"));
  }
  const canseal::Status status = skipToCounter(plan, counter);
  if (status != canseal::Status::Ok) {
    return logStatus(status);
  }
  logOk(F("counter"));
}

void runRun(const Command& command) {
  uint64_t runs = plan.settings.runs;
  if (*command.argument() != 0 && !command.readNumber(1, 0xFFFF, runs)) {
    return reject(F("run takes a number of frames from 1 to 65535"));
  }
  plan.settings.runs = static_cast<uint16_t>(runs);
  logOk(F("run"));
  sendBatch(plan, Complain::Always);
}

void runCommand(const Command& command) {
  const char* const name = command.name();
  if (equals(name, F("run"))) {
    runRun(command);
  } else if (equals(name, F("mode"))) {
    runMode(command);
  } else if (equals(name, F("id"))) {
    runChoice(command, F("id"), F("standard"), F("extended"), F("id takes standard or extended"),
              plan.settings.extended);
  } else if (equals(name, F("precompute"))) {
    runChoice(command, F("precompute"), F("off"), F("on"), F("precompute takes off or on"),
              plan.settings.precompute);
  } else if (equals(name, F("payload"))) {
    runPayload(command);
  } else if (equals(name, F("counter"))) {
    runCounter(command);
  } else {
    runSharedCommand(command, F("run [FRAMES], stop, mode aead|noad|auth, id standard|extended, "
                                "precompute off|on, payload HEX, counter NUMBER"));
  }
}

void beginSender() {
  beginJumpers();
  beginStation(F("sender"), kWantedIds, 1);
  plan.settings.firmwareMark = firmwareMark();
  skipToCounter(plan, 1);
  logNote(F("200 frames follow once the receiver answers; type help for the commands"));
  stopwatch::restart();
}

void serveSender() {
  if (const Command* command = pollCommand()) {
    startsByItself = false;
    runCommand(*command);
  }
  // Either board may be the first to get power, so it keeps trying.
  if (startsByItself && stopwatch::passed(kAutomaticStartMillis)) {
    startsByItself = !sendBatch(plan, Complain::OncePerCause);
    stopwatch::restart();
  }
}

}  // namespace bench

void setup() {
  bench::beginSender();
}

void loop() {
  bench::serveSender();
}
