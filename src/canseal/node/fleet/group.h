// A further key of a node, with its own cipher.
#pragma once

#include <stdint.h>

#include "../basic_node.h"
#include "fleet.h"

namespace canseal {
namespace detail {

// A group of the node's own cipher borrows the node's place for a newer key.
template <class Cipher, bool kBorrows>
struct Spare {
  constexpr explicit Spare(NodeState* node) : slot(node) {}
  static constexpr KeySlot* choose(Spare* own, KeySlot* /*nodes*/) { return &own->slot; }

  TypedKeySlot<Cipher> slot;
};

template <class Cipher>
struct Spare<Cipher, true> {
  constexpr explicit Spare(NodeState* /*node*/) {}
  static constexpr KeySlot* choose(Spare* /*own*/, KeySlot* nodes) { return nodes; }
};

template <class Named, class Node>
using SpareFor = Spare<typename Keyed<Named>::Type,
                       IsSame<typename Keyed<Named>::Type, typename Node::KeyCipher>::kValue>;

}  // namespace detail

// An Outbox or an Inbox takes it in the node's place. Node is a Node<Fleet<...>>.
template <class Cipher, class Node>
class Group : detail::SpareFor<Cipher, Node> {
  using KeyCipher = typename detail::Keyed<Cipher>::Type;
  using Spare = detail::SpareFor<Cipher, Node>;

  static_assert(Node::Store::kFleet, "Key groups and rotation need a Node<Fleet<Cipher>>.");

 public:
  // Joins the node with its first stream, and must then last as long as the node runs. The node
  // stops with NoKey if its store has no key of this name and cipher. Like the node, a global one
  // is ready before any constructor runs, so its streams may stand in other files.
  constexpr Group(Node& node, GroupName name)
      : Spare(&node.engine_),
        keySlot_(&node.engine_),
        owner_(node.engine_.store),
        link_{&link_,
              &keySlot_,
              Spare::choose(this, &node.engine_.store.spare),
              detail::KeyLabel::setKey<KeyCipher>,
              groupId<KeyCipher>(name),
              0} {
    static_assert(KeyCipher::kKeyBytes <= store::kMaxKeyBytes,
                  "the store holds keys of up to 32 bytes");
  }

  ~Group() {
    if (hasJoined() && keySlot_.node != nullptr) {
      owner_.leave(link_);
    }
  }

  Group(const Group&) = delete;
  Group& operator=(const Group&) = delete;

  // Of the key that its outboxes seal with. 0 until the node has read it.
  uint16_t generation() const { return link_.generation; }

 private:
  template <class>
  friend class Outbox;
  template <class, uint8_t>
  friend class Inbox;

  template <class FrameType>
  static void requireDriverFor() {
    Node::template requireDriverFor<FrameType>();
  }

  bool hasJoined() const { return link_.following != &link_; }

  void noteStream() {
    if (!hasJoined()) {
      owner_.join(link_);
    }
  }

  detail::TypedKeySlot<KeyCipher> keySlot_;
  typename Node::Store& owner_;
  detail::GroupLink link_;
};

}  // namespace canseal
