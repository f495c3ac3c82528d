/* Which of mirsim's passes run on a function, and in what order. */
#pragma once

#include "opt/goal.h"

typedef struct {
    bool has_list; /* else each pass that suits the function runs, in the default order */
    VEC(const Pass *) list;
    Request request;
} Pipeline;

/* Each pass once; NULL past the last. */
const Pass *pass_at(u32 index);
const Pass *pass_find(const char *name, size_t length);

/* Told of each pass that changed the function. Returns whether to go on. */
typedef bool AfterChange(void *context, const Pass *pass, const Function *function, const PassContext *done);

/* Both live as long as the function, and may be NULL. */
typedef struct {
    const char *error; /* that stopped the passes */
    const char *note;  /* what came of the goal */
} PipelineOutcome;

/* Works in place. `after_change` may be NULL. */
PipelineOutcome pipeline_run(const Pipeline *pipeline, Function *function, AfterChange *after_change, void *context);
