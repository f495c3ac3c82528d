/* Which of mirsim's passes run on a function, and in what order. */
#pragma once

#include "opt/pass.h"

typedef struct {
    bool has_list; /* else each pass that suits the function runs, in the default order */
    VEC(const Pass *) list;
    u32 vgpr_limit;
} Pipeline;

/* In the default order; NULL past the last. */
const Pass *pass_at(u32 index);
const Pass *pass_find(const char *name, size_t length);

/* Told of each pass that changed the function. Returns whether to go on. */
typedef bool AfterChange(void *context, const Pass *pass, const Function *function, const PassContext *done);

/* Works in place. Returns the error that stopped it, which lives as long as the function, or NULL.
 * `after_change` may be NULL. */
const char *pipeline_run(const Pipeline *pipeline, Function *function, AfterChange *after_change, void *context);
