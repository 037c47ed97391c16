// What a node does differently with a plain MAC, longer tags or SecOC. The soak has the rest.
#include "bus.h"
#include "canseal/cipher/aes_cmac/aes_cmac.h"

namespace canseal::test {
namespace {

template <class Cipher>
bool syncs(const StreamSpec& sent, const StreamSpec& expected) {
  BasicBoard<Cipher> sender(1, {{sent}}, {});
  BasicBoard<Cipher> listener(2, {}, {{expected}});
  listener.role = NodeRole::ListenOnly;
  REQUIRE(sender.boot() == Status::Ok);
  REQUIRE(listener.boot() == Status::Ok);
  for (const Frame& frame : sender.can.sent) {
    listener.hear(frame);
    listener.node->poll();
  }
  return listener.inboxes[0].synced();
}

TEST_CASE_TEMPLATE("ends that disagree on the tag's or the message's length do not sync", Cipher,
                   LongTags<SpyCipher>, LongTags<SpyMac>) {
  const StreamSpec spec(standardId(0x123), 2, Mode::Auth, 4);
  CHECK(syncs<Cipher>(spec, spec));
  CHECK_FALSE(syncs<Cipher>(spec, StreamSpec(spec.id, 2, Mode::Auth, 5)));
  CHECK_FALSE(syncs<Cipher>(spec, StreamSpec(spec.id, 1, Mode::Auth, 4)));
}

TEST_CASE("a node refuses a stream that its algorithm cannot give") {
  const Stream longTag = {StreamSpec(standardId(0x123), 3, Mode::Aead, 4)};
  CHECK(Board(1, {}, {longTag}).boot() == Status::BadTagLength);
  CHECK(BasicBoard<SpyMac>(1, {}, {kShort}).boot() == Status::BadMode);
}

Status beginWith(const SecOcSpec& sent, const SecOcSpec& received) {
  using Profile1 = SecOc<Aes128Cmac>;
  BasicBoard<Profile1> board(1, {}, {});
  auto& node = board.construct();
  const Outbox<Profile1> outbox(node, sent);
  const Inbox<Profile1> inbox(node, received);
  return node.begin();
}

TEST_CASE("a SecOC node needs room for its counter, and a data identifier for each stream") {
  const SecOcSpec first(standardId(0x120), 1);
  const CanId id = standardId(0x121);
  CHECK(beginWith(first, SecOcSpec(id, 2, 4, 48)) == Status::Ok);
  CHECK(beginWith(first, first) == Status::Ok);
  CHECK(beginWith(first, SecOcSpec(id, 2, 4, 47)) == Status::BadFreshnessLength);
  CHECK(beginWith(first, SecOcSpec(id, 2, 5)) == Status::WrongLength);
  CHECK(beginWith(first, SecOcSpec(id, 1)) == Status::StreamClash);
}

}  // namespace
}  // namespace canseal::test
