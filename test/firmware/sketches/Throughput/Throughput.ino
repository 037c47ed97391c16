// One end of a stream that carries numbered messages at a steady rate. Its part comes from the
// EEPROM, after the store, so that one build serves both ends and every rate.
#include <CanSeal.h>

#ifndef THROUGHPUT_CIPHER
#define THROUGHPUT_CIPHER AsconAead128
#endif

using canseal::Status;
using Cipher = canseal::THROUGHPUT_CIPHER;

// -DTHROUGHPUT_LAYOUT= names one for whole messages, of -DTHROUGHPUT_BYTES=.
#ifdef THROUGHPUT_LAYOUT
constexpr uint8_t kBytes = THROUGHPUT_BYTES;
using Named = canseal::THROUGHPUT_LAYOUT<Cipher, kBytes>;
#else
constexpr uint8_t kBytes = 4;
using Named = Cipher;
#endif

constexpr uint16_t kSettingsAddress = 256;
constexpr canseal::CanId kId = canseal::extendedId(0x1234567);
constexpr uint16_t kChannel = 1;
constexpr canseal::Mode kMode =
    canseal::IsMac<Cipher>::kValue ? canseal::Mode::Auth : canseal::Mode::Aead;
constexpr uint32_t kStartMicros = 300000;  // the receiver has its counter by then

struct Settings {
  uint8_t sends;
  uint16_t periodMicros;
  uint16_t messages;
} settings;

#if defined(ON_FD)
canseal::Mcp2518fd can(10, canseal::FdCrystal::MHz40);
#elif defined(BUFFERED)
canseal::BufferedMcp2515<(kBytes > 8 ? 16 : 8)> can(10, canseal::Crystal::MHz16, 2);
#else
canseal::Mcp2515 can(10, canseal::Crystal::MHz16);
#endif
canseal::Node<Cipher, decltype(can)> node(can);
canseal::Outbox<Named>* outbox = nullptr;
canseal::Inbox<Named>* inbox = nullptr;

struct {
  uint32_t number;
  uint8_t rest[kBytes - 4];
} next = {};  // the next message
uint32_t dueMicros = kStartMicros;

void stopUnlessOk(Status status) {
  while (status != Status::Ok) {
    Serial.println(canseal::statusName(status));
    delay(1000);
  }
}

// A message that is late does not move the later ones.
void sendIfDue() {
  if (next.number != settings.messages && micros() >= dueMicros &&
      node.send(*outbox, &next, kBytes) == Status::Ok) {
    ++next.number;
    dueMicros += settings.periodMicros;
  }
}

// The count stops at the first message that is missing or wrong.
void receive() {
#ifdef THROUGHPUT_LAYOUT
  uint8_t data[kBytes];
  const bool arrived = node.receive(*inbox, data, sizeof data);
#else
  canseal::Message message;
  const uint8_t* const data = message.data;
  const bool arrived = node.receive(*inbox, message);
#endif
  if (arrived && memcmp(data, &next.number, sizeof next.number) == 0) {
    ++next.number;
  }
}

void setup() {
  Serial.begin(115200);
  eeprom_read_block(&settings, reinterpret_cast<const void*>(kSettingsAddress), sizeof settings);
#if defined(SEALED)
  const canseal::DetachedSpec spec(kId, canseal::extendedId(kId.value + 1), kBytes, kMode);
#elif defined(ON_FD)
  const canseal::InlineSpec spec(kId, kBytes, kMode);
#else
  const canseal::StreamSpec spec(kId, kBytes, kMode);
#endif
  if (settings.sends != 0) {
    outbox = new canseal::Outbox<Named>(node, spec, kChannel);
  } else {
    inbox = new canseal::Inbox<Named>(node, spec, kChannel);
  }
#ifdef ON_FD
  stopUnlessOk(can.begin(500000, 2000000));
#else
  stopUnlessOk(can.begin(500000));
#endif
  stopUnlessOk(node.begin());
}

void loop() {
  stopUnlessOk(node.poll());
  if (outbox != nullptr) {
    sendIfDue();
  } else {
    receive();
  }
}

void serialEvent() {
  Serial.read();
  Serial.println(next.number);
}
