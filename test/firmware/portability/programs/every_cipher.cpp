// Uses every cipher and MAC through Sealer, Opener and the node, to compile all their templates.
// The ports are only declared: that is all that a board without an MCP2515 or an EEPROM must give.
#include <CanSeal.h>

using canseal::Frame;
using canseal::Status;

struct Can {
  Status startSend(const Frame& frame);
  Status pollSend();
  Status receive(Frame& frame);
  Status receiveMatching(const canseal::IdPattern& data, const canseal::IdPattern& control);
};

struct Eeprom {
  uint16_t size() const;
  bool ready();
  uint8_t read(uint16_t address);
  void startWrite(uint16_t address, uint8_t value);
};

struct Clock {
  uint16_t millis() const;
};

void keep(Status status);

template <class Cipher>
void use(Can& can, const canseal::StreamSpec& spec, const uint8_t* bytes, Frame& frame,
         canseal::Message& message) {
  const auto& keyBytes = *reinterpret_cast<const uint8_t(*)[Cipher::kKeyBytes]>(bytes);
  canseal::Key<Cipher> key;
  key.set(keyBytes);
  canseal::Sealer<Cipher> sealer(key, spec);
  keep(sealer.begin(1));
  sealer.prepare();
  keep(sealer.seal(bytes, bytes[0], frame));
  canseal::Opener<Cipher> opener(key, spec);
  keep(opener.begin(1));
  opener.prepare();
  keep(opener.open(frame, message));

  canseal::BasicNode<Cipher, Can, Eeprom, Clock> node(can, {}, {}, 0);
  canseal::Outbox<Cipher> outbox(node, spec);
  canseal::Inbox<Cipher> inbox(node, spec);
  keep(node.storeTrialKey(keyBytes, 1));
  keep(node.begin());
  keep(node.poll());
  keep(node.send(outbox, bytes, bytes[0]));
  node.receive(inbox, message);
}

void useFleet(Can& can, const canseal::StreamSpec& spec, canseal::Message& message) {
  canseal::BasicNode<canseal::Fleet<canseal::AsconAead128>, Can, Eeprom, Clock> node(can, {}, {},
                                                                                     0);
  canseal::Group<canseal::Chaskey12, decltype(node)> group(node, canseal::groupName("bus.key"));
  canseal::Inbox<canseal::Chaskey12> inbox(group, spec);
  keep(node.begin());
  node.receive(inbox, message);
}

#define USE(Class, ...)                                      \
  template void use<canseal::AcceptWeakTag<canseal::Class>>( \
      Can&, const canseal::StreamSpec&, const uint8_t*, Frame&, canseal::Message&);
CANSEAL_CIPHERS(USE)
CANSEAL_MACS(USE)
