// How a sketch names a stream's layout. kBytes is the longest message that it keeps room for.
#pragma once

#include <stdint.h>

#include "detached_layout.h"
#include "inline_layout.h"

namespace canseal {

// The body in classic frames, and then a seal with a 56-bit tag. It takes a DetachedSpec.
template <class Cipher, uint8_t kBytes = kMaxMessageBytes>
struct Detached : Cipher {
  using MessageLayout = detail::DetachedLayout<Frame, kBytes>;
};

// The same with the body in one CAN FD frame.
template <class Cipher, uint8_t kBytes = kMaxWholeBytes>
struct FdDetached : Cipher {
  using MessageLayout = detail::DetachedLayout<FdFrame, kBytes>;
};

// Body and tag in one CAN FD frame. It takes an InlineSpec.
template <class Cipher, uint8_t kBytes = kMaxInlineBytes>
struct FdInline : Cipher {
  using MessageLayout = detail::InlineLayout<kBytes>;
};

namespace detail {

template <class Named>
using WriterOf = typename Named::MessageLayout::template Writer<Named>;
template <class Named>
using ReaderOf = typename Named::MessageLayout::template Reader<Named>;

// A layout changes neither the key nor what the cipher may be trusted with.
template <class Cipher, uint8_t kBytes>
struct Keyed<Detached<Cipher, kBytes>> : Keyed<Cipher> {};
template <class Cipher, uint8_t kBytes>
struct Keyed<FdDetached<Cipher, kBytes>> : Keyed<Cipher> {};
template <class Cipher, uint8_t kBytes>
struct Keyed<FdInline<Cipher, kBytes>> : Keyed<Cipher> {};

template <class Cipher, uint8_t kBytes>
struct Consent<Detached<Cipher, kBytes>> : Consent<Cipher> {};
template <class Cipher, uint8_t kBytes>
struct Consent<FdDetached<Cipher, kBytes>> : Consent<Cipher> {};
template <class Cipher, uint8_t kBytes>
struct Consent<FdInline<Cipher, kBytes>> : Consent<Cipher> {};

}  // namespace detail
}  // namespace canseal
