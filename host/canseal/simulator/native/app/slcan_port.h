// The serial side of the slcan adapter. It never waits for its client.
#pragma once

#include <string>

#include "app/pty.h"
#include "rig/rig.h"
#include "slcan/interpreter.h"

namespace canseal::sim {

class SlcanPort {
 public:
  explicit SlcanPort(Rig& rig);

  const std::string& path() const { return pty_.path(); }

  void takeCommands();
  void flush() { pty_.flush(); }

 private:
  void followBoards();
  void readClient();
  bool write(const std::string& text, size_t room);

  Rig& rig_;
  Pty pty_;
  slcan::Interpreter interpreter_;
  std::string input_;
  bool hadClient_ = false;
};

}  // namespace canseal::sim
