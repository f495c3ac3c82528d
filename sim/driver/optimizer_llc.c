/* The user's llc as an optimizer. Its stages are its passes. */
#include "isa/mir/print.h"
#include "isa/mir/query.h"
#include "isa/mir/read.h"
#include "sim/driver/llc/cache.h"
#include "sim/driver/optimizers.h"
#include "sim/hazards/waits.h"
#include "traces/identity.h"

#include <stdlib.h>

typedef struct {
    Optimizer base;
    Llc llc;
} LlcOptimizer;

typedef struct {
    Compilation base;
    LlcCache *cache; /* NULL where the file could not be read */
} LlcCompilation;

static LlcCache *cache_of(const Compilation *compilation) { return ((const LlcCompilation *)compilation)->cache; }

static Compilation *open_text(const Optimizer *optimizer, const Llc *llc, InputFile file)
{
    LlcCompilation *self = compilation_new(optimizer, file.path, sizeof *self);

    self->cache = llc_cache_new(llc, file.path, file.text, file.length);
    const LlcInput *input = &self->cache->input;
    self->base.error = input->error;
    self->base.warning = input->warning;
    self->base.source = input->source;
    self->base.ir_text = input->source ? NULL : input->text;
    self->base.functions = input->functions;
    return &self->base;
}

static Compilation *open_file(const Optimizer *optimizer, InputFile file)
{
    const Llc *llc = &((const LlcOptimizer *)optimizer)->llc;
    const char *failure;
    Compilation *compilation;

    if (file.text)
        return open_text(optimizer, llc, file);
    char *text = read_input_file(file.path, &file.length, &failure);
    if (text) {
        compilation = open_text(optimizer, llc, (InputFile){file.path, text, file.length});
    } else {
        compilation = compilation_new(optimizer, file.path, sizeof(LlcCompilation));
        compilation->error = arena_printf(&compilation->arena, "%s: error: %s", file.path, failure);
    }
    free(text);
    return compilation;
}

/* Else every thread that took one of the file's functions would wait for it. */
static void compile_first_reference(LlcCache *cache, const char *function)
{
    const char *name;

    for (u32 i = 0; i < llc_reference_count(cache, false); i++)
        if (llc_reference(cache, i, function, &name).module)
            return;
}

static void prepare(Compilation *compilation)
{
    LlcCache *cache = cache_of(compilation);
    const Snapshot result = llc_result(cache);
    const LlcFailure failure = result.failure;

    if (failure.kind == LLC_UNREADABLE)
        compilation->error = failure.reason;
    else if (failure.kind == LLC_REFUSED || (failure.kind && !compilation->functions.count))
        compilation->error = arena_printf(&compilation->arena, "%s: error: %s", compilation->path, failure.reason);
    if (failure.kind == LLC_REFUSED && failure.needs_no_function)
        compilation->refusal = failure.reason;
    if (compilation->error || !result.module)
        return;
    EACH(function, result.module->functions)
        if ((*function)->blocks.count && !input_defines(&cache->input, (*function)->name))
            PUSH(&compilation->arena, compilation->unlisted, (*function)->name);
    if (compilation->functions.count)
        compile_first_reference(cache, compilation->functions.at[0]);
}

static void close_file(Compilation *compilation) { llc_cache_free(cache_of(compilation)); }

static Failure failure_of(const Transformation *t, LlcFailure failure)
{
    static const FailureKind kinds[] = {[LLC_CRASHED] = FAILURE_CRASHED,
                                        [LLC_HUNG] = FAILURE_HUNG,
                                        [LLC_REFUSED] = FAILURE_REFUSED,
                                        [LLC_UNREADABLE] = FAILURE_NO_CODE,
                                        [LLC_GAVE_NOTHING] = FAILURE_NO_CODE};
    Failure found = {kinds[failure.kind], failure.reason, .signature = failure.signature,
                     .needs_no_function = failure.needs_no_function};

    if (failure.kind == LLC_REFUSED)
        found.error = arena_printf(t->arena, "%s: error: in '%s': %s", t->compilation->path, t->name, failure.reason);
    return found;
}

