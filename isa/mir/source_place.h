/* The line of source code that an instruction came from, by the file's debug information. */
#pragma once

#include "isa/mir/mir.h"

typedef struct {
    const char *file;
    u32 line; /* 0 where it is not known */
} SourcePlace;

/* Inlined code has the line that it was written on. */
SourcePlace source_place(Arena *arena, const Function *function, const Inst *inst);
