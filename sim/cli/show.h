/* Results as text for people. */
#pragma once

#include "isa/base.h"
#include "traces/record.h"

typedef struct {
    bool has_colour, has_remarks;
} Style;

/* A terminal gets colour unless $NO_COLOR is set. */
bool wants_colour(FILE *out);
/* As print_name prints it. */
const char *shown_name(Arena *arena, const char *name);
void show_result(FILE *out, const Result *result, Style style);
