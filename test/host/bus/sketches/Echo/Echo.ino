// Sends each whole message from the PC back with every bit flipped. With FD, the PC's has an inline
// tag, and the answer a detached seal.
#include <CanSeal.h>

using namespace canseal;

using Cipher = AsconAead128;
constexpr uint8_t kBytes = 45;

#ifdef FD
Mcp2518fd can(10, FdCrystal::MHz40);
Node<Cipher, Mcp2518fd> node(can);
Inbox<FdInline<Cipher, kBytes>> inbox(node, InlineSpec(standardId(0x122), kBytes));
using Answer = FdDetached<Cipher, kBytes>;
#else
BufferedMcp2515<8> can(10, Crystal::MHz16, 2);
Node<Cipher, decltype(can)> node(can);
Inbox<Detached<Cipher, kBytes>> inbox(node,
                                      DetachedSpec(standardId(0x122), standardId(0x123), kBytes));
using Answer = Detached<Cipher, kBytes>;
#endif

Outbox<Answer> outbox(node, DetachedSpec(standardId(0x121), standardId(0x120), kBytes, Mode::Auth));

void complainUnlessOk(Status status) {
  if (status != Status::Ok) {
    Serial.println(statusName(status));
  }
}

void setup() {
  Serial.begin(115200);
#ifdef FD
  complainUnlessOk(can.begin(500000, 2000000));
#else
  complainUnlessOk(can.begin(500000));
#endif
  complainUnlessOk(node.begin());
}

void loop() {
  complainUnlessOk(node.poll());
  uint8_t message[kBytes];
  if (node.receive(inbox, message, sizeof message)) {
    for (uint8_t& each : message) {
      each = ~each;
    }
    complainUnlessOk(node.send(outbox, message, sizeof message));
  }
}
