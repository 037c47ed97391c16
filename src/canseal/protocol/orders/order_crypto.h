// What keeps orders secret and authentic, at both ends. It needs only an algorithm's tags, so a
// plain MAC serves as well as a cipher.
#pragma once

#include <stdint.h>
#include <string.h>

#include "../../base/inlining.h"
#include "../../base/secret.h"
#include "../key.h"
#include "../whole/whole_steps.h"
#include "order_format.h"

namespace canseal {
namespace order {

constexpr uint8_t kBlockBytes = 8;

// The key is the node key, and `epoch` that of the node's present start. Each nonce holds all that
// its input depends on, or else the order's random bytes, which the manager never repeats.
template <class Cipher>
class Crypto {
  static_assert(Cipher::kTagBytes >= kBlockBytes,
                "Orders need an algorithm with a tag of 8 bytes.");

 public:
  // The manager's end. Only a Load has a key.
  static void seal(const Key<Cipher>& key, const uint8_t* epoch, const Header& header,
                   const uint8_t* groupKey, uint8_t keyBytes, Order& order) {
    order = {header, {}, static_cast<uint8_t>(sizeof header + keyBytes + kTagBytes)};
    for (uint8_t index = 0; index != keyBytes; ++index) {
      order.rest[index] = groupKey[index];
    }
    for (uint8_t block = 0; block * kBlockBytes < keyBytes; ++block) {
      mask(key, order, block);
    }
    writeTag(key, epoch, order, order.tag());
  }

  static bool verify(const Key<Cipher>& key, const uint8_t* epoch, Order& order) {
    uint8_t expected[kTagBytes];
    writeTag(key, epoch, order, expected);
    return tagMatches(expected, order.tag(), sizeof expected);
  }

  // Hides or reveals one block of the order's key.
  static void mask(const Key<Cipher>& key, Order& order, uint8_t block) {
    uint8_t pad[kBlockBytes] = {};
    compute(key, kMaskKind + block, &order.header, pad, 0, pad);
    const uint8_t start = block * kBlockBytes;
    for (uint8_t index = 0; index != kBlockBytes && start + index < order.keyBytes(); ++index) {
      order.rest[start + index] ^= pad[index];
    }
    wipe(pad, sizeof pad);
  }

  // Fills in the tag for the receipt's code and generation.
  static void sign(const Key<Cipher>& key, const uint8_t* epoch, const Header& header,
                   Receipt& receipt) {
    struct {
      uint8_t epoch[control::kChallengeBytes];
      Word generation;
      uint8_t random[kRandomBytes];
    } nonce;
    static_assert(sizeof nonce == sizeof header, "both fill a nonce behind its kind");
    memcpy(nonce.epoch, epoch, sizeof nonce.epoch);
    nonce.generation = receipt.generation;
    memcpy(nonce.random, header.random, kRandomBytes);
    uint8_t tag[kBlockBytes] = {};
    compute(key, kReceiptKind + static_cast<uint8_t>(receipt.code), &nonce, tag, 0, tag);
    memcpy(receipt.tag, tag, sizeof receipt.tag);
  }

 private:
  using Steps = detail::WholeSteps<Cipher>;

  static constexpr uint8_t kTagKind = 0x80;
  static constexpr uint8_t kMaskKind = 0x90;
  static constexpr uint8_t kReceiptKind = 0xA0;
  static constexpr uint8_t kLongestData = control::kChallengeBytes + kLongestKey;

  // A Query is how the manager learns the epoch, so it is valid in any start.
  static void writeTag(const Key<Cipher>& key, const uint8_t* epoch, const Order& order,
                       uint8_t* tag) {
    uint8_t data[kLongestData] = {};
    if (order.header.step != Step::Query) {
      memcpy(data, epoch, control::kChallengeBytes);
    }
    memcpy(data + control::kChallengeBytes, order.rest, order.keyBytes());
    compute(key, kTagKind, &order.header, data, control::kChallengeBytes + order.keyBytes(), tag);
  }

  CANSEAL_OUTLINE static void compute(const Key<Cipher>& key, uint8_t kind, const void* restOfNonce,
                                      const uint8_t* data, uint8_t length, uint8_t* tag) {
    typename Steps::Nonce nonce = {kind};
    memcpy(nonce + 1, restOfNonce, sizeof(Header));
    typename Steps::State state;
    Steps::start(key, state, nonce, false, nullptr);
    Steps::template authenticate<kLongestData>(key.cipher(), state, data, length, tag, kBlockBytes);
  }
};

}  // namespace order
}  // namespace canseal
