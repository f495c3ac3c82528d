#include "opt/pipeline.h"

/* clang-format off */
static const Pass *const default_order[] = {
    &pass_regbank_legalize,
    &pass_fold_operands,
    &pass_frame_index_to_valu,
    &pass_av_constants,
    &pass_unpack_pk,
    &pass_dce,
    &pass_expand_pseudos,
};
/* clang-format on */

const Pass *pass_at(u32 index) { return index < COUNT(default_order) ? default_order[index] : NULL; }

const Pass *pass_find(const char *name, size_t length)
{
    for (u32 i = 0; i < COUNT(default_order); i++)
        if (strlen(default_order[i]->name) == length && !memcmp(default_order[i]->name, name, length))
            return default_order[i];
    return NULL;
}

const char *pipeline_run(const Pipeline *pipeline, Function *function, AfterChange *after_change, void *context)
{
    const Pass *const *passes = pipeline->has_list ? pipeline->list.at : default_order;
    const u32 count = pipeline->has_list ? pipeline->list.count : COUNT(default_order);
    PassContext done = {.vgpr_limit = pipeline->vgpr_limit};

    for (u32 i = 0; i < count; i++) {
        if (!pipeline->has_list && !passes[i]->suits(function))
            continue;
        pass_run(passes[i], function, &done);
        if (done.error)
            return done.error;
        if (done.changes && after_change && !after_change(context, passes[i], function, &done))
            break;
    }
    return NULL;
}
