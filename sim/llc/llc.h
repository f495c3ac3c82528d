/* One input under the user's llc, at any stage. Every stage is compiled from that input, never from llc's own MIR. */
#pragma once

#include "sim/verify/verify.h"

#include <pthread.h>

enum { DEFAULT_LLC_SECONDS = 300 };

typedef struct {
    const char *program;
    Strings flags;
    const char *cpu, *attributes; /* where FLAGS has none; may be NULL */
    u32 seconds;
} Llc;

/* The value of the last "-name=value" or "-name value"; "" for a bare flag and NULL for none. */
const char *llc_flag(Strings flags, const char *name);
/* Returns NULL, with `failure`, where the program does not run. */
const char *llc_version(Arena *arena, const Llc *llc, const char **failure);

typedef struct {
    Module *module; /* NULL on failure */
    const char *failure;
    bool is_unreadable; /* llc refused the input or the flags */
} Snapshot;

/* Safe to use from several threads. */
typedef struct {
    Arena arena;
    pthread_mutex_t lock;
    Llc llc; /* with the target filled in */
    const char *path, *text;
    size_t length;
    Module *source;       /* NULL for LLVM IR */
    Strings defined;      /* the input's functions */
    bool has_own_targets; /* each function names its processor, and no flag overrides it */
    Names snapshots;
    VEC(Module *) modules;
    const char *error; /* the input is unusable */
} Compilation;

Compilation *compilation_new(const Llc *llc, const char *path, const char *text, size_t length);
void compilation_free(Compilation *compilation);
/* Where the user's flags stop, or else as late as MIR goes. */
Snapshot compilation_result(Compilation *compilation);

typedef struct {
    const char *pass;
    const char *stop; /* the flag that ends there */
} PipelineStep;

typedef VEC(PipelineStep) Pipeline;

/* The machine passes that the function goes through. */
Pipeline compilation_pipeline(Arena *arena, Compilation *compilation, const char *function);
Snapshot compilation_after(Compilation *compilation, PipelineStep step);

/* What can stand for the input, earliest first: the input itself for MIR. `name` is NULL for that. */
u32 compilation_reference_count(const Compilation *compilation);
Snapshot compilation_reference(Compilation *compilation, u32 index, const char **name);
