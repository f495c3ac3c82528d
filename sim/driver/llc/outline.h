/* Where the functions of LLVM IR are, however it is laid out, and copies of it without some of them. */
#pragma once

#include "isa/names.h"

#include <stdio.h>

typedef struct Definition {
    const char *name;
    const char *start, *header_end, *body, *end; /* a declaration can have what comes before `header_end` */
    bool is_graphics, is_unnamed;
    bool is_removed; /* for outline_print */

    /* From outline_link. */
    VEC(struct Definition *) users;
    bool is_used_elsewhere; /* than in a function */
    bool is_aliased;
} Definition;

typedef struct {
    const char *text, *triple;
    VEC(Definition *) definitions;
    Names by_name;
} Outline;

Outline outline_of(Arena *arena, const char *text);
void outline_link(Arena *arena, Outline *outline);
/* Of a removed function, a declaration stays where it has users, or if `declares_all`. Lines keep their numbers. */
void outline_print(FILE *out, const Outline *outline, bool declares_all);
/* The text with @0 as @"0", and so on: MIR cannot tell functions without names apart. */
const char *name_unnamed_globals(Arena *arena, const char *text);
