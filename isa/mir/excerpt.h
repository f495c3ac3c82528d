/* A few lines of difference between two versions of a function. */
#pragma once

#include "isa/mir/mir.h"

/* The change nearest to the instruction of `after` that has `line`, which gets a ">". With no `before`, its context. */
const char *change_excerpt(Arena *arena, const Function *before, const Function *after, u32 line);
/* The same for lines of any text: each change, with the lines around it. */
const char *text_excerpt(Arena *arena, Strings before, Strings after);
