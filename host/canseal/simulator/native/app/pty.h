// A pseudo-terminal that stands in for a board's USB serial port.
#pragma once

#include <chrono>
#include <string>

namespace canseal::sim {

using WallClock = std::chrono::steady_clock;

class Pty {
 public:
  Pty();
  ~Pty();
  Pty(const Pty&) = delete;
  Pty& operator=(const Pty&) = delete;

  const std::string& path() const { return path_; }

  // Whether a program has opened the port since the last call.
  bool newlyOpened();

  std::string read(size_t most) const;
  void write(char byte) { backlog_ += byte; }
  size_t backlog() const { return backlog_.size(); }
  void dropBacklog() { backlog_.clear(); }
  bool hasReader() const;

  // Unlike a real port, a pty keeps unread bytes and a claim to exclusive use after it is closed.
  // This clears them, or returns false if that claim keeps everybody out for good.
  bool tidyUp();

  // Hands written bytes to the reader, or drops them if there is none. Throws rather than lose
  // any to a reader that has stopped reading.
  void flush();

  // True while the simulation should wait for a reader that is behind but has not given up.
  bool readerNeedsTime() const;

 private:
  int master_ = -1;
  int openEvents_ = -1;
  std::string path_;
  std::string backlog_;
  WallClock::time_point lastProgress_;
};

}  // namespace canseal::sim
