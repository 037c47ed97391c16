// Any EEPROM image into a fleet node's begin(), its orders, provisionGroups() and removeGroups(),
// with power cuts, against a second reading of format 2.
#include <utility>

#include "fleet_rig.h"

namespace {

using namespace fuzz;

constexpr int kRecordCrcAt = 40;
constexpr int kFormat1Bytes = StoreImage::kFormat1Bytes;

void mendCrc(Bytes& cells, int first, int bytes) {
  const int crc = StoreImage(cells).crcOf(first, bytes);
  cells[first + bytes] = crc >> 8;
  cells[first + bytes + 1] = crc & 0xFF;
}

// As format 1, whatever its first byte says.
bool hasRecord(Bytes cells) {
  cells[0] = 1;
  return StoreImage(cells).marked() && StoreImage(cells).isIntact(0, kRecordCrcAt);
}

bool isSeed(const Bytes& cells) {
  const StoreImage image(cells);
  return hasRecord(cells) && image.hasEntry() && image.isInUse(image.slotAddress(1)) &&
         image.wordAt(kRecordCrcAt) == image.wordAt(StoreImage::kEntry + 5);
}

// The epochs that a sketch could have used on this image lie in so many pairs.
int pairsOf(const Bytes& cells) {
  return hasRecord(cells) && (isSeed(cells) || !StoreImage(cells).hasFormat2()) ? 16 : 8;
}

// Blank, format 1, a seed, and format 2 with narrow and wide slots.
Bytes validImage(int kind) {
  FleetRig rig;
  if (kind == 1) {
    FleetRig::Memory memory({&rig.eeprom}, {&rig.eeprom.micros}, 0);
    INVARIANT(store::provision(memory, Board::order(1)) == Status::Ok);
  } else if (kind > 1) {
    INVARIANT(rig.provision(kind - 1, kind == 4 ? 32 : 16, keyNamed(0), 0, false) == Status::Ok);
  }
  return rig.eeprom.cells;
}

// Single bytes, readable epoch records, erased runs, copied slots and mended checksums.
void edit(Bytes& cells, FuzzedDataProvider& input) {
  const StoreImage image(cells);
  const auto anyAddress = [&] { return input.ConsumeIntegralInRange<size_t>(0, cells.size() - 1); };
  const auto anySlot = [&] {
    return image.slotAddress(input.ConsumeIntegralInRange(0, image.groups()));
  };
  for (int kind = 0; (kind = input.ConsumeIntegral<uint8_t>() % 8) != 0;) {
    if (kind == 1) {
      const size_t at = anyAddress();
      cells[at] = input.ConsumeIntegral<uint8_t>();
    } else if (kind == 2) {
      uint8_t* const record = &cells[StoreImage::kRing + 6 * input.ConsumeIntegralInRange(0, 31)];
      for (int byte = 0; byte < 3; ++byte) {
        record[byte] = input.ConsumeIntegral<uint8_t>();
        record[byte + 3] = ~record[byte];
      }
    } else if (kind == 3) {
      const size_t at = anyAddress();
      std::fill(&cells[at], &cells[std::max(at, anyAddress())], 0xFF);
    } else if (kind == 4) {
      const uint8_t format = std::exchange(cells[0], 1);
      mendCrc(cells, 0, kRecordCrcAt);
      cells[0] = format;
    } else if (kind == 5) {
      mendCrc(cells, StoreImage::kEntry, 7 + std::min(image.width(), 64));
    } else if (image.hasEntry()) {
      const int slot = anySlot();
      std::memmove(&cells[slot], &cells[kind == 6 ? slot : anySlot()], image.slotBytes());
      cells[slot + 3] += input.ConsumeIntegral<uint8_t>();
      mendCrc(cells, slot, 4 + image.width());
    }
  }
}

// One seed in 65,536 has a record that reads as an intact first slot. This makes its key so.
void makeUnlucky(Bytes& key) {
  Bytes record = {1, 7, 0xA7, 0xA0, 16};
  record.insert(record.end(), key.begin(), key.begin() + 16);
  for (int tried = 0; tried < 256 && StoreImage(record).crcOf(0, 20) % 256 != 0; ++tried) {
    record[19] = ++key[14];
  }
  key[15] = StoreImage(record).crcOf(0, 20) >> 8;
}

class Life {
 public:
  explicit Life(FuzzedDataProvider& input) : input_(input) {
    static const Bytes kImages[] = {validImage(0), validImage(1), validImage(2), validImage(3),
                                    validImage(4)};
    cells() = input.PickValueInArray(kImages);
    edit(cells(), input);
    spent_ = rig_.image().highestEpoch(pairsOf(cells()));
  }

  void step() {
    const Bytes before = cells();
    const int choice = input_.ConsumeIntegral<uint8_t>() % 8;
    if (choice == 7) {
      remove(before);
    } else if (choice == 6) {
      provision(before);
    } else if (choice == 0 || !rig_.running()) {
      start(before);
    } else {
      for (const Frame& piece : rig_.sealAnyOrder(input_)) {
        rig_.give(piece, input_);
      }
    }
    // Nothing is written beyond the store as it was, or as it is.
    const int end = std::max({endOf(before), endOf(cells()), provisionedEnd_});
    INVARIANT(std::equal(before.begin() + end, before.end(), cells().begin() + end));
  }

 private:
  Bytes& cells() { return rig_.eeprom.cells; }

  static int endOf(const Bytes& cells) {
    const StoreImage image(cells);
    return std::max(kFormat1Bytes, image.hasEntry() ? image.end() : 0);
  }

  // The keys that begin() must find. In a seed the first slot's place is the record's.
  static std::optional<Holdings> keysOf(Bytes cells) {
    cells[3] = isSeed(cells) ? 0xFF : cells[3];
    return holdingsOf(StoreImage(cells));
  }

