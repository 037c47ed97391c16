// The MCP2518FD's mailboxes keep the rules of the MCP2515's.
#include "mcp2518/fd_rig.h"

#define MAILBOX_NETWORKS FdNetwork
#include "mcp2515/mailbox_cases.h"
