/* A lane function as an instruction applies it: under MODE, and with its flags. */
#pragma once

#include "sim/lower/lower.h"

Val arithmetic(Lower *l, LaneId lane, Traits traits, Val a, Val b, Val c, u32 k);
