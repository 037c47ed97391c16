// A board from before the retrofit, with no key and no Node. It prints the number of each frame on
// kId, and once `s` has been typed it sends such frames itself.
#include <CanSeal.h>

constexpr canseal::CanId kId = canseal::standardId(0x120);
constexpr uint8_t kPeriodMillis = 20;

canseal::Mcp2515 can(10, canseal::Crystal::MHz16);
bool sending = false;
uint16_t number = 0;

void say(const __FlashStringHelper* word, uint16_t value) {
  Serial.print(word);
  Serial.print(' ');
  Serial.print(kId.value);
  Serial.print(' ');
  Serial.println(value);
}

void setup() {
  Serial.begin(115200);
  while (can.begin(500000) != canseal::Status::Ok) {
  }
}

void loop() {
  sending = sending || Serial.read() == 's';
  canseal::Frame frame = {kId, false, 8, {}};
  if (sending) {
    for (uint8_t i = 0; i != frame.dlc; ++i) {
      frame.data[i] = i == 1 ? number >> 8 : number + 37 * i;
    }
    number += can.send(frame) == canseal::Status::Ok ? 1 : 0;
    delay(kPeriodMillis);
  } else if (can.receive(frame) == canseal::Status::Ok && frame.id == kId) {
    say(F("got"), frame.data[0] | frame.data[1] << 8);
  }
}
