/* Liveness of every 32-bit word of every register. Words below UNIT_COUNT are the physical units. */
#pragma once

#include "isa/mir/mir.h"

typedef struct {
    const Function *function;
    u32 word_count;
    u32 *first_word;                /* of each virtual register, and one past the last */
    const Operand **opening_halves; /* of each word: a write of half of it that nothing defined comes before */
    Indexes *predecessors, *live_in, *live_out;
} Liveness;

typedef struct {
    u32 first, count;
} WordRange;

Liveness liveness_compute(Arena *arena, const Function *function);

/* The words that an operand reads, and those whose earlier value it makes unreachable. */
WordRange words_read(const Liveness *liveness, const Inst *inst, const Operand *operand);
WordRange words_killed(const Liveness *liveness, const Operand *operand);
WordRange words_named(const Liveness *liveness, const Operand *operand);

/* Whether a physical unit is read after `inst` before it is written again. */
bool unit_live_after(const Liveness *liveness, const Inst *inst, u32 unit);

/* What a function that runs off its last block leaves as its result: the units that it writes explicitly and does not
 * read afterwards. */
void function_leftover_units(const Function *function, u64 units[UNIT_COUNT / 64]);
bool function_runs_off_end(const Function *function);
