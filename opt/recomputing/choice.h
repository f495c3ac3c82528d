/* Which values to recompute: those that free most for the least work, until the limit is kept. */
#pragma once

#include "opt/recomputing/recipe.h"

typedef struct {
    Recipe recipe;
    Sites sites;
    bool replaces_original; /* the sites have all its uses */
    double cost;            /* cycles, weighed by loops */
} Candidate;

typedef VEC(const Candidate *) Choices;

/* Among the first `vregs` registers. None is an ingredient of another. */
Choices choose_recipes(Arena *arena, const Survey *survey, u32 vregs);
