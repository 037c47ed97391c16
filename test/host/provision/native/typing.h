// It follows the provisioning sketch, and makes a shared library of it.
#pragma once

// What the sketch prints in answer to a line, or null if the power fails first.
extern "C" __attribute__((visibility("default"))) const char* typeLine(const char* line,
                                                                       uint8_t* eeprom,
                                                                       long* writesLeft,
                                                                       int tornValue) {
  board::eeprom = eeprom;
  board::writesLeft = *writesLeft;
  board::tornValue = tornValue;
  board::printed.clear();
  while (!board::typed.add(*line++)) {
  }
  try {
    loop();
  } catch (const board::PowerCut&) {
    order = {};
    return nullptr;
  }
  *writesLeft = board::writesLeft;
  return board::printed.c_str();
}
