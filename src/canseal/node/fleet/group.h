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
  explicit Spare(NodeState* node) : slot(node) {}
  KeySlot& orOf(KeySlot& /*nodes*/) { return slot; }

  TypedKeySlot<Cipher> slot;
};

template <class Cipher>
struct Spare<Cipher, true> {
  explicit Spare(NodeState* /*node*/) {}
  static KeySlot& orOf(KeySlot& nodes) { return nodes; }
};

template <class Named, class Node>
using SpareFor = Spare<typename Keyed<Named>::Type,
                       IsSame<typename Keyed<Named>::Type, typename Node::KeyCipher>::kValue>;

}  // namespace detail

// An Outbox or an Inbox takes it in the node's place. Node is a Node<Fleet<...>>.
template <class Cipher, class Node>
class Group : detail::SpareFor<Cipher, Node> {
  using KeyCipher = typename detail::Keyed<Cipher>::Type;

 public:
  // Joins the node, before or after its begin(), and must last as long as the node runs. The node
  // stops with NoKey if its store has no key of this name and cipher.
  Group(Node& node, GroupName name)
      : detail::SpareFor<Cipher, Node>(node.keySlot_.node),
        keySlot_(node.keySlot_.node),
        owner_(node.fleet()),
        link_{nullptr,
              &keySlot_,
              &this->orOf(node.fleet().spare),
              detail::KeyLabel::setKey<KeyCipher>,
              groupId<KeyCipher>(name),
              0} {
    static_assert(KeyCipher::kKeyBytes <= store::kMaxKeyBytes,
                  "the store holds keys of up to 32 bytes");
    owner_.join(link_);
  }

  ~Group() {
    if (keySlot_.node != nullptr) {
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

  detail::TypedKeySlot<KeyCipher> keySlot_;
  typename Node::Store& owner_;
  detail::GroupLink link_;
};

}  // namespace canseal
