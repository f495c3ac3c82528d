/* The machine passes that llc runs, and how to stop it after each. */
#pragma once

#include "sim/driver/llc/input.h"

typedef struct {
    const char *name;
    const char *stop; /* the flag that ends there */
    bool is_on_ir;
} LlcPass;

typedef VEC(LlcPass) LlcPipeline;

/* "asm" or "obj" where the flags ask for that, else NULL. */
const char *llc_emitted_type(Strings flags);
/* The flag that ends llc as late as MIR goes, or "" where its flags end it earlier. */
const char *llc_default_stop(Strings flags);
LlcPipeline llc_list_passes(Arena *arena, const LlcInput *input);
