/* A module's text with only some of its functions. Lines keep their numbers. */
#pragma once

#include "isa/mir/mir.h"
#include "sim/driver/llc/outline.h"

typedef struct {
    const Module *source; /* NULL for LLVM IR */
    Outline outline;      /* of the IR, or of that which the MIR embeds */
    Strings functions;
} Subsets;

Subsets subsets_of(Arena *arena, const char *text, const Module *source);
/* `is_kept` goes with `functions`. */
const char *subset_text(Arena *arena, const Subsets *subsets, const bool *is_kept);
/* The functions of LLVM IR that the last subset lacked, and those that can reach one of them. */
Strings subset_affected(Arena *arena, const Subsets *subsets);
