/* What a campaign has found so far, by which it tells repeats before it pays for reducing them. */
#pragma once

#include "isa/names.h"
#include "sim/driver/cause.h"

/* A reduced alarm. Another is suspected of the same bug if it is of that kind and has all those operations. */
typedef struct {
    const char *kind, *operations;
    u32 repeats; /* suspects that were reduced all the same, and brought nothing new */
} Pattern;

typedef VEC(Pattern) Patterns;

typedef struct {
    Arena *arena;
    Patterns patterns;
    Names examples; /* how many each cause has */
    u32 causes;
} Haul;

/* Whether to pass over an alarm with these operations. A suspect is looked at the more rarely, the more often that was
 * in vain; `draw` is a random number. */
bool is_likely_repeat(Patterns known, Cause alarm, const char *operations, u64 draw);
/* Of a reduced alarm. Returns whether it is worth keeping: its cause is new, or has few examples and none like it. */
bool haul_add(Haul *haul, Cause alarm, const char *operations, const char *cause);
