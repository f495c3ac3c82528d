/* A file for llc: its functions, and the target to compile it for. */
#pragma once

#include "isa/mir/mir.h"
#include "sim/driver/input_file.h"
#include "sim/driver/llc/invoke.h"
#include "sim/driver/llc/outline.h"

typedef struct {
    Llc llc; /* with the target filled in */
    const char *path;
    const char *text;   /* as llc gets it */
    const char *triple; /* the file's own, or NULL */
    Module *source;     /* to free; NULL for LLVM IR */
    Outline outline;    /* of LLVM IR */
    IrModule ir;        /* likewise */
    Strings functions;
    const char *error; /* it is unusable */
    const char *warning;
} LlcInput;

LlcInput input_read(Arena *arena, const Llc *llc, const char *path, const char *text, size_t length);
bool input_defines(const LlcInput *input, const char *function);
/* The triple that llc's flags give it, or NULL. -march alone keeps the host's system, which is no GPU runtime. */
const char *input_flag_triple(const LlcInput *input);
/* The function's target-cpu, or NULL. */
const char *input_own_processor(Arena *arena, const LlcInput *input, const char *function);

/* For a function of LLVM IR of which llc has made no code. */
TargetName input_target(Arena *arena, const LlcInput *input, const char *function);
