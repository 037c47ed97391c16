// The manager's end of an order, for orders.py. A node key has the cipher's length.
#include "bridge.h"
#include "canseal/protocol/orders/order_crypto.h"

namespace {

namespace order = canseal::order;
using Cipher = canseal::BRIDGE_CIPHER;

struct NodeKey : canseal::Key<Cipher> {
  explicit NodeKey(const uint8_t* bytes) {
    set(*reinterpret_cast<const uint8_t(*)[kBytes]>(bytes));
  }
  ~NodeKey() { clear(); }
};

order::Header headerWith(const uint8_t* random) {
  order::Header header = {};
  memcpy(header.random, random, sizeof header.random);
  return header;
}

}  // namespace

// Returns how many frames' data it has written to `pieces`, which has room for eight.
BRIDGE_EXPORT uint8_t orderSeal(const uint8_t* nodeKey, const uint8_t* epoch, const uint8_t* random,
                                uint8_t step, uint16_t group, uint16_t generation,
                                const uint8_t* groupKey, uint8_t keyBytes, uint8_t* pieces) {
  order::Header header = headerWith(random);
  header.step = static_cast<order::Step>(step);
  header.group = order::Word::of(group);
  header.generation = order::Word::of(generation);
  order::Order sealed;
  order::Crypto<Cipher>::seal(NodeKey(nodeKey), epoch, header, groupKey, keyBytes, sealed);
  for (uint8_t index = 0; index != order::piecesOf(sealed); ++index) {
    order::writePiece(sealed, index, pieces + size_t{index} * canseal::kMaxFrameBytes);
  }
  return order::piecesOf(sealed);
}

// `data` is a whole frame's.
BRIDGE_EXPORT bool receiptVerifies(const uint8_t* nodeKey, const uint8_t* epoch,
                                   const uint8_t* random, const uint8_t* data) {
  order::Receipt received;
  memcpy(&received, data, sizeof received);
  order::Receipt expected = received;
  order::Crypto<Cipher>::sign(NodeKey(nodeKey), epoch, headerWith(random), expected);
  return canseal::tagMatches(expected.tag, received.tag, sizeof expected.tag);
}
