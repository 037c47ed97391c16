// The commands of an slcan adapter: LAWICEL's, and those that the CANable 2.0 adds for CAN FD.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "slcan/can_side.h"

namespace canseal::sim::slcan {

class Interpreter {
 public:
  // Takes a received frame's line, or returns false if there is no room for it.
  using Forward = std::function<bool(const std::string&)>;

  Interpreter(Bus& bus, Forward forward);

  // The reply, or nothing if the command has to wait for frames to leave, and be given again.
  std::optional<std::string> obey(std::string_view line);

  // The rates to use where the client has chosen none.
  void setBoardsRates(Bitrates rates);

  // The channel stays as the last client left it, but does not stand in the new one's way.
  void welcomeNewClient();

 private:
  using Mode = CanSide::Mode;

  std::optional<std::string> transmit(const Frame& frame);
  std::optional<std::string> query(char command);
  bool configure(char command, std::string_view argument);
  bool open(Mode mode);
  Bitrates rates() const;
  void onFrame(const Frame& frame, Time time);

  CanSide can_;
  Forward forward_;
  Bitrates boardsRates_{500'000, 0};
  Bitrates chosen_{0, 0};  // for the next opening; 0 where the client has chosen none
  Bitrates openedWith_{0, 0};
  bool choiceUsed_ = false;
  bool inherited_ = false;  // the channel was opened by an earlier client
  bool timestamps_ = false;
};

}  // namespace canseal::sim::slcan
