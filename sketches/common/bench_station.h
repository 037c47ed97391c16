// What sender and receiver have in common: the module, the key, the header and some commands.
#pragma once

#include <Arduino.h>
#include <CanSeal.h>

#include "bench_batch.h"
#include "bench_console.h"
#include "bench_driver.h"
#include "bench_line.h"

namespace bench {

extern Driver can;
extern canseal::Key<Layout::Keyed> key;

// Starts the console, the timer and the module, and prints the header.
void beginStation(Text role, const canseal::CanId* wantedIds, uint8_t wantedCount);

// Starts the module again if it is missing or has lost power. True if it is running.
bool keepModuleRunning();
canseal::Status moduleStatus();

// The status in words, with the chip's error counters and timing registers.
void logBusError(canseal::Status status);

// The header, then the start of the batch's line, for the caller to add to and end.
Line startBatchLog(uint32_t batchId, const Settings& settings);
Line batchLine(Text kind, uint32_t batchId);

Text modeName(canseal::Mode mode);
uint16_t firmwareMark();

// `rate`, `key`, `stop` and `help`, and the error for any other command.
void runSharedCommand(const Command& command, Text help);

}  // namespace bench
