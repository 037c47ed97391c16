// The one register that the provisioning sketch reads, as an ATmega4809 has it.
#pragma once

#include <stdint.h>

inline struct { uint8_t BODCFG; } FUSE;
