/* The file of 32-bit slots that steps work on. */
#pragma once

#include "isa/base.h"

enum { MAX_LANES = 64 };

/* Slots that every program has. The first 64 are zero, so slot 0 stands for an absent operand of either shape. */
enum {
    SLOT_ZERO = 0,
    SLOT_EXEC = MAX_LANES,
    SLOT_ALL = SLOT_EXEC + 2,
    SLOT_DRAW = SLOT_ALL + 2, /* which way errors and choices go; 0 for the exact way */
    SLOT_UNDEF,               /* what every undefined value reads as in this trial */
    SLOT_FIRST_FREE,
};

/* One 32-bit piece of a register. */
typedef struct {
    u32 slot;
    bool is_row;
} Place;
