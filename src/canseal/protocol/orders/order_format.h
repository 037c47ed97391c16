// Orders, by which the manager replaces a node's keys, and the node's replies.
// docs/reference/rotation-protocol.md has the bytes.
#pragma once

#include <stdint.h>
#include <string.h>

#include "../../base/frame.h"
#include "../control_format.h"

namespace canseal {
namespace order {

enum class Step : uint8_t { Query, Load, Use, Retire };

enum class Code : uint8_t {
  // Of a receipt.
  Settled,
  Loaded,
  InUse,
  UnknownGroup,
  Full,      // another group's rotation has the spare slot
  Conflict,  // the node has another key under this generation
  WriteFailed,
  // Of a reply that is not authenticated.
  More = 0x10,
  Working,
  Unverified,
  NoNodeKey,
};

constexpr uint8_t kRandomBytes = 6;
constexpr uint8_t kTagBytes = 8;
constexpr uint8_t kReceiptTagBytes = 5;
constexpr uint8_t kLongestKey = 32;

constexpr uint8_t kPieceBytes = kMaxFrameBytes - 1;
constexpr uint8_t kLastPiece = 0x80;  // in a piece's first byte, above its unused bytes and index

// So a node's reply never has the identifier of the piece that it answers.
constexpr uint16_t replyChannel(uint16_t channel) {
  return channel ^ kMaxChannel;
}

struct Word {
  static constexpr Word of(uint16_t value) {
    return Word{{static_cast<uint8_t>(value >> 8), static_cast<uint8_t>(value)}};
  }
  uint16_t value() const {
    return static_cast<uint16_t>(static_cast<uint16_t>(bigEndian[0]) << 8 | bigEndian[1]);
  }

  uint8_t bigEndian[2];
};

struct Header {
  Step step;
  Word group;
  Word generation;
  uint8_t random[kRandomBytes];
};

struct Order {
  uint8_t keyBytes() const { return length - sizeof header - kTagBytes; }
  uint8_t* tag() { return rest + keyBytes(); }

  // As it travels, `length` of them.
  uint8_t* bytes() { return reinterpret_cast<uint8_t*>(this); }
  const uint8_t* bytes() const { return reinterpret_cast<const uint8_t*>(this); }

  Header header;
  uint8_t rest[kLongestKey + kTagBytes];  // any key, and then the tag
  uint8_t length;
};

// One frame each.
struct Receipt {
  Code code;
  Word generation;
  uint8_t tag[kReceiptTagBytes];
};

struct Progress {
  Code code;
  uint8_t pieces;  // that the node holds
  uint8_t epoch[control::kChallengeBytes];
  uint8_t zeros[3];
};

inline uint8_t piecesOf(const Order& order) {
  return (order.length + kPieceBytes - 1) / kPieceBytes;
}

// Writes a frame's data.
inline void writePiece(const Order& order, uint8_t index, uint8_t* data) {
  const uint8_t start = index * kPieceBytes;
  const uint8_t left = order.length - start;
  const uint8_t used = left < kPieceBytes ? left : kPieceBytes;
  memset(data, 0, kMaxFrameBytes);
  data[0] = left > kPieceBytes ? index : index | kLastPiece | (kPieceBytes - used) << 4;
  memcpy(data + 1, order.bytes() + start, used);
}

// False for a reply that says how far an order has come. Two boards with one number would answer
// each other's for ever.
inline bool isPiece(const uint8_t* data) {
  return data[0] < static_cast<uint8_t>(Code::More) || data[0] >= kLastPiece;
}

// `pieces` are those that `order` holds. It takes only the next piece, or the first again. True if
// that completes an order of a possible length.
inline bool addPiece(Order& order, uint8_t& pieces, const uint8_t* data) {
  const uint8_t index = data[0] & 0x0F;
  const uint8_t start = index * kPieceBytes;
  const uint8_t used = kPieceBytes - (data[0] >> 4 & 7);
  if ((index != 0 && index != pieces) || start + used > sizeof order.header + sizeof order.rest) {
    return false;
  }
  memcpy(order.bytes() + start, data + 1, used);
  order.length = start + used;
  const bool last = (data[0] & kLastPiece) != 0;
  pieces = last ? 0 : index + 1;
  return last && order.length >= sizeof order.header + kTagBytes;
}

}  // namespace order
}  // namespace canseal
