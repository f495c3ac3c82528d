/* What the two sides of a comparison must agree on, and what keeps them from being compared at all. */
#pragma once

#include "sim/lower/layout.h"
#include "sim/verify/verify.h"

/* layouts[0] is the original's. */
void pair_layouts(Arena *arena, const Function *original, const Function *changed, Layout *layouts);

/* Something in the original that the new code has replaced in a way that neither of them states. */
typedef struct {
    const char *what; /* NULL for none */
    const Inst *inst; /* may be NULL */
} Obstacle;

Obstacle find_obstacle(const Program *original, const Function *changed);
Judgement judge_obstacle(Arena *arena, Obstacle obstacle, bool is_in_original);
/* A match where the new code breaks no rule more often than the original. */
Judgement judge_legality(Arena *arena, const Function *original, const Function *changed);
