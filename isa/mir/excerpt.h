/* A few lines of difference between two versions of a function. */
#pragma once

#include "isa/mir/mir.h"

/* The change nearest to the instruction of `after` that has `line`, which gets a ">". With no `before`, its context. */
const char *change_excerpt(Arena *arena, const Function *before, const Function *after, u32 line);
