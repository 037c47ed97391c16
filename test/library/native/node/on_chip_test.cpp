// The node on the real drivers and the model of the chip, where the bus takes its true time.
#include "board.h"
#include "mcp2515/interrupt_rig.h"
#include "printers.h"

namespace canseal::test {
namespace {

template <class Can, class Cipher = SpyCipher>
struct ChipNode : BasicNode<Cipher, Can, FakeEeprom, Clock> {
  ChipNode(Can& can, Module& module, EepromChip& eeprom)
      : BasicNode<Cipher, Can, FakeEeprom, Clock>(can, FakeEeprom{&eeprom}, Clock{&module}, 0) {
    const uint8_t key[16] = {1};
    REQUIRE(this->storeTrialKey(key, 1) == Status::Ok);
  }
};

using Polled = mcp2515::Driver<Spi, Clock>;

// As an adapter has it.
struct FourCalls {
  Status startSend(const Frame& frame) { return driver.startSend(frame); }
  Status pollSend() { return driver.pollSend(); }
  Status receive(Frame& frame) { return driver.receive(frame); }
  Status receiveMatching(const IdPattern& first, const IdPattern& second) {
    return driver.receiveMatching(first, second);
  }

  Polled& driver;
};

TEST_CASE("a slow sketch's next poll() restarts a module that has lost power") {
  Network network;
  EepromChip eeprom;
  ChipNode<Polled> node(network.driver, network.module, eeprom);
  const PlainInbox inbox(node, standardId(0x123));
  REQUIRE(node.begin() == Status::Ok);
  for (int losses = 1; losses != 4; ++losses) {
    network.module.chip.powerCycle();
    network.bus.advanceBy(1s);
    CHECK(node.poll() == Status::Ok);
    CHECK(network.driver.health().counts.restarts == losses);
  }
}

TEST_CASE("a node that cannot ask, because its driver only listens, says so") {
  Network network;
  REQUIRE(network.driver.begin(500000, BusMode::ListenOnly) == Status::Ok);
  EepromChip eeprom;
  ChipNode<Polled> node(network.driver, network.module, eeprom);
  const Inbox<SpyCipher> inbox(node, StreamSpec(standardId(0x123), 4));
  REQUIRE(node.begin() == Status::Ok);
  network.bus.advanceBy(100ms);
  CHECK(node.poll() == Status::ListenOnly);
}

TEST_CASE("a driver that has not begun is blamed, and not the sender") {
  Board board(2, {}, {kShort});
  REQUIRE(board.boot() == Status::Ok);
  for (const Status state : {Status::NotStarted, Status::NoFrame}) {
    board.can.whenEmpty = state;
    board.node->poll();
    CHECK((board.node->diagnose(board.inboxes[0]) == Diagnosis::Stopped) ==
          (state == Status::NotStarted));
  }
}

TEST_CASE("both frames of a message leave before a delay, also after the bus was once congested") {
  Network network;
  FourCalls can = {network.driver};
  EepromChip eeprom;
  ChipNode<FourCalls> node(can, network.module, eeprom);
  Outbox<SpyCipher> outbox(node, StreamSpec(standardId(0x400), 8));
  REQUIRE(node.begin() == Status::Ok);
  node.poll();
  for (int frame = 0; frame != 20; ++frame) {
    network.peer.send(wire(numbered(1, standardId(0x10))));
  }
  network.bus.advanceBy(50us);
  REQUIRE(node.send(outbox, "12345678", 8) == Status::Ok);
  REQUIRE(node.lastSend(outbox) == Status::Queued);

  for (const auto end = network.bus.now() + 300ms; network.bus.now() < end;) {
    node.poll();
    network.bus.advanceBy(100us);
  }
  network.onWire.clear();
  REQUIRE(node.send(outbox, "12345678", 8) == Status::Ok);
  network.bus.advanceBy(1s);
  CHECK(network.onWire.size() == 2);
}

TEST_CASE("a frame that urgent ones keep passing does not hold up the node's syncs") {
  InterruptRig rig;
  REQUIRE(rig.driver.begin(500000) == Status::Ok);
  int controlFrames = 0;
  rig.bus.observe(
      [&](const sim::CompletedFrame& done) { controlFrames += done.frame.extended ? 1 : 0; });
  EepromChip eeprom;
  ChipNode<Buffered> node(rig.driver, rig.module, eeprom);
  Outbox<SpyCipher> urgent(node, StreamSpec(standardId(0x100), 4));
  Outbox<SpyCipher> patient(node, StreamSpec(standardId(0x500), 4));
  REQUIRE(node.begin() == Status::Ok);

  const auto flood = [&](auto duration, bool withPatient) {
    for (const auto end = rig.bus.now() + duration; rig.bus.now() < end; rig.wait(20us)) {
      node.poll();
      const Status status = node.send(withPatient ? patient : urgent, "1234", 4);
      withPatient = withPatient && status != Status::Ok;
      rig.module.sent.clear();
    }
  };
  flood(200ms, false);
  controlFrames = 0;
  flood(800ms, true);
  CHECK(controlFrames == 4);
  CHECK(node.lastSend(patient) == Status::Ok);
}

template <class AnyRig, class Wait>
void checkOrderOfSeals(AnyRig& rig, const DetachedSpec& spec, Wait wait) {
  std::string order;
  rig.bus.observe([&](const sim::CompletedFrame& done) {
    order += done.frame.id == spec.id.value ? "b" : (done.frame.id == spec.sealId.value ? "S" : "");
  });
  EepromChip eeprom;
  ChipNode<decltype(rig.driver), AsconAead128> node(rig.driver, rig.module, eeprom);
  Outbox<Detached<AsconAead128, 64>> outbox(node, spec);
  Outbox<AsconAead128> between(node, StreamSpec(standardId(0x200), 4));
  REQUIRE(node.begin() == Status::Ok);
  const uint8_t payload[64] = {};
  std::string expected;
  for (int message = 0; message != 4; ++message) {
    for (int frame = 0; frame != 3 * message; ++frame) {
      rig.peer.send(wire(numbered(1, standardId(0x10))));
    }
    CHECK(node.send(outbox, payload, spec.length) == Status::Ok);
    static_cast<void>(node.send(between, payload, 4) == Status::Ok);
    expected += std::string(spec.length / 8, 'b') + "S";
  }
  for (int pass = 0; pass != 100; ++pass) {
    node.poll();
    wait(100us);
  }
  CHECK(order == expected);
  CHECK(node.lastSend(outbox) == Status::Ok);
}

TEST_CASE("on a congested bus a seal follows its own body, whichever of them outranks the other") {
  for (const size_t length : {8, 64}) {
    for (const uint32_t sealId : {0x100, 0x500}) {
      INFO("length ", length, ", seal ", sealId);
      const DetachedSpec spec(standardId(0x300), standardId(sealId), length);
      Network polled;
      checkOrderOfSeals(polled, spec, [&](sim::Time time) { polled.bus.advanceBy(time); });
      InterruptNetwork buffered;
      checkOrderOfSeals(buffered, spec, [&](sim::Time time) { buffered.wait(time); });
    }
  }
}

TEST_CASE("with nobody to acknowledge, a detached stream says so and soon stops waiting") {
  for (const size_t length : {8, 64}) {
    Rig rig;
    REQUIRE(rig.driver.begin(500000) == Status::Ok);
    EepromChip eeprom;
    ChipNode<Polled, AsconAead128> node(rig.driver, rig.module, eeprom);
    Outbox<Detached<AsconAead128, 64>> outbox(node, {standardId(0x300), standardId(0x301), length});
    REQUIRE(node.begin() == Status::Ok);
    const uint8_t payload[64] = {};
    CHECK(node.send(outbox, payload, length) ==
          (length == 8 ? Status::Ok : Status::NotAcknowledged));
    CHECK(node.flush() == Status::NotAcknowledged);
    CHECK(node.lastSend(outbox) == Status::NotAcknowledged);

    static_cast<void>(node.send(outbox, payload, length) == Status::Ok);
    const sim::Time before = rig.bus.now();
    const uint64_t counter = outbox.nextCounter().value();
    CHECK(node.send(outbox, payload, length) == Status::Busy);
    CHECK(rig.bus.now() - before < 1ms);
    CHECK(outbox.nextCounter().value() == counter);
  }
}

}  // namespace
}  // namespace canseal::test
