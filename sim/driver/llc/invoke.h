/* One run of llc. */
#pragma once

#include "sim/driver/llc/flags.h"
#include "sim/driver/llc/process.h"

enum { DEFAULT_LLC_SECONDS = 300 };

typedef struct {
    const char *program;
    Strings flags;
    const char *cpu, *attributes; /* where FLAGS has none; may be NULL */
    u32 seconds;
} Llc;

/* Asks for its version, its build and its targets. */
Process llc_describe(Arena *arena, const Llc *llc);
/* Returns NULL, with `failure`, where the program does not run. */
const char *llc_version(Arena *arena, const Llc *llc, const char **failure);
/* With the flags edited as by llc_flags_edited, and the output on standard output. */
Process llc_run(Arena *arena, const Llc *llc, const char *dropped, const char *added, const char *text, bool is_mir);
