#include "app/pty.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/inotify.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <stdexcept>
#include <system_error>

namespace canseal::sim {
namespace {

constexpr size_t kBacklogThatPauses = size_t{16} << 10;
constexpr size_t kBacklogThatFails = size_t{256} << 10;
constexpr auto kPatience = std::chrono::seconds(2);

int checked(int result) {
  if (result < 0) {
    throw std::system_error(errno, std::generic_category(), "cannot create a serial port");
  }
  return result;
}

}  // namespace

Pty::Pty() : master_(checked(posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK))) {
  checked(grantpt(master_));
  checked(unlockpt(master_));
  path_ = ptsname(master_);

  // Opening and closing it once also makes the master report a hang-up until the next open.
  const int slave = checked(open(path_.c_str(), O_RDWR | O_NOCTTY));
  termios settings{};
  checked(tcgetattr(slave, &settings));
  cfmakeraw(&settings);
  checked(tcsetattr(slave, TCSANOW, &settings));
  close(slave);

  // The hang-up alone would miss a port that is closed and opened again between two looks.
  openEvents_ = checked(inotify_init1(IN_NONBLOCK));
  checked(inotify_add_watch(openEvents_, path_.c_str(), IN_OPEN));
}

Pty::~Pty() {
  close(openEvents_);
  close(master_);
}

bool Pty::newlyOpened() {
  std::array<char, 1024> events{};
  const bool opened = ::read(openEvents_, events.data(), events.size()) > 0;
  if (opened) {
    lastProgress_ = WallClock::now();
  }
  return opened;
}

std::string Pty::read(size_t most) const {
  std::string bytes(most, '\0');
  bytes.resize(std::max<ssize_t>(::read(master_, bytes.data(), most), 0));
  return bytes;
}

bool Pty::hasReader() const {
  pollfd request{master_, 0, 0};
  return poll(&request, 1, 0) == 0;
}

bool Pty::tidyUp() {
  dropBacklog();
  const int slave = open(path_.c_str(), O_RDWR | O_NOCTTY | O_NONBLOCK);
  if (slave < 0) {
    return hasReader();
  }
  const int plainDiscipline = N_TTY;
  ioctl(slave, TIOCSETD, &plainDiscipline);
  ioctl(slave, TIOCNXCL);
  tcflush(slave, TCIFLUSH);
  close(slave);
  newlyOpened();
  return true;
}

void Pty::flush() {
  if (backlog_.empty()) {
    return;
  }
  if (!hasReader()) {
    dropBacklog();
    return;
  }
  const ssize_t count = ::write(master_, backlog_.data(), backlog_.size());
  if (count > 0) {
    backlog_.erase(0, count);
    lastProgress_ = WallClock::now();
  }
  if (backlog_.size() > kBacklogThatFails) {
    throw std::runtime_error(path_ + " is open but nothing reads it; its output would be lost");
  }
}

bool Pty::readerNeedsTime() const {
  return backlog_.size() > kBacklogThatPauses && WallClock::now() - lastProgress_ < kPatience;
}

}  // namespace canseal::sim
