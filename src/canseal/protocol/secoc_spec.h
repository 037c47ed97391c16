// The settings of a SecOC stream.
#pragma once

#include "secoc/pdu_spec.h"
#include "secoc/profile1_spec.h"
