/* What code owes the hardware. Each duty starts with the pass that discharges it, and early code has none. */
#pragma once

#include "isa/mir/mir.h"

enum {
    OWES_ORDERING = 1 << 0, /* the write-backs, waits and invalidations of its atomics and fences */
    OWES_WAITS = 1 << 1,
    OWES_HAZARDS = 1 << 2,
    OWES_ALL = OWES_ORDERING | OWES_WAITS | OWES_HAZARDS,
};

typedef u8 Duties;

/* Of the two sides of a comparison. The new code owes at least what the original does. */
typedef struct {
    Duties original, changed;
} Owed;

/* The duties that one of llc's passes starts. */
Duties duties_of_pass(const char *pass);
/* Those that the code itself shows to have begun. */
Duties duties_shown(const Function *function);
/* `known` is what the new code owes by the user's word or by the passes that ran. */
Owed duties_of_pair(const Function *original, const Function *changed, Duties known);
