// A Nano Every with an MCP2515, on yasimavr's ATmega4809. It times instructions as a classic AVR
// does, so it shows what a program computes, never how fast.
//
//   board FIRMWARE.elf HERTZ SECONDS
//
// The serial port is standard input and output. The run ends when the firmware sends a NUL, or when
// SECONDS have been simulated.
#include <cstdio>
#include <memory>
#include <string>

#include "arch_xt_device.h"
#include "arch_xt_misc.h"
#include "arch_xt_timer_b.h"
#include "core/sim_firmware.h"
#include "peripherals.h"

namespace {

constexpr cycle_count_t kCyclesPerLook = 64;  // at the INT wire

ArchXT_CoreConfig atmega4809() {
  ArchXT_CoreConfig core{};
  core.ioend = 0x13FF;
  core.eepromstart_ds = 0x1400;
  core.eepromend_ds = 0x14FF;
  core.ramstart = 0x2800;
  core.ramend = 0x3FFF;
  core.flashstart_ds = 0x4000;
  core.flashend_ds = 0xFFFF;
  core.datasize = 0x10000;
  core.flashsize = 0xC000;
  core.eepromsize = 256;
  core.userrowsize = 64;
  core.rampz = INVALID_REGISTER;
  core.eind = INVALID_REGISTER;
  core.fuses = bytes_t(11);
  core.fuses[1] = 0x54;  // BODCFG, as platformio.ini sets it
  return core;
}

const ArchXT_IntCtrlConfig kInterrupts = {.vector_count = 40, .vector_size = 4, .reg_base = 0x0110};
const ArchXT_TimerBConfig kTcb2 = {.reg_base = 0x0AA0, .iv_capt = 25};
const ArchXT_TimerBConfig kTcb3 = {.reg_base = 0x0AB0, .iv_capt = 36};
const ArchXT_NVMConfig kNvm = {.reg_base = 0x1000,
                               .flash_page_size = 128,
                               .eeprom_page_size = 64,
                               .buffer_erase_delay = 7,
                               .page_write_delay = 2000,
                               .page_erase_delay = 2000,
                               .chip_erase_delay = 4000,
                               .eeprom_erase_delay = 4000,
                               .iv_eeready = 30};

}  // namespace

int main(int count, char** arguments) {
  const std::unique_ptr<Firmware> firmware(count == 4 ? Firmware::read_elf(arguments[1]) : nullptr);
  if (!firmware) {
    std::fputs("usage: board FIRMWARE.elf HERTZ SECONDS\n", stderr);
    return 2;
  }
  firmware->frequency = std::stoul(arguments[2]);
  const double lastCycle = std::stod(arguments[3]) * static_cast<double>(firmware->frequency);

  ArchXT_CoreConfig core = atmega4809();
  const DeviceConfiguration configuration(core);
  CycleManager clock;
  bool finished = false;
  ArchXT_Device device(configuration);  // owns its peripherals
  device.attach_peripheral(*new ArchXT_IntCtrl(kInterrupts));
  device.attach_peripheral(*new ArchXT_TimerB(2, kTcb2));
  device.attach_peripheral(*new ArchXT_TimerB(3, kTcb3));
  device.attach_peripheral(*new every::ProtectedNvm(kNvm));
  device.attach_peripheral(*new ArchXT_Fuses(0x1280));
  device.attach_peripheral(*new every::Console(finished));
  auto* const module = new every::CanModule();
  device.attach_peripheral(*module);
  if (!device.init(clock) || !device.load_firmware(*firmware)) {
    return 1;
  }

  while (!finished && static_cast<double>(clock.cycle()) < lastCycle) {
    const cycle_count_t spent = device.exec_cycle();
    if (device.state() != Device::State_Running) {
      std::fputs("the MCU has stopped\n", stderr);
      return 1;
    }
    clock.process_timers();
    clock.increment_cycle(spent);
    if (clock.cycle() % kCyclesPerLook < spent) {
      module->catchUp();
    }
  }
  return 0;
}
