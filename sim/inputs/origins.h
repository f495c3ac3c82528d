/* Follows a program's addresses back to where they come from. The answers only steer inputs and void trials, so they
 * need not be exact. */
#pragma once

#include "sim/step/program.h"

/* What an input must be like to serve as an address. */
typedef struct {
    u32 align;
    u32 residue; /* modulo `align`; not 0 where a constant offset is what aligns the access */
    bool is_private;
} PointerUse;

typedef struct {
    PointerUse pointer_uses[UNIT_COUNT];
    u32 largest_align, largest_promised_align;
    bool loads_pointers;
} Origins;

/* Also notes in the program's accesses, events and input steps what their addresses are made from. */
void trace_origins(Program *program, Origins *found);
/* Makes input steps that the original uses as pointers come out aligned in `program` too. */
void share_input_alignment(Program *program, const Program *original);
