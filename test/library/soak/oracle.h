// Judges G1 to G3 from outside: by what enters the cipher, what is on the wire, and what sketches
// send and receive. It reads no counter or other state of a node.
#pragma once

#include <cstring>
#include <deque>
#include <string>
#include <unordered_map>
#include <vector>

#include "frames.h"
#include "subject.h"
#include "tally.h"

namespace soak {

class Oracle {
 public:
  static constexpr int64_t kNone = -1;

  explicit Oracle(Tally& tally) : tally_(tally) {
    SpyCipher::onEncrypt = [this](const CipherInput& input, const uint8_t* tag) {
      encrypted(input, tag);
    };
    SpyCipher::onDecrypt = [this](const CipherInput& input, const uint8_t* tag) {
      checkedData(input, tag);
    };
  }
  Oracle(const Oracle&) = delete;
  Oracle& operator=(const Oracle&) = delete;
  ~Oracle() {
    SpyCipher::onEncrypt = nullptr;
    SpyCipher::onDecrypt = nullptr;
  }

  // Before any code of a board runs, with the streams that it receives.
  void watch(const Inlet& inlet, const Streams& receives) {
    inlet_ = &inlet;
    receives_ = &receives;
  }

  // Random, but for a first byte that tells a message from its neighbours even if it is the only
  // one.
  std::string nextPayload(const StreamSpec& spec, Dice& dice) {
    std::string payload(spec.length, static_cast<char>(messagesSent(spec.id)));
    std::generate(payload.begin() + 1, payload.end(), [&] { return dice.byte(); });
    return payload;
  }

  // send() has answered Ok, or is about to be called on a bus that runs meanwhile.
  void sent(const Stream& on, const std::string& payload) {
    Sent& stream = streams_[numberOf(on.spec.id)];
    streamEndingOn_[numberOf(lastIdOf(on))] = numberOf(on.spec.id);
    stream.queued.insert(stream.queued.end(), framesOf(on) - 1, kNone);  // these end no message
    stream.queued.push_back(static_cast<int64_t>(stream.payloads.size()));
    stream.payloads.push_back(payload);
  }

  void senderLostPower(const CanId& id) { streams_[numberOf(id)].queued.clear(); }

  // A data frame has left its sender.
  void onWire(const WireFrame& frame) {
    const auto ended = streamEndingOn_.find(numberOf(frame.id));
    Sent& stream = streams_[ended != streamEndingOn_.end() ? ended->second : numberOf(frame.id)];
    if (stream.queued.empty()) {
      throw Breach("G2", "a sender put out more frames than its messages have");
    }
    stream.completes[bytesOf(frame)] = stream.queued.front();
    stream.queued.pop_front();
  }

  int64_t messagesSent(const CanId& id) {
    return static_cast<int64_t>(streams_[numberOf(id)].payloads.size());
  }

  // Which of the stream's messages a board has just delivered. It follows `last`, and one of the
  // frames that the node has lately `taken` ends it.
  int64_t delivered(const Stream& on, const std::string& payload, int64_t last,
                    const std::vector<WireFrame>& taken) {
    ++tally_.deliveries;
    const Sent& stream = streams_[numberOf(on.spec.id)];
    int64_t repeated = kNone;
    for (const WireFrame& frame : taken) {
      if (frame.id != lastIdOf(on) || frame.remote) {
        continue;
      }
      const auto found = stream.completes.find(bytesOf(frame));
      if (found != stream.completes.end() && found->second != kNone &&
          payload == stream.payloads[found->second]) {
        if (found->second > last) {
          return found->second;
        }
        repeated = found->second;
      }
    }
    if (repeated == kNone) {
      throw Breach("G3", "a message is none that its sender's frames have brought");
    }
    throw Breach("G2", "message " + std::to_string(repeated) + " was delivered after " +
                           std::to_string(last));
  }

 private:
  static constexpr uint8_t kFirstControlKind = 0x80;
  static constexpr uint8_t kRequestKind = 0x81;

  struct Sent {
    std::vector<std::string> payloads;
    std::deque<int64_t> queued;                          // for each frame not yet on the wire
    std::unordered_map<std::string, int64_t> completes;  // by a frame's bytes
  };

  static uint32_t numberOf(const CanId& id) { return id.value | (id.extended ? 1U << 31 : 0); }

  static std::string keyAndNonce(const CipherInput& input) {
    return {reinterpret_cast<const char*>(&input), offsetof(CipherInput, associated)};
  }

  // Of a stream that it receives, a node seals only requests. Other tags it works out to compare.
  bool onlyChecks(const Block& nonce) const {
    const uint32_t id = nonce[0] | nonce[1] << 8 | nonce[2] << 16 | uint32_t{nonce[3]} << 24;
    return nonce[4] != kRequestKind &&
           std::any_of(receives_->begin(), receives_->end(),
                       [&](const Stream& stream) { return numberOf(stream.spec.id) == id; });
  }

  void encrypted(const CipherInput& input, const uint8_t* tag) {
    if (onlyChecks(input.nonce)) {
      return input.nonce[4] < kFirstControlKind ? checkedData(input, tag) : void();
    }
    ++tally_.seals;
    const CipherInput& first = sealed_.try_emplace(keyAndNonce(input), input).first->second;
    if (std::memcmp(&first, &input, sizeof input) != 0) {
      throw Breach("G1", "one key and nonce sealed two different inputs");
    }
  }

  void checkedData(const CipherInput& input, const uint8_t* rightTag) {
    const auto found = sealed_.find(keyAndNonce(input));
    if (found != sealed_.end() && std::memcmp(&found->second, &input, sizeof input) == 0) {
      return;
    }
    judgeGuess(inlet_->lastTaken, input.nonce, rightTag, tally_);
  }

  Tally& tally_;
  const Inlet* inlet_ = nullptr;
  const Streams* receives_ = nullptr;
  std::unordered_map<std::string, CipherInput> sealed_;
  std::unordered_map<uint32_t, Sent> streams_;
  std::unordered_map<uint32_t, uint32_t> streamEndingOn_;
};

}  // namespace soak
