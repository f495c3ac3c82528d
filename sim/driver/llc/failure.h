/* What it means when a run of llc fails. */
#pragma once

#include "sim/driver/llc/invoke.h"

typedef enum {
    LLC_SUCCEEDED,
    LLC_CRASHED,
    LLC_HUNG,
    LLC_REFUSED,      /* with a message, or by ignoring the target */
    LLC_UNREADABLE,   /* the input is invalid; the reason starts with its place */
    LLC_GAVE_NOTHING, /* neither code nor a reason */
} LlcFailureKind;

typedef struct {
    LlcFailureKind kind;
    const char *reason;
    const char *signature;  /* the reason, less what depends on the function */
    const char *function;   /* the one that llc names, or NULL */
    bool is_fatal_error;    /* "LLVM ERROR", which llc uses for wrong flags too */
    bool needs_no_function; /* llc fails so even where the module has none */
} LlcFailure;

LlcFailure llc_failure_of(Arena *arena, const Llc *llc, const char *path, const Process *process);
