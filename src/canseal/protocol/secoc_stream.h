// Sealer and Opener for SecOC.
#pragma once

#include "secoc/pdu_ends.h"
#include "secoc/profile1_ends.h"