static void transform(Transformation *t)
{
    LlcCache *cache = cache_of(t->compilation);
    const LlcFailure failure = llc_function_failure(cache, t->name);

    if (!failure.kind) {
        t->result = snapshot_function(llc_result(cache), t->name);
        return;
    }
    t->failure = failure_of(t, failure);
    if (!cache->input.source)
        t->target = input_target(t->arena, &cache->input, t->name);
}

static bool emit(Transformation *t)
{
    Snapshot emitted;

    if (!llc_emission(cache_of(t->compilation), &emitted))
        return false;
    t->result = snapshot_function(emitted, t->name);
    t->failure = failure_of(t, snapshot_failure(emitted, t->name));
    if (!t->result && !t->failure.kind)
        t->failure = (Failure){FAILURE_NO_CODE, "the emitted code lacks this function"};
    return true;
}

static bool is_translated(const Function *function) { return !function->failed_isel && function->blocks.count; }

static bool has_generic_code(const Function *function)
{
    EACH_INST(inst, function)
        if (inst_is_generic(inst))
            return true;
    return false;
}

static bool reference(Transformation *t, u32 index, Reference *found)
{
    LlcCache *cache = cache_of(t->compilation);

    if (index >= llc_reference_count(cache, !has_generic_code(t->result)))
        return false;
    *found = (Reference){0};
    const Snapshot snapshot = llc_reference(cache, index, t->name, &found->name);
    const Function *function = snapshot_function(snapshot, t->name);
    if (function && (cache->input.source || is_translated(function)))
        found->function = function;
    else
        found->absence =
            arena_printf(t->arena, "there is no reference: %s",
                         snapshot_failure(snapshot, t->name).reason ?: "llc did not translate the function");
    return true;
}

static Stages stages(Transformation *t)
{
    const LlcPipeline pipeline = llc_pipeline(cache_of(t->compilation));
    Stages all = {0};

    EACH(pass, pipeline)
        PUSH(t->arena, all,
             {pass->name, equals(pass->name, "amdgpu-isel") || equals(pass->name, "irtranslator"),
              duties_of_pass(pass->name), pass->is_on_ir});
    return all;
}

static const Function *code_after(Transformation *t, u32 stage)
{
    LlcCache *cache = cache_of(t->compilation);
    return snapshot_function(llc_after(cache, llc_pipeline(cache).at[stage]), t->name);
}

static bool lacks_every_wait(const Function *function)
{
    Arena scratch = {0};

    EACH_INST(inst, function)
        if (operation_waits(inst->opcode->id))
            return false;
    const bool lacks_waits = survey_waits(&scratch, function).missing.count;
    arena_free(&scratch);
    return lacks_waits;
}

/* Listing the passes takes a run of llc. Flags that run them all spare it, unless the result belies them. */
static Duties duties_started(Transformation *t)
{
    const Strings flags = cache_of(t->compilation)->input.llc.flags;
    const bool runs_all =
        *llc_default_stop(flags) && !llc_flag(flags, "start-before") && !llc_flag(flags, "start-after");
    Duties all = 0;

    if (function_names_virtual_registers(t->result))
        return 0;
    if (runs_all && !lacks_every_wait(t->result))
        return OWES_ALL;
    const Stages listed = stages(t);
    EACH(stage, listed)
        all |= stage->starts;
    return all;
}

static Owed owed(Transformation *t, const Function *original)
{
    return owed_after_passes(original, t->result, duties_started(t));
}

const Optimizer *optimizer_of_llc(Arena *arena, Llc llc)
{
    static const OptimizerMethods methods = {.open = open_file,
                                             .prepare = prepare,
                                             .close = close_file,
                                             .transform = transform,
                                             .reference = reference,
                                             .stages = stages,
                                             .code_after = code_after,
                                             .owed = owed,
                                             .emit = emit};
    LlcOptimizer *self = NEW(arena, LlcOptimizer, 1);
    char *flags = llc_flags_text(llc.flags.at, llc.flags.count, llc.attributes);

    *self = (LlcOptimizer){{&methods, arena_printf(arena, "%s", flags), .reads_ir = true}, llc};
    free(flags);
    return &self->base;
}
