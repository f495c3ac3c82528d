/* One run of llc, and what it means when that fails. */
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

/* Returns NULL, with `failure`, where the program does not run. */
const char *llc_version(Arena *arena, const Llc *llc, const char **failure);
/* With the flags edited as by llc_flags_edited, and the output on standard output. */
Process llc_run(Arena *arena, const Llc *llc, const char *dropped, const char *added, const char *text, bool is_mir);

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

static inline bool llc_failure_is_crash(LlcFailure failure)
{
    return failure.kind == LLC_CRASHED || failure.kind == LLC_HUNG;
}

LlcFailure llc_failure_of(Arena *arena, const Llc *llc, const char *path, const Process *process);
