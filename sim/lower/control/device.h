#pragma once

#include "sim/lower/lower.h"

typedef enum { CLOCK_CYCLES, CLOCK_REAL_TIME } Clock;

/* Any hardware register but MODE. */
Val read_device_register(Lower *l, u32 id);
