/* A file of causes that someone has reviewed: one on each line, and comments from # on. */
#pragma once

#include "isa/names.h"

typedef struct {
    const char *cause;
    u32 line;
    bool has_occurred;
} KnownCause;

typedef struct {
    const char *path, *text;
    VEC(KnownCause *) causes; /* in the file's order */
    Names by_name;
    const char *error; /* with its place */
} KnownCauses;

KnownCauses known_read(Arena *arena, const char *path);
/* Returns whether the cause is listed, and notes that it has occurred. It may be NULL. */
bool known_meet(const KnownCauses *known, const char *cause);
