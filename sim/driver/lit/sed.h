/* The use that tests make of sed: replacing a placeholder by other text. */
#pragma once

#include "isa/base.h"

typedef struct {
    const char *from, *to;
    bool is_global; /* else only the first in each line */
} Replacement;

typedef VEC(Replacement) Replacements;

/* Adds "s/FROM/TO/" or "s/FROM/TO/g". Returns false for any other script, and where a side is more than plain text. */
bool sed_parse(Arena *arena, const char *script, Replacements *replacements);
const char *sed_apply(Arena *arena, const char *text, Replacement replacement);
