/* Constants of generated IR, by kind. */
#pragma once

#include "sim/fuzz/ir/types.h"

typedef unsigned __int128 u128;

/* The constants of one idiom, of which a later one may follow from the one before. */
typedef struct {
    Random *random;
    Arena *arena;
    u128 last;
} Constants;

/* `kind` is a name from the table in constants.c, or else a number as IR spells it. */
const char *constant_text(Constants *constants, const char *kind, IrType type);
