// An order as it travels, whoever seals it.
#pragma once

#include "network.h"
#include "node/board.h"

namespace soak::fleet {

constexpr uint32_t kOrderType = 3;

using Frames = std::vector<Frame>;

inline order::Header anyHeader(order::Step step, const KeyFile& file, int generation, Dice& dice) {
  order::Header header = {step, order::Word::of(file.id()), order::Word::of(generation), {}};
  std::generate_n(header.random, order::kRandomBytes, [&] { return dice.byte(); });
  return header;
}

template <class Algorithm>
order::Crypto<Algorithm> cryptoFor(const Key<Algorithm>& /*key*/) {
  return {};
}

// Only a Load takes `groupKey` along.
inline order::Order sealOrder(bool usesMac, const Secret& nodeKey, uint32_t epoch,
                              const order::Header& header, const Secret& groupKey) {
  order::Order sealed;
  const size_t keyBytes = header.step == order::Step::Load ? groupKey.size() : 0;
  withKey(usesMac, nodeKey, [&](const auto& key) {
    cryptoFor(key).seal(key, Epoch::of(epoch).bigEndian, header, dataOf(groupKey), keyBytes,
                        sealed);
  });
  return sealed;
}

// Every board sends a stream, and hears orders on its channel.
inline uint16_t channelOf(const Network& network, size_t member) {
  const auto sends = [&](const Flow& flow) { return flow.sender == member; };
  return std::find_if(network.flows.begin(), network.flows.end(), sends)->channel();
}

inline Frames piecesFor(const Network& network, size_t member, const order::Order& sealed) {
  const CanId id =
      test::controlId(channelOf(network, member), kOrderType, network.members[member].number);
  Frames pieces(order::piecesOf(sealed), Frame{id, false, kMaxFrameBytes, {}});
  for (size_t index = 0; index < pieces.size(); ++index) {
    order::writePiece(sealed, index, pieces[index].data);
  }
  return pieces;
}

}  // namespace soak::fleet
