/* gfx950's conversions to and from narrow floats. */
#pragma once

#include "sim/lower/lower.h"

typedef struct {
    const Operation *row;
    Wide data[2];
    Val random, scale, old;
    u32 source_part, result_part; /* of a word, where the data or the result is less */
} Conversion;

Wide convert_elements(Lower *l, Conversion conversion);
