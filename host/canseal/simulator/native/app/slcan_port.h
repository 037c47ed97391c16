// The serial side of the slcan adapter. It never waits for its client.
#pragma once

#include <memory>
#include <string>

#include "app/channel.h"
#include "app/pty.h"
#include "rig/rig.h"
#include "slcan/interpreter.h"

namespace canseal::sim {

class SlcanPort {
 public:
  // The pty's path is announced with `number` at once, and again if it has to be replaced.
  SlcanPort(Rig& rig, Channel& channel, size_t number);

  void takeCommands();
  void flush() { pty_->flush(); }

 private:
  void makePty();
  void followBoards();
  void readClient();
  bool write(const std::string& text, size_t room);

  Rig& rig_;
  Channel& channel_;
  size_t number_;
  std::unique_ptr<Pty> pty_;
  slcan::Interpreter interpreter_;
  std::string input_;
  bool hadClient_ = false;
};

}  // namespace canseal::sim
