/* The files that commands are measured on, all for BENCH_CPU. Each function writes one and returns its path. */
#pragma once

#include "isa/base.h"

#include <stdio.h>

#define BENCH_CPU "gfx942"

typedef struct {
    Arena arena;
    const char *folder;
    u32 files;
} Inputs;

/* A kind of long function. */
typedef struct {
    const char *name;
    const char *first;                    /* line, which defines %0 */
    void (*write)(FILE *out, u32 number); /* defines %number, from 1 on */
    u32 lines;                            /* that it gives */
    bool has_slots;                       /* one for each number */
} LongKind;

/* NULL past the last. */
const LongKind *long_kind(u32 index);
const char *new_path(Inputs *inputs, const char *suffix);
const char *write_long_function(Inputs *inputs, const LongKind *kind, u32 instructions);
/* As `fuzz` makes them. */
const char *write_generated_mir(Inputs *inputs, u32 functions);
const char *write_generated_ir(Inputs *inputs, u32 functions);
/* Functions that llc 22 gets wrong, each with so many instructions that have no part in that. */
const char *write_miscompiled_ir(Inputs *inputs, u32 functions, u32 padding);
const char *write_block_copy(Inputs *inputs, u32 bytes);
/* One function with this instruction, again and again under other names. */
const char *write_copies(Inputs *inputs, const char *instruction, u32 functions);
