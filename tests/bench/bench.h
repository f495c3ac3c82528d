#pragma once

#include "isa/base.h"

/* Every figure is the least of so many runs, and is printed as a ratio to another from the same minute. */
enum { REPEATS = 5 };

/* Returns whether every launch gave the native result. */
bool bench_launches(const char *folder);
void bench_occupancy(const char *folder, const char *mirsim, const char *llc);
