/* One input under the user's llc, at any stage. Every stage is compiled from that input, never from llc's own MIR. */
#pragma once

#include "sim/driver/llc/failure.h"
#include "sim/driver/llc/pipeline.h"

#include <pthread.h>

typedef struct {
    Module *module;     /* NULL where no function compiled */
    LlcFailure failure; /* of the module as a whole */
    Names failures;     /* of single functions */
} Snapshot;

LlcFailure snapshot_failure(Snapshot snapshot, const char *function);
/* NULL where it failed or is absent. */
const Function *snapshot_function(Snapshot snapshot, const char *function);

/* Safe to use from several threads. */
typedef struct {
    Arena arena;
    pthread_mutex_t lock;
    LlcInput input;
    /* The input and, for MIR, its functions. llc_result takes out those that llc fails on. */
    const char *text;
    Module *source;
    Release release; /* that printed the result */
    Names snapshots;
    VEC(Module *) modules;
    LlcPipeline pipeline;
    bool has_pipeline;
} LlcCache;

/* Check `input.error`, and then ask for the result before any other stage. */
LlcCache *llc_cache_new(const Llc *llc, const char *path, const char *text, size_t length);
void llc_cache_free(LlcCache *cache);
/* Where the user's flags stop, or else as late as MIR goes. */
Snapshot llc_result(LlcCache *cache);
/* Why the result has no code for the function. */
LlcFailure llc_function_failure(LlcCache *cache, const char *function);
/* The assembly or object that the flags ask for, if they do. Only where there is a result. */
bool llc_emission(LlcCache *cache, Snapshot *emitted);

LlcPipeline llc_pipeline(LlcCache *cache);
Snapshot llc_after(LlcCache *cache, LlcPass pass);

/* What can stand for the input, earliest first: the input itself for MIR. `name` is NULL for that. Selected code
 * cannot stand for the input of a result that is not selected yet. */
u32 llc_reference_count(const LlcCache *cache, bool is_selected);
Snapshot llc_reference(LlcCache *cache, u32 index, const char *function, const char **name);