  void start(const Bytes& before) {
    const StoreImage old(before);
    const std::optional<Status> status = rig_.withCut(input_, [&] { return rig_.start(); });
    const bool hasGroups = isSeed(before) || old.hasFormat2();
    if (!hasGroups && !(before[0] == 1 && hasRecord(before))) {
      INVARIANT(status && status != Status::Ok && cells() == before);
      return;
    }
    const std::optional<Holdings> held = hasGroups ? keysOf(before) : std::nullopt;
    if (held) {
      INVARIANT(isSeed(cells()) || rig_.image().hasFormat2());
      INVARIANT(keysOf(cells()) == held);
    }
    const bool fits = hasGroups ? old.wordAt(StoreImage::kEntry + 3) == 0xA7A0 && old.width() >= 16
                                : old.wordAt(5) == 0xA7A0 && before[7] == 16;
    if (status != Status::Ok) {
      const bool hasKey = !hasGroups || (held && held->count(kOwnId) != 0);
      const int64_t highest = rig_.image().highestEpoch(pairsOf(cells()));
      INVARIANT(!status || !fits || !hasKey || highest < 0 || highest > kLastEpoch - 17);
      return;
    }
    INVARIANT(fits || (!hasGroups && old.wordAt(5) == 0xA7A0 && before[7] > 16));
    INVARIANT(rig_.epoch() > spent_);
    spent_ = rig_.epoch();
    INVARIANT(rig_.image().hasFormat2() == hasGroups && !isSeed(cells()));
    INVARIANT(rig_.image().highestEpoch(hasGroups ? 8 : 16) == spent_);
    if (!hasGroups) {
      rig_.checkSealsWith(old.bytesAt(8, 16));
    } else if (held) {
      rig_.checkKeyInUse(*held);
      rig_.checkSparesErased();
    }
  }

  void provision(const Bytes& before) {
    const auto groups = input_.ConsumeIntegralInRange<uint8_t>(1, 12);
    const auto width = input_.ConsumeIntegralInRange<uint8_t>(16, 32);
    const auto least = input_.PickValueInArray<uint32_t>({0, 0, 1, 0x300, 0xFFFFF8});
    const bool overwrite = input_.ConsumeBool();
    Bytes key = keyNamed(input_.ConsumeIntegral<uint8_t>());
    if (input_.ConsumeBool()) {
      makeUnlucky(key);
    }
    const int widest = groups == 1 ? 16 : width;
    const int end = 147 + widest + groups * (7 + widest);
    const bool fits = end <= static_cast<int>(cells().size());
    provisionedEnd_ = fits ? std::max(provisionedEnd_, end) : provisionedEnd_;
    const std::optional<Status> status =
        rig_.withCut(input_, [&] { return rig_.provision(groups, width, key, least, overwrite); });
    INVARIANT((status == Status::StoreOutOfRange) != fits);
    if (status != Status::Ok) {
      INVARIANT(!status || cells() == before);
      return checkMayRepeat(status, before);
    }
    spent_ = std::max<int64_t>(spent_, int64_t{least} - 1);
    INVARIANT(groups == 1 ? cells()[0] == 1 && isSeed(cells()) : rig_.image().hasFormat2());
    const Holdings held = keysOf(cells()).value_or(Holdings());
    INVARIANT(held.size() == groups && held.count(kOwnId) == 1);
    INVARIANT(std::memcmp(held.at(kOwnId).used().second.data(), key.data(), 16) == 0);
    INVARIANT(rig_.image().isErased(end, endOf(before)));
    INVARIANT(groups == 1 || rig_.image().isErased(3, StoreImage::kRing));
  }

  void remove(const Bytes& before) {
    rig_.switchOff();
    FleetRig::Memory memory({&rig_.eeprom}, {&rig_.eeprom.micros}, 0);
    const std::optional<Status> status =
        rig_.withCut(input_, [&] { return store::removeGroups(memory); });
    if (status != Status::Ok || !StoreImage(before).marked()) {
      INVARIANT(!status || cells() == before);
      return checkMayRepeat(status, before);
    }
    const StoreImage image = rig_.image();
    // Byte 7 can be a key's first. It is left to the caller, which overwrites it.
    INVARIANT(cells()[0] == 0xFF && image.isErased(8, StoreImage::kRing));
    INVARIANT(image.isErased(kFormat1Bytes, endOf(before)));
    for (int pair = StoreImage::kEntry; pair < kFormat1Bytes; pair += 12) {
      INVARIANT(image.bytesAt(pair, 6) == image.bytesAt(StoreImage::kRing, 6));
      INVARIANT(image.isErased(pair + 6, pair + 12));
    }
    INVARIANT(image.highestEpoch(16) >= spent_);
  }

  // A cut must not leave a store that the same call then takes for somebody else's.
  void checkMayRepeat(std::optional<Status> status, const Bytes& before) {
    const bool wasOurs = StoreImage(before).marked() && (before[0] <= 2 || before[0] == 0xFF);
    if (!status && wasOurs) {
      FleetRig again;
      again.eeprom.cells = cells();
      const Status repeated = again.provision(1, 16, keyNamed(0), 1, false);
      INVARIANT(repeated == Status::Ok || repeated == Status::EpochsExhausted);
    }
  }

  FuzzedDataProvider& input_;
  FleetRig rig_;
  int64_t spent_ = -1;  // no start may take this epoch, or a lower one
  int provisionedEnd_ = 0;
};

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  FuzzedDataProvider input(data, size);
  Life life(input);
  do {
    life.step();
  } while (input.remaining_bytes() != 0);
  return 0;
}
