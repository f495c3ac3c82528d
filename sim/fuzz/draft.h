/* A function while it is being generated: its text so far, and the values that the next instruction may read. */
#pragma once

#include "isa/mir/mir.h"

typedef struct {
    Random random;
    Function *function; /* holds the registers; instructions are tried out in it, and only printed once legal */
    Arena *arena;
    FILE *out;
    Indexes values;
    u32 block, blocks;
    u32 depth; /* of control flow */
    bool has_vcc, has_scc;
} Draft;

static inline u32 draft_below(Draft *d, u32 bound) { return random_below(&d->random, bound); }

const char *draft_class(const Draft *d, u8 files, u32 bits);
u32 draft_register(Draft *d, u8 files, u32 bits);
/* Lets later instructions read the register, and returns it. */
u32 draft_offer(Draft *d, u32 vreg);
void draft_line(Draft *d, const char *format, ...) PRINTF_LIKE(2);
/* Prints "%n:class = ..." for a new register. */
u32 draft_define(Draft *d, u8 files, u32 bits, const char *format, ...) PRINTF_LIKE(4);
/* One of the values, or half of one. */
Operand draft_pick(Draft *d, u8 files, u32 bits);
const char *draft_pick_text(Draft *d, u8 files, u32 bits);
