/* A MIR file's text with only the first line of each body. Bodies are most of a file and are read in place, so the YAML
 * parser, which is slow, is spared them. */
#pragma once

#include "isa/base.h"

typedef struct {
    const char *text;
    size_t length;
    VEC(struct Cut {
        size_t at;      /* in the abridged text */
        size_t removed; /* by this cut and those before it */
    }) cuts;
    const char *directive; /* in the whole text: the first line that starts with %, or NULL */
} Abridgement;

/* The text ends with a zero, and has no other. */
Abridgement abridge(Arena *arena, const char *text, size_t length);
/* The place in the whole text. */
size_t unabridged(const Abridgement *abridgement, size_t at);
