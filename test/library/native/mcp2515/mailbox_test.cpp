// The mailboxes of both MCP2515 drivers.
#include "mcp2515/interrupt_rig.h"

namespace canseal::test::mailboxes {

struct PolledNetwork : Network {
  void wait(sim::Time time) { bus.advanceBy(time); }
};

template <class Net>
struct On2515 : Net {
  Status restart(BusMode mode) { return this->driver.begin(500000, mode); }
  sim::Controller& model() { return this->module.chip; }
};

}  // namespace canseal::test::mailboxes

#define MAILBOX_NETWORKS On2515<PolledNetwork>, On2515<InterruptNetwork>
#include "mcp2515/mailbox_cases.h"
