/* The machine passes that llc runs, and how to stop it after each. */
#pragma once

#include "sim/driver/llc/input.h"

typedef struct {
    const char *pass;
    const char *stop; /* the flag that ends there */
} PipelineStep;

typedef VEC(PipelineStep) Pipeline;

/* The flag that ends llc as late as MIR goes, or "" where its flags end it earlier. */
const char *pipeline_default_stop(Strings flags);
Pipeline pipeline_of(Arena *arena, const LlcInput *input);
