#include "app/live.h"

#include <algorithm>

namespace canseal::sim {
namespace {

constexpr auto kLiveStep = std::chrono::milliseconds(1);
constexpr size_t kInputAhead = 256;

// In wall time, so that the opener has set the port up and flushed it before the board speaks.
constexpr auto kResetPulse = std::chrono::milliseconds(65);

// After a stall, a paced run makes up no more time than this.
constexpr auto kLongestSpurt = std::chrono::milliseconds(20);

}  // namespace

LiveRun::LiveRun(Rig& rig, const Setup& setup, Channel& channel, bool realTime)
    : rig_(rig), channel_(channel), actions_(rig), realTime_(realTime), ports_(rig.size()) {
  for (size_t i = 0; i < rig.size(); ++i) {
    ports_[i].resetOnOpen = setup.nodes[i].resetOnOpen;
    rig.node(i).mcu().serial().onOutput([this, i](char byte) {
      if (ports_[i].pty) {
        ports_[i].pty->write(byte);
      }
    });
  }
}

void LiveRun::run() {
  std::string announcement = "ports";
  for (const Port& port : ports_) {
    announcement += " " + textWord(port.pty->path());
  }
  channel_.send(announcement + "\n");

  try {
    stepUntilAbandoned();
  } catch (const std::exception& error) {
    // Sent while the ptys are open, so that whoever sees one fail can already ask why.
    channel_.sendError(error);
  }
}

void LiveRun::stepUntilAbandoned() {
  nextStepAt_ = WallClock::now() + kLiveStep;
  while (!channel_.abandoned()) {
    for (size_t i = 0; i < ports_.size(); ++i) {
      serve(ports_[i], rig_.node(i).mcu());
    }
    const bool stepping = mayStep();
    if (stepping) {
      rig_.advanceTo(rig_.now() + kLiveStep);
    }
    if (std::optional<Words> command = channel_.receive(stepping ? 0 : 1)) {
      obey(*command);
    }
  }
}

void LiveRun::obey(Words& command) {
  const std::string action = command.word();
  std::string answer = "done";
  if (action == "adapter") {
    answer += " " + driveAdapter(command);
  } else if (action == "pull") {
    ports_.at(command.next<size_t>()).pty.reset();
  } else {
    actions_.perform(action, command);
  }
  channel_.send(answer + "\n");
}

std::string LiveRun::driveAdapter(Words& command) {
  const std::string action = command.word();
  if (action == "plug") {
    const Bitrates rates = command.bitrates();
    adapters_.emplace_back(rig_.bus(), rates.first, rates.second);
    return std::to_string(adapters_.size() - 1);
  }
  Adapter& adapter = adapters_.at(command.next<size_t>());
  if (action == "take") {
    return adapter.take();
  }
  if (action == "unplug") {
    adapter.unplug();
  } else if (action != "send") {
    throw command.malformed();
  } else if (adapter.hasRoom()) {
    adapter.send(command.frame());
  } else {
    return "full";
  }
  return "ok";
}

void LiveRun::serve(Port& port, Mcu& mcu) {
  if (port.resetEnds && WallClock::now() >= *port.resetEnds) {
    port.resetEnds.reset();
    mcu.releaseReset();
  }
  if (!port.pty) {
    return;
  }
  if (port.pty->newlyOpened() && port.resetOnOpen) {
    mcu.pressReset();
    port.pty->dropBacklog();
    port.resetEnds = WallClock::now() + kResetPulse;
  }
  port.pty->flush();
  if (mcu.serial().bytesOnTheirWay() < kInputAhead) {
    mcu.serial().type(port.pty->read(kInputAhead));
  }
}

bool LiveRun::mayStep() {
  // A bootloader's time-out is a promise to a program that lives in wall time. So is the pulse.
  bool paced = realTime_;
  for (size_t i = 0; i < ports_.size(); ++i) {
    if (ports_[i].pty && ports_[i].pty->readerNeedsTime()) {
      return false;
    }
    paced = paced || ports_[i].resetEnds || rig_.node(i).mcu().inBootloader();
  }
  const WallClock::time_point now = WallClock::now();
  if (paced && now < nextStepAt_) {
    return false;
  }
  nextStepAt_ = (paced ? std::max(nextStepAt_, now - kLongestSpurt) : now) + kLiveStep;
  return true;
}

}  // namespace canseal::sim
