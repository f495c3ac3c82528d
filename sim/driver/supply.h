/* Where a campaign's functions come from: a generator of MIR or of LLVM IR, or changes to given IR. */
#pragma once

#include "sim/driver/language.h"
#include "sim/fuzz/steering.h"

/* One file's worth. */
typedef struct {
    Strings names;
    u64 seed; /* of the first function; each next one's is one more */
    Target target;
    Strings files;            /* to mutate */
    const Steering *steering; /* NULL where the supply has none */
    Indexes *choices;         /* to fill, for each function */
} Order;

typedef struct {
    const Language *language;
    u32 per_file;                            /* functions */
    Steering *(*new_steering)(Arena *arena); /* may be NULL */
    /* The text is NULL, with an error that has its place, where there is none. */
    InputFile (*write)(Arena *arena, const Order *order, const char **error);
} Supply;

extern const Supply supply_of_mir, supply_of_ir, supply_of_mutants;
