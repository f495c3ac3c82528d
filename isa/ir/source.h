/* Has LLVM read IR, as text or bitcode, and prepares it as llc would. */
#pragma once

#include "isa/ir/translator.h"

typedef struct {
    const char *path;                    /* for messages */
    const char *triple, *cpu, *features; /* as llc's flags; each may be NULL */
    Strings attributes;                  /* NAME=VALUE, for each function that lacks it */
} SourceOptions;

/* Prints the message with the file's name and a place, and ends the process with status 2. */
_Noreturn void source_error(const char *path, const char *format, ...) PRINTF_LIKE(2);
/* Sets the unit's module, context, layout and system, or ends the process. */
void read_source(Unit *unit, const SourceOptions *options, const char *bytes, size_t length);
