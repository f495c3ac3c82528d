/* The state of a split barrier. */
#pragma once

#include "sim/lower/lower.h"

/* At a routine's entry. */
void start_unsignalled(Lower *l);
