// Counts the cycles of the FD driver's calls on frames that come back in loopback.
#include <CanSeal.h>

using canseal::Status;

canseal::Mcp2518fd can(10, canseal::FdCrystal::MHz4);
canseal::FdFrame sent;
canseal::FdFrame received;
uint8_t mailbox;

void say(const char* name, uint8_t length, uint16_t value) {
  Serial.print(name);
  Serial.print(length);
  Serial.print('=');
  Serial.println(value);
  Serial.flush();
}

// Says nothing unless the call gives the expected status.
void measure(const char* name, uint8_t length, Status expected, Status (*call)()) {
  noInterrupts();
  TCNT1 = 0;
  const Status status = call();
  const uint16_t cycles = TCNT1;
  interrupts();
  if (status == expected) {
    say(name, length, cycles);
  }
}

void passFrame(uint8_t length) {
  sent = canseal::FdFrame{canseal::standardId(0x123), false, true, true, length, {}};
  for (uint8_t& byte : sent.data) {
    byte = static_cast<uint8_t>(random(256));
  }
  measure("locate", length, Status::NoFrame, [] { return can.receive(received); });
  measure("idle", length, Status::NoFrame, [] { return can.receive(received); });
  measure("post", length, Status::Queued, [] { return can.post(sent, false, mailbox); });
  delay(1);
  measure("poll", length, Status::Ok, [] { return can.pollSend(); });
  measure("receive", length, Status::Ok, [] { return can.receive(received); });
  say("intact", length, memcmp(&sent, &received, offsetof(canseal::FdFrame, data) + length) == 0);
}

// The AVR has its own code for the CRC.
void sayAcceptedCrcs() {
  canseal::mcp2518::CrcCheck text('1', '2');
  for (uint8_t digit = '3'; digit <= '9'; ++digit) {
    text.add(digit);
  }
  uint16_t crc = 0;
  do {
    canseal::mcp2518::CrcCheck whole = text;
    whole.add(crc >> 8);
    whole.add(crc & 0xFF);
    if (whole.intact()) {
      say("crc", 0, crc);
    }
  } while (++crc != 0);
}

void setup() {
  Serial.begin(1000000);
  TCCR1A = 0;
  TCCR1B = _BV(CS10);
  if (can.begin(500000, 2000000, canseal::BusMode::Loopback) == Status::Ok) {
    say("started", 0, millis());
    const uint16_t badReads = can.health().badReads;  // while the oscillator started
    passFrame(8);
    passFrame(64);
    say("bad_reads", 0, can.health().badReads - badReads);
  }
  sayAcceptedCrcs();
  say("done", 0, 1);
}

void loop() {}
