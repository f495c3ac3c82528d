/* A pair of files as an optimizer: the second holds the results, which pair with the originals by name. */
#include "isa/mir/read.h"
#include "sim/driver/object_program.h"
#include "sim/driver/optimizers.h"

typedef struct {
    Optimizer base;
    const char *changed_path;
    TargetName target;
} PairOptimizer;

typedef struct {
    Compilation base;
    Module *original, *changed;
} PairCompilation;

/* The new code is judged on the original's target: llc's output has lost the RUN line that named it. */
static void set_changed_targets(const PairCompilation *self, TargetName target)
{
    if (!self->original->functions.count) {
        module_set_targets(self->changed, target.cpu, target.attributes);
        return;
    }
    EACH(function, self->changed->functions) {
        const Function *peer = module_find(self->original, (*function)->name) ?: self->original->functions.at[0];
        if (!(*function)->emission)
            (*function)->target = peer->target;
    }
}

/* One object can tell another nothing. */
static const Module *as_peer(const Module *module)
{
    return module->error || !module->functions.count || module->functions.at[0]->emission ? NULL : module;
}

static const char *errors_of(Arena *arena, const Module *original, const Module *changed)
{
    if (original->error && changed->error)
        return arena_printf(arena, "%s\n%s", original->error, changed->error);
    return original->error ?: changed->error;
}

static Compilation *open_file(const Optimizer *optimizer, InputFile file)
{
    const PairOptimizer *pair = (const PairOptimizer *)optimizer;
    PairCompilation *self = compilation_new(optimizer, file.path, sizeof *self);
    Compilation *compilation = &self->base;

    self->original = load_program(file, pair->target);
    self->changed = read_program((InputFile){pair->changed_path, .peer = as_peer(self->original)},
                                 target_of_first(&compilation->arena, self->original, pair->target));
    if (!self->original->error && !self->changed->error) {
        set_changed_targets(self, pair->target);
        load_inline_assembly(self->changed);
    }
    compilation->source = self->original;
    compilation->error = errors_of(&compilation->arena, self->original, self->changed);
    if (compilation->error)
        return compilation;
    compilation_list_functions(compilation, self->original);
    EACH(function, self->changed->functions)
        if (!module_find(self->original, (*function)->name))
            PUSH(&compilation->arena, compilation->functions, (*function)->name);
    return compilation;
}

static void close_file(Compilation *compilation)
{
    const PairCompilation *self = (const PairCompilation *)compilation;

    module_free(self->original);
    module_free(self->changed);
}

static void transform(Transformation *t)
{
    t->result = module_find(((const PairCompilation *)t->compilation)->changed, t->name);
    if (!t->result)
        t->failure = (Failure){FAILURE_NO_CODE, "only the original has this function"};
}

static bool reference(Transformation *t, u32 index, Reference *found)
{
    *found =
        (Reference){module_find(t->compilation->source, t->name), .absence = "only the new code has this function"};
    if (found->function && found->function->origin.is_ir)
        found->name = IR_REFERENCE;
    return index == 0;
}

/* All that happened between the two files is one stage without a name. */
static Stages stages(Transformation *t)
{
    Stages only = {0};

    PUSH(t->arena, only, {.pass = NULL});
    return only;
}

static const Function *code_after(Transformation *t, u32 stage)
{
    (void)stage;
    return t->result;
}

static Owed owed(Transformation *t, const Function *original)
{
    return original ? owed_by_appearance(original, t->result) : (Owed){0};
}

const Optimizer *optimizer_of_pair(Arena *arena, const char *changed_path, TargetName target)
{
    static const OptimizerMethods methods = {.open = open_file,
                                             .close = close_file,
                                             .transform = transform,
                                             .reference = reference,
                                             .stages = stages,
                                             .code_after = code_after,
                                             .owed = owed};
    PairOptimizer *self = NEW(arena, PairOptimizer, 1);

    *self = (PairOptimizer){{&methods}, changed_path, target};
    return &self->base;
}
