// A secret key, shared by any number of streams.
#pragma once

#include <stdint.h>

namespace canseal {

namespace detail {
struct KeyLabel;
}

// A key serves one cipher, which is why the cipher is part of its type.
template <class Cipher>
class Key {
 public:
  static constexpr uint8_t kBytes = Cipher::kKeyBytes;

  constexpr Key() : cipher_() {}
  Key(const Key&) = delete;
  Key& operator=(const Key&) = delete;

  // Copies the key; an array of another size does not compile. Streams keep their counters and
  // drop what they had prepared under the previous key.
  void set(const uint8_t (&bytes)[kBytes]) {
    cipher_.setKey(bytes);
    isSet_ = true;
    ++generation_;
  }

  // Overwrites the key. Its streams answer NoKey until the next set().
  void clear() {
    const uint8_t zeros[kBytes] = {};
    set(zeros);
    isSet_ = false;
  }

  bool isSet() const { return isSet_; }

  // Changes with every set() and is never 0 after one: the label of prepared state.
  const uint32_t& generation() const { return generation_; }

  const Cipher& cipher() const { return cipher_; }

 private:
  friend struct detail::KeyLabel;

  uint32_t generation_ = 0;
  bool isSet_ = false;
  Cipher cipher_;
};

}  // namespace canseal
