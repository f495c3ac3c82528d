/* A function's frame and stack pointer, and what else it sets up at entry. */
#pragma once

#include "sim/lower/lower.h"

void lay_out_frame(Lower *l, Routine *routine);
void enter_routine(Lower *l);
void release_frame(Lower *l);
