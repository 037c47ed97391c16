#include "app/channel.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <system_error>

#include "image/hex_text.h"

namespace canseal::sim {

std::string Words::text() {
  const std::optional<std::string> bytes = fromHex(word().substr(1));
  if (!bytes) {
    throw malformed();
  }
  return *bytes;
}

Frame Words::frame() {
  Frame frame;
  frame.id = next<uint32_t>();
  frame.extended = next<bool>();
  frame.remote = next<bool>();
  const std::string data = text();
  frame.fd = next<bool>();
  frame.fast = next<bool>();
  frame.errorPassive = next<bool>();
  if (data.size() > (frame.fd ? frame.data.size() : kClassicBytes)) {
    throw malformed();
  }
  frame.setLength(data.size());
  std::copy(data.begin(), data.end(), frame.data.begin());
  return frame;
}

std::string frameWords(const Frame& frame) {
  std::ostringstream words;
  words << frame.id << ' ' << frame.extended << ' ' << frame.remote << ' ' << +frame.dlc << ' '
        << textWord(std::string(frame.data.begin(), frame.data.begin() + frame.dataLength())) << ' '
        << frame.fd << ' ' << frame.fast << ' ' << frame.errorPassive;
  return words.str();
}

std::string textWord(std::string_view bytes) {
  return "x" + toHex(bytes);
}

Channel::Channel() : output_(dup(STDOUT_FILENO)), parent_(getppid()) {
  const int nowhere = open("/dev/null", O_WRONLY);
  dup2(nowhere, STDOUT_FILENO);
  close(nowhere);
}

std::optional<Words> Channel::receive(int timeoutMs) {
  size_t end = 0;
  while ((end = input_.find('\n')) == std::string::npos) {
    pollfd request{STDIN_FILENO, POLLIN, 0};
    if (inputEnded_ || poll(&request, 1, timeoutMs) <= 0) {
      return std::nullopt;
    }
    std::array<char, 4096> buffer{};
    const ssize_t count = read(STDIN_FILENO, buffer.data(), buffer.size());
    inputEnded_ = count <= 0;
    input_.append(buffer.data(), inputEnded_ ? 0 : count);
  }
  Words words(input_.substr(0, end));
  input_.erase(0, end + 1);
  return words;
}

void Channel::send(std::string_view lines) const {
  while (!lines.empty()) {
    const ssize_t count = write(output_, lines.data(), lines.size());
    if (count < 0 && errno != EINTR) {
      throw std::system_error(errno, std::generic_category(), "cannot report");
    }
    lines.remove_prefix(count < 0 ? 0 : count);
  }
}

bool Channel::abandoned() const {
  return inputEnded_ || getppid() != parent_;
}

}  // namespace canseal::sim
