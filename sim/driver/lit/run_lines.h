/* What a test asks of llc: the flags and the input of each of its runs, or why one cannot be checked. */
#pragma once

#include "sim/driver/lit/script.h"
#include "sim/driver/lit/sed.h"
#include "sim/driver/skip.h"

typedef struct {
    u32 line;
    Strings flags;             /* without the input and the output */
    Replacements replacements; /* that make the input from the test's text */
    Skip skip;
} LlcLine;

typedef VEC(LlcLine) LlcLines;

/* In order, less those that would only repeat an earlier one's work. */
LlcLines llc_lines(Arena *arena, const LitScript *script);
