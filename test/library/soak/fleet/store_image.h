// A second reading of store format 2, from docs/reference/keys.md. The fuzzers use it too.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

namespace soak::fleet {

struct StoredKey {
  int address;
  int id;
  int generation;
  std::string key;  // with its padding
  bool waiting;
};

class StoreImage {
 public:
  static constexpr int kRing = 42;
  static constexpr int kEntry = 138;
  static constexpr int kNodeKey = kEntry + 7;
  static constexpr int kFormat1Bytes = 234;

  explicit StoreImage(const std::vector<uint8_t>& cells) : cells_(cells) {}

  int groups() const { return cells_[kEntry]; }
  int number() const { return cells_[kEntry + 1]; }
  int width() const { return cells_[kEntry + 2]; }
  int slotBytes() const { return 7 + width(); }
  int slotAddress(int slot) const {
    return slot == 0 ? 3 : kNodeKey + width() + 2 + (slot - 1) * slotBytes();
  }
  int end() const { return slotAddress(groups() + 1); }
  std::string nodeKey() const { return bytesAt(kNodeKey, width()); }

  bool marked() const { return cells_[1] == 'C' && cells_[2] == 'S'; }
  bool hasEntry() const {
    return marked() && groups() <= 64 && width() <= 32 &&
           end() <= static_cast<int>(cells_.size()) && isIntact(kEntry, 7 + width());
  }
  bool hasFormat2() const { return cells_[0] == 2 && hasEntry(); }

  // With hasEntry().
  bool isInUse(int slotAt) const { return cells_[slotAt] != 0xFF && isIntact(slotAt, 4 + width()); }

  std::vector<StoredKey> keys() const {
    std::vector<StoredKey> found;
    for (int slot = 0; slot <= groups(); ++slot) {
      const int at = slotAddress(slot);
      if (isInUse(at)) {
        found.push_back({at, wordAt(at), wordAt(at + 2), bytesAt(at + 4, width()),
                         cells_[at + slotBytes() - 1] == 'W'});
      }
    }
    return found;
  }

  // Even half of it, wherever it lies.
  bool reveals(const std::string& key) const {
    const std::string_view all(reinterpret_cast<const char*>(cells_.data()), cells_.size());
    const size_t half = key.size() / 2;
    return all.find(key.data(), 0, half) != std::string::npos ||
           all.find(key.data() + half, 0, half) != std::string::npos;
  }

  // -1 if no record is readable.
  int64_t highestEpoch(int pairs) const {
    int64_t highest = -1;
    for (int at = kRing; at < kRing + 12 * pairs; at += 6) {
      const int64_t value = cells_[at] << 16 | wordAt(at + 1);
      if (value + (cells_[at + 3] << 16 | wordAt(at + 4)) == 0xFFFFFF && value > highest) {
        highest = value;
      }
    }
    return highest;
  }

  int crcOf(int first, int bytes) const {
    uint16_t crc = 0xFFFF;
    for (int at = first; at < first + bytes; ++at) {
      crc ^= cells_[at] << 8;
      for (int bit = 0; bit < 8; ++bit) {
        crc = crc << 1 ^ (crc >= 0x8000 ? 0x1021 : 0);
      }
    }
    return crc;
  }

  bool isErased(int first, int end) const {
    return first >= end ||
           std::count(&cells_[first], &cells_[first] + (end - first), 0xFF) == end - first;
  }

  int wordAt(int at) const { return cells_[at] << 8 | cells_[at + 1]; }
  bool isIntact(int first, int bytes) const { return crcOf(first, bytes) == wordAt(first + bytes); }
  std::string bytesAt(int at, int bytes) const {
    return {reinterpret_cast<const char*>(&cells_[at]), static_cast<size_t>(bytes)};
  }

 private:
  const std::vector<uint8_t>& cells_;
};

}  // namespace soak::fleet
