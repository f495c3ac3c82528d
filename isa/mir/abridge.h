/* A MIR file's text without what the YAML parser, which is slow, need not see: all but the first line of each body,
 * which is read in place, and the entries of a function that repeat those of the one before. llc prints a hundred lines
 * of those. */
#pragma once

#include "isa/base.h"

typedef struct {
    size_t at;          /* in the abridged text */
    size_t start, end;  /* in the whole text */
    size_t repeated_at; /* where the function before has the same entries; 0 for a body */
} Cut;

typedef struct {
    const char *text;
    size_t length;
    VEC(Cut) cuts;
    const char *directive; /* in the whole text: the first line that starts with %, or NULL */
} Abridgement;

/* The text ends with a zero, and has no other. */
Abridgement abridge(Arena *arena, const char *text, size_t length);
/* Whether a document whose first key is at this place is one whose entries the next such may repeat. */
bool starts_plain_document(const char *text, size_t key_at);
/* The place in the whole text. `passed` counts the cuts before the last place asked for, and starts at 0. */
size_t unabridged(const Abridgement *abridgement, u32 *passed, size_t at);
