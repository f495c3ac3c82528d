/* A stencil, read and made ready to copy. */
#pragma once

#include "isa/names.h"
#include "sim/exec/jit/stencil.h"

typedef VEC(u8) Code;

typedef struct {
    Stencil *stencil;
    Code code;
    VEC(struct Mention {
        u32 instruction; /* where it starts */
        u8 field;
        u8 port;
    }) mentions;
    u32 hole_at; /* 0 where it has none */
    u32 ports;   /* a bit for each that it names */
    u32 scratch; /* a bit for the number of each other vector or mask register that it may write */
} Snippet;

typedef struct {
    Arena *arena;
    const Stencils *stencils;
    Names by_stencil;
} Snippets;

/* Its code is empty if the stencil cannot be copied, as when it has a branch or a call. */
const Snippet *snippet_of(Snippets *snippets, Stencil *stencil);
/* Writes its code, with a register for each port. */
void snippet_copy(const Snippet *snippet, const u8 *registers, u32 hole, u8 *to);
