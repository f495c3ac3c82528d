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

/* Of the two sides of a comparison. The original's faults excuse the new code's only under the duties of both. */
typedef struct {
    Duties original, changed;
} Owed;

/* The duties that one of llc's passes starts. */
Duties duties_of_pass(const char *pass);
/* Those that the code itself shows to have begun. */
Duties duties_shown(const Function *function);
/* Where it is known which duties the passes between the two have started. `original` may be NULL. */
Owed owed_after_passes(const Function *original, const Function *changed, Duties started);
/* Where nothing is known but the code. */
Owed owed_by_appearance(const Function *original, const Function *changed);
