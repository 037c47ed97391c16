// The wires on which the receiver gives its verdict.
#pragma once

#include <bench_wiring.h>

namespace bench {

extern Jumper success;
extern Jumper failure;

}  // namespace bench
