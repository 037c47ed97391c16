// A node with streams of any classic layout. The EEPROM holds them and the sketch's habits, so that
// few builds serve every test. support/layouts.py writes the settings and reads what is printed.
#include <CanSeal.h>

// An Uno's flash does not hold every kind of stream at once.
#ifndef LONGEST
#define LONGEST 8
#define WATCHES 0
#endif

using canseal::Status;
using Cipher = canseal::AsconAead128;
using Detached = canseal::Detached<Cipher, LONGEST>;
using Watched = canseal::Watched<Detached>;

constexpr uint8_t kMaxStreams = 3;
constexpr uint16_t kSettingsAddress = 256;

struct StreamSettings {
  uint16_t id;      // 0 for none
  uint16_t sealId;  // 0 for the compact layout
  uint8_t length;
  canseal::Mode mode;
  bool sends;
};

struct Settings {
  uint16_t startMillis;
  uint16_t periodMillis;
  uint16_t pauseMillis;  // at the end of each pass
  uint8_t sendsInARow;
  bool printsEach;
  StreamSettings streams[kMaxStreams];
} settings;

#ifdef BUFFERED
canseal::BufferedMcp2515<16> can(10, canseal::Crystal::MHz16, 2);
#else
canseal::Mcp2515 can(10, canseal::Crystal::MHz16);
#endif
canseal::Node<Cipher, decltype(can)> node(can);

struct Flow {
  void (*step)(Flow&);
  void* box;
  StreamSettings settings;
  uint16_t number;  // of the next message
  uint16_t messages;
  canseal::Diagnosis (*diagnose)(Flow&);
};

Flow streams[kMaxStreams];
canseal::Inbox<Watched>* watcher = nullptr;
bool sending = true;
bool due = false;
uint32_t longestSendMicros = 0;

void print(const __FlashStringHelper* word, uint32_t first, uint32_t second = 0) {
  Serial.print(word);
  Serial.print(' ');
  Serial.print(first);
  Serial.print(' ');
  Serial.println(second);
}

// A message is its number, and then bytes that depend on it.
uint8_t byteOf(uint16_t number, uint8_t index) {
  return index == 1 ? number >> 8 : number + 37 * index;
}

template <class Named>
void send(Flow& stream) {
  for (uint8_t left = due ? settings.sendsInARow : 0; left != 0; --left, ++stream.number) {
    uint8_t payload[64];
    for (uint8_t i = 0; i != stream.settings.length; ++i) {
      payload[i] = byteOf(stream.number, i);
    }
    const uint32_t start = micros();
    const Status status = node.send(*static_cast<canseal::Outbox<Named>*>(stream.box), payload,
                                    stream.settings.length);
    const uint32_t took = micros() - start;
    longestSendMicros = max(longestSendMicros, took);
    stream.messages += status == Status::Ok ? 1 : 0;  // it is only counted, and never sent again
    if (settings.printsEach) {
      print(F("offered"), stream.settings.id, stream.number);
    }
  }
}

void check(Flow& stream, const uint8_t* payload) {
  const uint16_t number = payload[0] | payload[1] << 8;
  for (uint8_t i = 2; i != stream.settings.length; ++i) {
    if (payload[i] != byteOf(number, i)) {
      return print(F("wrong"), stream.settings.id, number);
    }
  }
  if (settings.printsEach) {
    print(F("got"), stream.settings.id, number);
  } else if (stream.messages == 0 || number < stream.number) {
    print(F("from"), stream.settings.id, number);
  }
  ++stream.messages;
  stream.number = number + 1;
}

template <class Named>
void receive(Flow& stream) {
  uint8_t payload[64];
  auto& inbox = *static_cast<canseal::Inbox<Named>*>(stream.box);
  while (node.receiveUnverified(inbox, payload, sizeof payload)) {
    check(stream, payload);
  }
}

template <class Named>
canseal::Diagnosis diagnose(Flow& stream) {
  return node.diagnose(*static_cast<canseal::Inbox<Named>*>(stream.box), 500);
}

template <class Named>
void addInbox(Flow& stream, canseal::Inbox<Named>* inbox) {
  stream.box = inbox;
  stream.step = receive<Named>;
  stream.diagnose = diagnose<Named>;
}

template <class Named>
void add(Flow& stream, const typename canseal::Sealer<Named>::Spec& spec) {
  if (!stream.settings.sends) {
    return addInbox(stream, new canseal::Inbox<Named>(node, spec));
  }
  stream.box = new canseal::Outbox<Named>(node, spec);
  stream.step = send<Named>;
}

void addStream(Flow& stream) {
  const StreamSettings& its = stream.settings;
  const canseal::DetachedSpec spec(canseal::standardId(its.id), canseal::standardId(its.sealId),
                                   its.length, its.mode);
#if WATCHES
  watcher = new canseal::Inbox<Watched>(node, spec);
  addInbox(stream, watcher);
#elif defined(BUFFERED)
  add<Detached>(stream, spec);
#else
  if (its.sealId == 0) {
    add<Cipher>(stream, canseal::StreamSpec(spec.id, its.length, its.mode));
  } else {
    add<Detached>(stream, spec);
  }
#endif
}

void report() {
  for (Flow& stream : streams) {
    if (stream.step != nullptr) {
      print(F("messages"), stream.settings.id, stream.messages);
      print(F("next"), stream.settings.id, stream.number);
    }
    if (stream.diagnose != nullptr) {
      print(F("diagnosis"), stream.settings.id, static_cast<uint8_t>(stream.diagnose(stream)));
    }
  }
  for (uint8_t reason = 0; reason != static_cast<uint8_t>(canseal::Drop::Count); ++reason) {
    if (const uint16_t count = node.drops(static_cast<canseal::Drop>(reason))) {
      print(F("dropped"), reason, count);
    }
  }
  if (watcher != nullptr) {
    print(F("passed"), watcher->passed());
    print(F("failed"), watcher->failed());
  }
  print(F("overflows"), can.health().counts.overflows);
  print(F("send"), longestSendMicros);
  print(F("end"), static_cast<uint8_t>(node.poll()));
}

void setup() {
  Serial.begin(115200);
  Serial.println(F("boot"));  // ends a line that a reset has cut short
  eeprom_read_block(&settings, reinterpret_cast<const void*>(kSettingsAddress), sizeof settings);
  for (uint8_t i = 0; i != kMaxStreams && settings.streams[i].id != 0; ++i) {
    streams[i].settings = settings.streams[i];
    addStream(streams[i]);
  }
  delay(settings.startMillis);
  print(F("can"), static_cast<uint8_t>(can.begin(500000)));
  print(F("node"), static_cast<uint8_t>(node.begin()));
}

void loop() {
  static uint32_t dueAt = millis();
  node.poll();
  due = sending && millis() >= dueAt;
  if (due) {
    dueAt = max(dueAt + settings.periodMillis, millis());
  }
  for (Flow& stream : streams) {
    if (stream.step != nullptr) {
      stream.step(stream);
    }
  }
  delay(settings.pauseMillis);
  switch (Serial.read()) {
    case 's':
      sending = false;
      break;
    case 'e':
      watcher->enforce();
      break;
    case '?':
      report();
      break;
    default:
      break;
  }
}
