// The number that ties a stored key to its cipher: the CRC-16 of the cipher's name.
#pragma once

#include "../base/crc16.h"
#include "catalogue.h"
#include "mac_catalogue.h"

namespace canseal {

// A cipher from outside the catalogue brings a function like these in its own namespace. They take
// a pointer, so that LongTags<> and its like count as the cipher that they wrap.
#define CANSEAL_NAME_CIPHER(Class, name, ...)                 \
  constexpr const char* cipherName(const Class* /*cipher*/) { \
    return name;                                              \
  }
CANSEAL_CIPHERS(CANSEAL_NAME_CIPHER)
CANSEAL_MACS(CANSEAL_NAME_CIPHER)
#undef CANSEAL_NAME_CIPHER

template <class Cipher>
struct CipherId {
  static constexpr uint16_t kValue = crc16OfText(cipherName(static_cast<const Cipher*>(nullptr)));
};

}  // namespace canseal
