// Ends whose begin(spec, first) takes whatever settings and counter the console was given.
#pragma once

#include <CanSeal.h>

namespace bench {

// Moves on to the even counter that a message of two frames needs.
template <class End>
struct FromEvenCounter : End {
  using End::End;

  canseal::Status begin(const canseal::StreamSpec& spec, canseal::Counter first) {
    first.add(first.wireByte() % spec.framesPerMessage());
    return End::begin(spec, first);
  }
};

// SecOC's profile 2 has no counter at all.
template <class End>
struct WithoutCounter : End {
  using End::End;

  canseal::Status begin(const typename End::Spec& spec, const canseal::Freshness& /*first*/) {
    return End::begin(spec, 0);
  }
};

// The end of a whole stream keeps the settings that it was made with, so this one is made anew.
template <class End, class Layout>
struct Remade : End {
  using Key = typename End::KeyType;
  using Spec = typename End::Spec;

  constexpr explicit Remade(const Key& key, const Spec& spec = Layout::spec(canseal::standardId(0),
                                                                            0, canseal::Mode::Auth))
      : End(key, spec), sharedKey(key) {}

  // As in the library, the counter never moves back, and a failed call changes nothing.
  CANSEAL_OUTLINE canseal::Status begin(const Spec& spec, const canseal::Counter first) {
    const Key& key = sharedKey;
    const canseal::Status status =
        first < this->nextCounter() ? canseal::Status::CounterReused : End(key, spec).begin(first);
    return status == canseal::Status::Ok ? (new (this) Remade(key, spec))->End::begin(first)
                                         : status;
  }

  // Not every Arduino core has a placement new.
  static void* operator new(size_t /*size*/, void* place) { return place; }

  const Key& sharedKey;
};

}  // namespace bench
