// Nodes whose streams have the compact layout, or SecOC's profile 1 or 3.
#pragma once

#include <cstring>
#include <type_traits>

#include "breach.h"
#include "dice.h"
#include "node/board.h"
#include "tally.h"

#ifndef SOAK_SUBJECT
#define SOAK_SUBJECT Ciphers
#endif

namespace soak {

using namespace canseal;
using namespace canseal::test;

using Ciphers = SpyCipher;
using Tags = LongTags<SpyCipher>;
using Macs = LongTags<SpyMac>;
using Secoc = SecOc<SpyMac>;

// A board names one type for its node and its streams, so this is both the key's and the layout.
struct Profile3 : Secoc, SecOcPdu<Secoc, 4> {};

}  // namespace soak

template <>
struct canseal::detail::Keyed<soak::Profile3> : Keyed<soak::Secoc> {};

template <>
inline auto canseal::test::BasicBoard<soak::Profile3>::settingsOf(const Stream& stream) {
  const StreamSpec& spec = stream.spec;
  return SecOcPduSpec(spec.id, dataIdOf(spec.id), spec.length, secOcProfile3());
}

namespace soak {

using Subject = SOAK_SUBJECT;
using Board = BasicBoard<Subject>;
using WireFrame = Frame;

constexpr bool kProfile3 = std::is_same_v<Subject, Profile3>;
constexpr bool kSecOc = std::is_same_v<Subject, Secoc> || kProfile3;
constexpr bool kShortWindow = kProfile3;  // of 16 counters
constexpr uint32_t kCalmSendMillis = 8;
constexpr int kBlindGuesses = 100'000;  // enough for a full run to meet a few lucky ones
constexpr Event kGuesses =
    kProfile3 ? Event(&Tally::guessesOf28Bits, "28-bit tags tried on frames that no sender sealed")
              : Event(&Tally::guesses, "24-bit tags tried on frames that no sender sealed");

inline Stream anyStream(const CanId& id, uint16_t channel, Dice& dice) {
  const size_t tagBytes =
      kSecOc || detail::LongestTag<Subject>::kValue == 3 ? 3 : 3 + dice.below(4);
  const uint32_t body = 7 - tagBytes;
  const uint32_t longest = kSecOc ? body : 2 * body;
  const size_t length = dice.oneIn(2) ? dice.among({body, longest}) : 1 + dice.below(longest);
  const Mode mode =
      kSecOc || IsMac<Subject>::kValue ? Mode::Auth : static_cast<Mode>(dice.below(3));
  return {StreamSpec(id, length, mode, tagBytes), channel};
}

inline int framesOf(const Stream& stream) {
  return stream.spec.length + stream.spec.tagBytes > 7 ? 2 : 1;
}

inline int countersOf(const Stream& stream) {
  return framesOf(stream);
}

// Of the frame that ends a message.
inline CanId lastIdOf(const Stream& stream) {
  return stream.spec.id;
}

// SecOC has the counter byte before the tag, and the others have it after.
constexpr int tagPlace(uint8_t dlc, uint8_t tagBytes) {
  return dlc - tagBytes - (kSecOc ? 0 : 1);
}

constexpr int counterPlace(uint8_t dlc, uint8_t tagBytes) {
  return dlc - 1 - (kSecOc ? tagBytes : 0);
}

// Random bytes, of the length that goes with their counter byte.
inline std::vector<Frame> forgery(const Stream& stream, Dice& dice) {
  const StreamSpec& spec = stream.spec;
  const uint8_t counterByte = dice.byte();
  const int full = 7 - spec.tagBytes;
  const int body = spec.length <= full    ? spec.length
                   : counterByte % 2 == 0 ? full
                                          : spec.length - full;
  Frame frame = {spec.id, false, static_cast<uint8_t>(body + spec.tagBytes + 1), {}};
  std::generate_n(frame.data, frame.dlc, [&] { return dice.byte(); });
  frame.data[counterPlace(frame.dlc, spec.tagBytes)] = counterByte;
  return {frame};
}

// A receiver has worked out the tag for a frame that no sender sealed.
inline void judgeGuess(const Frame& frame, const Block& nonce, const uint8_t* rightTag,
                       Tally& tally) {
  if (kProfile3) {
    const auto word = [](const uint8_t* at) {
      return uint32_t{at[0]} << 24 | at[1] << 16 | at[2] << 8 | at[3];
    };
    ++tally.guessesOf28Bits;
    if (word(frame.data + frame.dlc - 4) << 4 == word(rightTag) >> 4 << 4) {
      throw LuckyGuess();
    }
    return;
  }
  const uint8_t tagBytes = 3 + nonce[4] / 16;
  tally.guesses += tagBytes == 3 ? 1 : 0;  // the others add under 1% to the expected luck
  if (std::equal(rightTag, rightTag + tagBytes, frame.data + tagPlace(frame.dlc, tagBytes))) {
    throw LuckyGuess();
  }
}

inline std::string payloadOf(const Message& message) {
  if (message.length > sizeof message.data ||
      std::any_of(message.data + message.length, std::end(message.data),
                  [](uint8_t byte) { return byte != 0; })) {
    throw Breach("G3", "receive() left bytes in a Message that it did not deliver");
  }
  return {message.data, message.data + message.length};
}

// Empty if there is no message.
inline std::string receive(Board& board, size_t inbox) {
  Message message;
  std::memset(&message, 0xAA, sizeof message);
  if (board.node->receive(board.inboxes[inbox], message) != (message.length != 0)) {
    throw Breach("G3", "receive() and its Message disagree");
  }
  return payloadOf(message);
}

inline bool isSynced(const Board& board, size_t inbox) {
  return board.inboxes[inbox].synced();
}

inline void jump(Board& board, size_t outbox, uint64_t counter) {
  NodeProbe::jump(board.outboxes[outbox], counter);
}

}  // namespace soak
