// sealSecOc() and openSecOc().
#pragma once

#include "secoc/pdu_frame.h"
#include "secoc/profile1_frame.h"
