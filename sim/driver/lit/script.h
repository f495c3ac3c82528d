/* The directives of a lit test, by the rules of LLVM's Testing Guide. */
#pragma once

#include "sim/driver/lit/shell.h"

typedef struct {
    u32 line; /* where it starts */
    ShellCommands commands;
} LitRun;

typedef struct {
    VEC(LitRun) runs;
    const char *exclusion; /* the REQUIRES, UNSUPPORTED or XFAIL that rules the test out, or NULL */
    const char *error;     /* with its place */
} LitScript;

/* `features` are those that lit would offer with this build of LLVM, such as "asserts". */
LitScript lit_script(Arena *arena, const char *path, const char *text, Strings features);
/* From what `llc --version` prints. */
Strings lit_features(Arena *arena, const char *version);
