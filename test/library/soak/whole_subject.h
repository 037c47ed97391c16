// Nodes whose streams carry whole messages: detached seals on a classic driver, or those beside
// both CAN FD layouts on a CAN FD driver.
#pragma once

#include "breach.h"
#include "dice.h"
#include "tally.h"
#include "whole_board.h"

namespace soak {

using Seals = Frame;
using Fd = FdFrame;

using WireFrame = SOAK_SUBJECT;
using Board = WholeBoard<WireFrame>;
using Inlet = WholeCan<WireFrame>;
using Stream = WholeStream;
using Streams = std::vector<Stream>;

constexpr bool kFd = std::is_same_v<WireFrame, Fd>;
constexpr bool kShortWindow = false;
constexpr uint32_t kCalmSendMillis = 24;  // a message may have nine frames
constexpr int kBlindGuesses = 2000;
constexpr Event kGuesses = {&Tally::longGuesses,
                            "tags of 32 bits or more worked out for bodies that no sender sealed"};

inline Layout anyLayout(Dice& dice) {
  constexpr Layout kOnFd[] = {Layout::OneFrame, Layout::Frames, Layout::FdDetached,
                              Layout::FdInline, Layout::FdInline};
  return kFd ? kOnFd[dice.below(std::size(kOnFd))] : static_cast<Layout>(dice.below(3));
}

// Half of the seals outrank their bodies.
inline Stream anyStream(const CanId& id, uint16_t channel, Dice& dice) {
  const Layout layout = anyLayout(dice);
  const bool isInline = layout == Layout::FdInline;
  const uint32_t tagBytes = isInline ? dice.among({4, 8, 12, 16}) : 7;
  const uint32_t longest = layout == Layout::OneFrame ? 8 : isInline ? 63 - tagBytes : 64;
  const uint32_t length =
      dice.oneIn(2) ? dice.among({8, std::min(16U, longest), longest}) : 1 + dice.below(longest);
  const Mode mode = dice.oneIn(2) ? Mode::Aead : Mode::Auth;
  const CanId sealId = {id.value ^ dice.among({0x10, 0x20}), id.extended};
  return {StreamSpec(id, length, mode, tagBytes), channel, layout, isInline ? id : sealId};
}

inline int framesOf(const Stream& stream) {
  return stream.layout == Layout::FdInline     ? 1
         : stream.layout == Layout::FdDetached ? 2
                                               : 1 + (stream.spec.length + 7) / 8;
}

inline int countersOf(const Stream& /*stream*/) {
  return 1;
}

inline CanId lastIdOf(const Stream& stream) {
  return stream.lastId;
}

inline void setShape(Frame& frame, int content, bool /*fd*/) {
  frame.dlc = content;
}

inline void setShape(FdFrame& frame, int content, bool fd) {
  frame.fd = fd;
  frame.length = fdLengthFor(content);
}

// Random bytes, in the frames that a message would have.
inline std::vector<WireFrame> forgery(const Stream& stream, Dice& dice) {
  const bool fd = stream.layout >= Layout::FdDetached;
  std::vector<WireFrame> frames(framesOf(stream));
  int left = stream.spec.length;
  for (WireFrame& frame : frames) {
    const bool isLast = &frame == &frames.back();
    const int content = isLast ? left + stream.spec.tagBytes + 1 : fd ? left : std::min(left, 8);
    left -= content;
    frame.id = isLast ? stream.lastId : stream.spec.id;
    setShape(frame, content, fd);
    std::generate_n(frame.data, content, [&] { return dice.byte(); });
  }
  return frames;
}

// These tags are too long for luck, so any forgery that passes is a breach.
inline void judgeGuess(const WireFrame& /*frame*/, const Block& /*nonce*/,
                       const uint8_t* /*rightTag*/, Tally& tally) {
  ++tally.longGuesses;
}

// Empty if there is no message.
inline std::string receive(Board& board, size_t inbox) {
  constexpr char kUnwritten = 'U';
  std::string buffer(kMaxWholeBytes, kUnwritten);
  const size_t length =
      board.inboxes[inbox].receive(buffer) ? board.receives[inbox].spec.length : 0;
  if (buffer.find_first_not_of(kUnwritten, length) != std::string::npos) {
    throw Breach("G3", "receive() left bytes in a buffer that it did not deliver");
  }
  return buffer.substr(0, length);
}

inline bool isSynced(const Board& board, size_t inbox) {
  return board.inboxes[inbox].synced();
}

inline void jump(Board& board, size_t outbox, uint64_t counter) {
  board.outboxes[outbox].jump(counter);
}

}  // namespace soak
