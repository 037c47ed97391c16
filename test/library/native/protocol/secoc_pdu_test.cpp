// SecOC's general frame: what the host's comparison with an independent model cannot reach.
#include "protocol/ends.h"

namespace canseal::test {
namespace {

constexpr SecOcPduSpec pduSpec(size_t length, SecOcBits bits) {
  return {standardId(0x123), 0x123, length, bits};
}

using PduSealer = Sealer<SecOcPdu<SecOcAes>>;
using PduOpener = Opener<SecOcPdu<SecOcAes>>;

struct PduKey : Key<SecOcAes> {
  PduKey() { set(kTestKey); }

  Frame sealed(const SecOcPduSpec& spec, uint64_t freshness) const {
    Frame frame;
    REQUIRE(sealSecOc(*this, spec, freshness, "Tests", spec.length, frame) == Status::Ok);
    return frame;
  }
};

// Also checks that a rejection gives nothing out and changes nothing.
Status opened(PduOpener& opener, const Frame& frame) {
  const auto before = Ends<>::bytesOf(opener);
  Message message;
  std::memset(&message, 0xAA, sizeof message);
  const Status status = opener.open(frame, message);
  if (status == Status::Ok) {
    CHECK(std::string(message.data, message.data + message.length) ==
          std::string("Tests", opener.spec().length));
  } else {
    CHECK(Ends<>::bytesOf(message) == Ends<>::bytesOf(Message{}));
    CHECK(Ends<>::bytesOf(opener) == before);
  }
  return status;
}

TEST_CASE("both of SecOC's layouts make the same frames of profile 1") {
  const PduKey key;
  for (int bits = 8; bits <= 64; ++bits) {
    const uint64_t freshness = 0xF123456789ABCDEF >> (64 - bits);
    const SecOcPduSpec spec = pduSpec(1 + bits % 4, secOcProfile1(bits));
    Frame frame;
    REQUIRE(sealSecOc(key, SecOcSpec(spec.id, spec.dataId, spec.length, bits), freshness, "Tests",
                      spec.length, frame) == Status::Ok);
    CHECK(hex(key.sealed(spec, freshness)) == hex(frame));
  }
}

TEST_CASE("profile 3 bridges 15 lost frames for each attempt, and accepts none twice") {
  const PduKey key;
  const SecOcPduSpec spec = pduSpec(4, secOcProfile3());
  PduOpener opener(key, spec);
  REQUIRE(opener.begin(0xFFF8) == Status::Ok);
  CHECK(opened(opener, key.sealed(spec, 0xFFF8 + 16)) == Status::BadTag);
  CHECK(opened(opener, key.sealed(spec, 0xFFF8 + 15)) == Status::Ok);
  opener.setAttempts(2);
  CHECK(opened(opener, key.sealed(spec, 0x10008 + 32)) == Status::BadTag);
  CHECK(opened(opener, key.sealed(spec, 0x10008 + 30)) == Status::Ok);
  CHECK(opened(opener, key.sealed(spec, 0x10008 + 31)) == Status::Ok);
  CHECK(opened(opener, key.sealed(spec, 0x10008 + 31)) == Status::Duplicate);
  CHECK(opened(opener, key.sealed(spec, 0x10008 + 30)) == Status::Replay);
}

TEST_CASE("profile 2 starts only with consent, and then takes a frame again and again") {
  static_assert(!std::is_invocable_v<decltype(secOcProfile2)>);
  const PduKey key;
  CHECK(PduSealer(key, pduSpec(5, SecOcBits(0, 0, 24))).begin(0) == Status::BadFreshnessLength);
  const SecOcPduSpec spec = pduSpec(5, secOcProfile2(AcceptReplays()));
  PduSealer sealer(key, spec);
  PduOpener opener(key, spec);
  CHECK(sealer.begin(1) == Status::CounterExhausted);
  REQUIRE(sealer.begin(0) == Status::Ok);
  REQUIRE(opener.begin(0) == Status::Ok);
  for (int round = 0; round != 3; ++round) {
    Frame frame;
    REQUIRE(sealer.seal("Tests", 5, frame) == Status::Ok);
    CHECK(opened(opener, frame) == Status::Ok);
    frame.data[7] ^= 1;
    CHECK(opened(opener, frame) == Status::BadTag);
  }
}

TEST_CASE("a Sealer counts Toyota's messages, and stops at the end of a reset count") {
  const PduKey key;
  const SecOcPduSpec spec = pduSpec(4, secOcToyota());
  static_assert(toyotaFreshness(7, 3, 1) << 2 == 0x00070000301C);
  PduSealer sealer(key, spec);
  PduOpener opener(key, spec);
  Frame frame;
  for (const uint32_t reset : {3, 4}) {
    REQUIRE(sealer.begin(toyotaFreshness(7, reset, 0) + (reset == 4 ? 4 : 0)) == Status::Ok);
    REQUIRE(opener.begin(toyotaFreshness(7, reset, 0)) == Status::Ok);
    for (int message = reset == 4 ? 1 : 0; message != 256; ++message) {
      REQUIRE(sealer.seal("Test", 4, frame) == Status::Ok);
      CHECK(sentFreshness(spec, frame).value() == (message % 4 << 2 | reset % 4));
      CHECK(opened(opener, frame) == Status::Ok);
    }
    CHECK(sealer.seal("Test", 4, frame) == Status::CounterExhausted);
  }
  CHECK(sealer.begin(toyotaFreshness(8, 1 << 20, 0)) == Status::CounterExhausted);
}

TEST_CASE("a CAN FD frame is sealed in place, and opened only into room enough") {
  const PduKey key;
  const SecOcPduSpec spec = pduSpec(9, SecOcBits(64, 64, 128));
  FdFrame frame;
  std::memset(&frame, 1, sizeof frame);
  REQUIRE(sealSecOc(key, spec, ~uint64_t{0}, frame.data, 9, frame) == Status::Ok);
  CHECK((frame.fd && frame.fast && !frame.remote && frame.length == 48 && frame.data[47] == 0));
  CHECK(sentFreshness(spec, frame).value() == ~uint64_t{0});
  Opener<FdSecOcPdu<SecOcAes>> opener(key, spec);
  REQUIRE(opener.begin(0) == Status::Ok);
  uint8_t buffer[9] = {2};
  CHECK(opener.open(frame, buffer, 8) == Status::WrongLength);
  CHECK(opener.open(frame, nullptr, 9) == Status::WrongLength);
  CHECK(buffer[0] == 0);
  CHECK(opener.open(frame, buffer, 9) == Status::Ok);
  CHECK(buffer[8] == 1);
  CHECK(opener.open(frame, buffer, 9) == Status::Duplicate);
  REQUIRE(sealSecOc(key, spec, 0, buffer, 9, frame) == Status::Ok);
  CHECK(opener.open(frame, buffer, 9) == Status::CounterExhausted);
}

TEST_CASE("bad lengths of a SecOC PDU are refused by name") {
  const PduKey key;
  const auto begun = [&key](size_t length, SecOcBits bits) {
    return PduSealer(key, pduSpec(length, bits)).begin(0);
  };
  for (const size_t mac : {0, 23, 129, 256 + 24}) {
    CHECK(begun(1, SecOcBits(64, 8, mac)) == Status::BadTagLength);
  }
  for (const SecOcBits bits : {SecOcBits(7, 4, 24), SecOcBits(65, 4, 24), SecOcBits(8, 9, 24)}) {
    CHECK(begun(1, bits) == Status::BadFreshnessLength);
  }
  for (const size_t length : {0, 5, 256 + 4}) {
    CHECK(begun(length, secOcProfile3()) == Status::WrongLength);
  }
  CHECK(begun(4, SecOcBits(64, 4, 29)) == Status::WrongLength);
  CHECK(Sealer<FdSecOcPdu<SecOcAes, 8>>(key, pduSpec(9, secOcProfile3())).begin(0) ==
        Status::WrongLength);
}

}  // namespace
}  // namespace canseal::test
