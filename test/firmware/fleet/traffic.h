// The part that the sketches of testbed.py share. It prints a line for each of these:
//   start           > STREAM NUMBER (sent)     < STREAM NUMBER (received)
//   fault STATUS    poll MICROSECONDS          stack BYTES (the last two at each new record)
//   overflow COUNT  (only in a loop that pauses)
// Settings come from the end of the EEPROM, so that one build serves many tests.
#pragma once

#include <CanSeal.h>
#include <avr/eeprom.h>

extern uint8_t freeMemory[] __asm__("__heap_start");

namespace traffic {

using canseal::Status;

constexpr uint8_t kStreams = 6;
constexpr uint8_t kPaint = 0xC5;
constexpr uint16_t kStackCheckMillis = 250;

struct Settings {
  uint8_t starts;
  uint16_t pauseMillis;
  uint16_t periodMillis[kStreams];
} settings;

// A number's top byte counts the starts, so no two messages of a stream are alike.
struct Sending {
  uint32_t number;
  uint32_t millis;
} sending[kStreams];

__attribute__((constructor)) void paintStack() {
  for (volatile uint8_t* byte = freeMemory; reinterpret_cast<uint16_t>(byte) < SP; ++byte) {
    *byte = kPaint;
  }
}

template <class Value>
void say(const __FlashStringHelper* word, Value value) {
  Serial.print(word);
  Serial.println(value);
}

void sayMessage(char direction, uint8_t stream, uint32_t number) {
  const char head[] = {direction, ' ', static_cast<char>('0' + stream), ' ', 0};
  Serial.print(head);
  Serial.println(number, HEX);
}

bool check(Status status) {
  if (status != Status::Ok && status != Status::Busy) {
    say(F("fault "), static_cast<int>(status));
  }
  return status == Status::Ok;
}

void begin() {
  Serial.begin(115200);
  Serial.println(F("start"));
  uint8_t* stored = reinterpret_cast<uint8_t*>(E2END + 1 - sizeof settings);
  eeprom_read_block(&settings, stored, sizeof settings);
  eeprom_write_byte(stored, ++settings.starts);
  for (Sending& each : sending) {
    each.number = uint32_t{settings.starts} << 24;
  }
}

template <class Node>
void poll(Node& node) {
  static uint32_t longest;
  const uint32_t start = micros();
  const Status status = node.poll();
  const uint32_t took = micros() - start;
  check(status);
  if (took > longest) {
    say(F("poll "), longest = took);
  }
}

template <uint8_t kLength, class Node, class Outbox>
void send(Node& node, Outbox& outbox, uint8_t stream) {
  Sending& state = sending[stream];
  if (millis() - state.millis < settings.periodMillis[stream]) {
    return;
  }
  uint8_t data[kLength];
  for (uint8_t i = 0; i < kLength; ++i) {
    data[i] = state.number >> 8 * (i % 4);
  }
  const uint32_t now = millis();
  if (check(node.send(outbox, data, kLength))) {
    state.millis = now;
    sayMessage('>', stream, state.number++);
  }
}

// A message whose bytes do not repeat its number is reported under one that nobody sends.
template <uint8_t kLength, class Node, class Inbox>
void receive(Node& node, Inbox& inbox, uint8_t stream) {
  uint8_t data[kLength];
  while (node.receive(inbox, data, kLength)) {
    uint32_t number;
    memcpy(&number, data, sizeof number);
    sayMessage('<', stream, memcmp(data, data + 4, kLength - 4) == 0 ? number : 0xFFFFFFFF);
  }
}

template <class Can>
void endPass(Can& can) {
  static uint16_t overflows;
  if (settings.pauseMillis != 0 && can.health().counts.overflows != overflows) {
    say(F("overflow "), overflows = can.health().counts.overflows);
  }
  static uint32_t checked;
  static uint16_t deepest;
  if (millis() - checked >= kStackCheckMillis) {
    checked = millis();
    const volatile uint8_t* byte = freeMemory;
    while (*byte == kPaint) {
      ++byte;
    }
    const uint16_t depth = RAMEND + 1 - reinterpret_cast<uint16_t>(byte);
    if (depth > deepest) {
      say(F("stack "), deepest = depth);
    }
  }
  delay(settings.pauseMillis);
}

}  // namespace traffic
