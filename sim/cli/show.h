/* Results as text for people. */
#pragma once

#include "sim/timing/timing.h"
#include "traces/record.h"

typedef struct {
    bool has_colour, has_remarks, has_flags;
} Style;

static inline const char *plural(i64 count) { return count == 1 ? "" : "s"; }
/* A terminal gets colour unless $NO_COLOR is set. */
bool wants_colour(FILE *out);
/* As print_name prints it. */
const char *shown_name(Arena *arena, const char *name);
void show_result(FILE *out, const Result *result, Style style);

enum { SPLIT_TEXT_SIZE = 64 * SPENT_KINDS };

/* Where the cycles went. The text leaves out what is zero. */
const char *cycle_split_text(char buffer[SPLIT_TEXT_SIZE], const Cycles *cycles);
json_t *cycle_split_json(const Cycles *cycles);
