/* mirsim's own passes as an optimizer. Its stages are the passes that changed the function. */
#include "isa/mir/read.h"
#include "sim/driver/measure.h"
#include "sim/driver/optimizers.h"
#include "traces/identity.h"

#include <stdlib.h>

typedef struct {
    Optimizer base;
    Pipeline pipeline;
    TargetName target;
} PassOptimizer;

typedef struct {
    Compilation base;
    /* One or the other. */
    Module *module;
} PassCompilation;

static Compilation *open_file(const Optimizer *optimizer, InputFile file)
{
    PassCompilation *self = compilation_new(optimizer, file.path, sizeof *self);

    self->module = load_program(file, ((const PassOptimizer *)optimizer)->target);
    self->base.source = self->module;
    self->base.error = self->module->error;
    compilation_list_functions(&self->base, self->module);
    return &self->base;
}

static void close_file(Compilation *compilation) { module_free(((PassCompilation *)compilation)->module); }

static const Function *original_of(const Transformation *t)
{
    const PassCompilation *self = (const PassCompilation *)t->compilation;
    return module_find(self->module, t->name);
}

static const Pipeline *pipeline_of(const Transformation *t)
{
    return &((const PassOptimizer *)t->compilation->optimizer)->pipeline;
}

static bool record_change(void *context, const Pass *pass, const Function *function, const PassContext *done)
{
    Transformation *t = context;
    PassChange change = {pass->name, "", done->changes};

    EACH(remark, done->remarks)
        change.remarks = arena_printf(t->arena, "%sline %u: %s\n", change.remarks, remark->line, remark->text);
    change.before = t->changes.count ? LAST(t->changes).after : metrics_of(function_resources(original_of(t)));
    change.after = metrics_of(function_resources(function));
    PUSH(t->arena, t->changes, change);
    return true;
}

static void transform(Transformation *t)
{
    Function *function = transformation_clone(t, original_of(t));
    const PipelineOutcome outcome = pipeline_run(pipeline_of(t), function, t->wants_changes ? record_change : NULL, t);

    if (outcome.note)
        t->note = arena_printf(t->arena, "%s", outcome.note);
    if (outcome.error) {
        const char *error = arena_printf(t->arena, "%s", outcome.error);
        t->failure = (Failure){FAILURE_REFUSED, .reason = error, .error = error};
    } else {
        t->result = function;
    }
}

static bool reference(Transformation *t, u32 index, Reference *found)
{
    *found = (Reference){original_of(t)};
    return index == 0;
}

/* The passes, run again up to a stage. That is cheap, and spares the functions that match any copies. */
typedef struct {
    Arena *arena;
    u32 last_stage;
    Stages stages;
    Function *function;
} Rerun;

static bool add_stage(void *context, const Pass *pass, const Function *function, const PassContext *done)
{
    Rerun *rerun = context;

    (void)function, (void)done;
    PUSH(rerun->arena, rerun->stages, {pass->name});
    return rerun->stages.count <= rerun->last_stage;
}

static Rerun run_through(Transformation *t, u32 last_stage)
{
    Rerun rerun = {t->arena, last_stage, .function = transformation_clone(t, original_of(t))};

    pipeline_run(pipeline_of(t), rerun.function, add_stage, &rerun);
    return rerun;
}

static Stages stages(Transformation *t) { return run_through(t, UINT32_MAX).stages; }

static const Function *code_after(Transformation *t, u32 stage) { return run_through(t, stage).function; }

static const char *flags_of(Arena *arena, const Pipeline *pipeline)
{
    const char *list = NULL;

    EACH(pass, pipeline->list)
        list = list ? arena_printf(arena, "%s,%s", list, (*pass)->name) : (*pass)->name;
    if (pipeline->has_list && !list)
        list = "none";
    const Request *request = &pipeline->request;
    char *text = own_flags_text(list, request->has_vgpr_limit ? &request->vgpr_limit : NULL, request->waves);
    const char *flags = arena_printf(arena, "%s", text);
    free(text);
    return flags;
}

const Optimizer *optimizer_of_passes(Arena *arena, Pipeline pipeline, TargetName target)
{
    static const OptimizerMethods methods = {.open = open_file,
                                             .close = close_file,
                                             .transform = transform,
                                             .reference = reference,
                                             .stages = stages,
                                             .code_after = code_after};
    PassOptimizer *self = NEW(arena, PassOptimizer, 1);

    *self = (PassOptimizer){{&methods, flags_of(arena, &pipeline), .keeps_placeholders = true}, pipeline, target};
    return &self->base;
}
