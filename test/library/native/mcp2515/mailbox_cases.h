// post() and fateOf(), which every driver must answer alike. MAILBOX_NETWORKS names the rigs.
#pragma once

#include <map>
#include <random>

#include "mcp2515/rig.h"

namespace canseal::test::mailboxes {

constexpr uint8_t kRefused = 0xFF;
constexpr CanId kUrgent = standardId(0x010);
constexpr CanId kUsual = standardId(0x123);
constexpr CanId kSync = extendedId(0x1FC00600);

template <class Net>
uint8_t post(Net& network, uint8_t number, CanId id = kUsual, bool yields = false) {
  uint8_t mailbox = kRefused;
  const Status status = network.driver.post(numbered(number, id), yields, mailbox);
  REQUIRE(status == (mailbox == kRefused ? Status::Busy : Status::Queued));
  return mailbox;
}

// So that whatever is posted next waits in the chip.
template <class Net>
void occupyBus(Net& network, int frames, CanId id = standardId(0x001)) {
  for (int i = 0; i < frames; ++i) {
    network.peer.send(wire(numbered(0, id)));
  }
  network.wait(10us);
}

TEST_CASE_TEMPLATE("three frames leave with no further call", Net, MAILBOX_NETWORKS) {
  Net network;
  occupyBus(network, 1);
  const Bytes mailboxes = {post(network, 1, kSync, true), post(network, 2), post(network, 3)};
  CHECK(mailboxes == Bytes{2, 0, 1});
  CHECK(post(network, 4) == kRefused);
  CHECK(network.driver.fateOf(0) == Status::Queued);
  network.wait(2ms);
  CHECK(numbersOf(network.peer.received()) == Bytes{2, 3, 1});
  CHECK(network.driver.pollSend() == Status::Ok);
  for (const uint8_t mailbox : mailboxes) {
    CHECK(network.driver.fateOf(mailbox) == Status::Ok);
  }
}

TEST_CASE_TEMPLATE("a more urgent frame passes, by every bit of its identifier", Net,
                   MAILBOX_NETWORKS) {
  std::vector<CanId> ids = {standardId(0), standardId(0x400), standardId(0x001), extendedId(0)};
  for (int bit = 0; bit < 29; bit += 2) {
    ids.push_back(extendedId(1U << bit));
  }
  Net network;
  for (const CanId& first : ids) {
    for (const CanId& second : ids) {
      occupyBus(network, 1);
      post(network, 1, first);
      post(network, 2, second);
      network.wait(1ms);
      REQUIRE(network.driver.pollSend() == Status::Ok);
      CHECK(network.peer.received().back().data[0] == (outranks(second, first) ? 1 : 2));
    }
  }
}

TEST_CASE_TEMPLATE("an urgent frame passes two that are waiting", Net, MAILBOX_NETWORKS) {
  Net network;
  occupyBus(network, 2);
  post(network, 1);
  post(network, 2);
  CHECK(post(network, 3, kUrgent) == 2);
  network.wait(2ms);
  CHECK(numbersOf(network.peer.received()) == Bytes{3, 1, 2});
}

TEST_CASE_TEMPLATE("data passes a yielding frame that cannot win the bus", Net, MAILBOX_NETWORKS) {
  Net network;
  occupyBus(network, 25, standardId(0x400));
  const uint8_t sync = post(network, 99, kSync, true);
  for (uint8_t number = 1; number <= 6; number += 2) {
    CHECK(post(network, number) != kRefused);
    CHECK(post(network, number + 1) != kRefused);
    network.wait(900us);
    network.driver.pollSend();
  }
  CHECK(numbersOf(network.peer.received()) == Bytes{1, 2, 3, 4, 5, 6});
  CHECK(network.driver.fateOf(sync) == Status::Queued);
}

TEST_CASE_TEMPLATE("a sender that outruns the bus does not starve a sync", Net, MAILBOX_NETWORKS) {
  Net network;
  post(network, 0);
  const uint8_t sync = post(network, 99, kSync, true);
  for (uint8_t number = 1; number <= 60;) {
    network.driver.pollSend();
    number += post(network, number) != kRefused ? 1 : 0;
  }
  CHECK(network.driver.fateOf(sync) == Status::Ok);
}

TEST_CASE_TEMPLATE("a mailbox is not reused until pollSend() has shown its fate", Net,
                   MAILBOX_NETWORKS) {
  Net network;
  CHECK(network.driver.fateOf(0) == Status::NoFrame);
  CHECK(network.driver.fateOf(kMaxMailboxes) == Status::NoFrame);
  post(network, 1);
  post(network, 2);
  network.wait(2ms);
  CHECK(post(network, 3) == kRefused);
  CHECK(network.driver.pollSend() == Status::Ok);
  CHECK(post(network, 3) == 0);
}

TEST_CASE_TEMPLATE("a sketch's own frame leaves a posted frame's fate alone", Net,
                   MAILBOX_NETWORKS) {
  Net network;
  network.model().unplug();
  const uint8_t mailbox = post(network, 1);
  CHECK(network.driver.startSend(numbered(2)) == Status::Busy);
  CHECK(network.driver.awaitSend() == Status::NotAcknowledged);
  network.model().replug();
  CHECK(network.driver.send(numbered(2)) == Status::Ok);
  CHECK(network.driver.fateOf(mailbox) == Status::NotAcknowledged);
}

TEST_CASE_TEMPLATE("each frame gets one timeout, and at most two", Net, MAILBOX_NETWORKS) {
  Net network;
  network.model().unplug();
  const uint8_t first = post(network, 1);
  network.wait(3ms);
  const sim::Time start = network.bus.now();
  const uint8_t second = post(network, 2);
  const uint8_t third = post(network, 3, kSync, true);
  while (network.driver.fateOf(first) == Status::Queued) {
    network.driver.pollSend();
    network.wait(10us);
  }
  CHECK(network.driver.fateOf(second) == Status::Queued);
  CHECK(network.driver.awaitSend() == Status::NotAcknowledged);
  CHECK(network.bus.now() - start > 10ms);
  CHECK(network.bus.now() - start < 23ms);
  for (const uint8_t mailbox : {first, second, third}) {
    CHECK(network.driver.fateOf(mailbox) == Status::NotAcknowledged);
  }
  CHECK(network.driver.health().counts.failedSends == 3);
  network.model().replug();
  network.wait(2ms);
  CHECK(network.peer.received().empty());
}

TEST_CASE_TEMPLATE("abortSend() and begin() end every waiting frame", Net, MAILBOX_NETWORKS) {
  Net network;
  occupyBus(network, 10);
  const Bytes mailboxes = {post(network, 1), post(network, 2), post(network, 3, kUrgent)};
  SUBCASE("abortSend()") {
    CHECK(network.driver.abortSend() == Status::Aborted);
  }
  SUBCASE("begin()") {
    REQUIRE(network.restart(BusMode::Normal) == Status::Ok);
  }
  network.wait(10ms);
  for (const uint8_t mailbox : mailboxes) {
    CHECK(network.driver.fateOf(mailbox) == Status::Aborted);
  }
  CHECK(network.peer.received().empty());
}

TEST_CASE_TEMPLATE("post() refuses what startSend() does", Net, MAILBOX_NETWORKS) {
  Net network;
  uint8_t mailbox = kRefused;
  CHECK(network.driver.post(numbered(1, standardId(0x800)), false, mailbox) == Status::BadId);
  CHECK(network.driver.post(Frame{kUsual, false, 9, {}}, true, mailbox) == Status::WrongLength);
  REQUIRE(network.restart(BusMode::ListenOnly) == Status::Ok);
  CHECK(network.driver.post(numbered(1), false, mailbox) == Status::ListenOnly);
  CHECK(mailbox == kRefused);
}

TEST_CASE_TEMPLATE("under random load, order holds and every fate is true", Net, MAILBOX_NETWORKS) {
  const CanId ids[] = {kUrgent, kUsual, extendedId(0x123 << 18), standardId(0x600), kSync};
  std::mt19937 random(3);
  Net network;
  network.driver.setSendTimeout(700);
  std::map<uint8_t, int> waiting;  // by mailbox
  std::vector<int> reportedSent;
  int failed = 0;
  const auto readFates = [&] {
    for (auto each = waiting.begin(); each != waiting.end();) {
      const Status fate = network.driver.fateOf(each->first);
      if (fate == Status::Ok) {
        reportedSent.push_back(each->second);
      }
      failed += fate != Status::Ok && fate != Status::Queued ? 1 : 0;
      each = fate == Status::Queued ? std::next(each) : waiting.erase(each);
    }
  };
  for (int number = 0; number < 6000; ++number) {
    if (random() % 60 == 0) {
      occupyBus(network, 1 + static_cast<int>(random() % 12), standardId(random() % 0x300 | 4));
    }
    network.wait(1us * (random() % 250));
    if (random() % 3 != 0) {
      network.driver.pollSend();
      readFates();
    }
    const CanId id = ids[random() % 5];
    const Frame frame{id, false, 2, {uint8_t(number >> 8), uint8_t(number)}};
    uint8_t mailbox = 0;
    if (network.driver.post(frame, id == kSync, mailbox) == Status::Queued) {
      REQUIRE(waiting.emplace(mailbox, number).second);
    }
  }
  network.driver.awaitSend();
  readFates();
  network.wait(10ms);

  std::vector<int> sent;
  std::map<uint32_t, int> newest;
  for (const sim::Frame& frame : network.peer.received()) {
    const int number = frame.data[0] << 8 | frame.data[1];
    CHECK(std::exchange(newest[frame.id], number) <= number);
    sent.push_back(number);
  }
  std::sort(sent.begin(), sent.end());
  std::sort(reportedSent.begin(), reportedSent.end());
  CHECK(sent == reportedSent);
  CHECK(waiting.empty());
  CHECK(sent.size() > 2000);
  CHECK(failed > 10);
}

}  // namespace canseal::test::mailboxes
