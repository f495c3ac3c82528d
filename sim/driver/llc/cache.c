#include "sim/driver/llc/cache.h"

#include "isa/mir/read.h"
#include "isa/mir/translated.h"
#include "sim/driver/ir_program.h"
#include "sim/driver/llc/isolate.h"
#include "sim/driver/llc/subset.h"
#include "sim/driver/object_program.h"
#include "sim/driver/optimizer.h"

/* A way of running llc. The flags are as for llc_run. */
typedef struct {
    const char *name, *dropped, *added;
    const Module *emits; /* where llc is to print assembly or an object: the final MIR of that code */
} Recipe;

LlcFailure snapshot_failure(Snapshot snapshot, const char *function)
{
    const LlcFailure *own = names_get(&snapshot.failures, function);
    return own ? *own : snapshot.failure;
}

const Function *snapshot_function(Snapshot snapshot, const char *function)
{
    if (!snapshot.module || snapshot_failure(snapshot, function).kind)
        return NULL;
    return module_find(snapshot.module, function);
}

static void add_failure(LlcCache *c, Snapshot *snapshot, const char *function, LlcFailure failure)
{
    if (failure.kind && !names_get(&snapshot->failures, function))
        names_add(&c->arena, &snapshot->failures, function, strlen(function),
                  arena_copy(&c->arena, &failure, sizeof failure));
}

/* Unlike llc's other float options, this one leaves no attribute in what it prints. */
static void keep_module(LlcCache *c, Module *module)
{
    if (!module)
        return;
    PUSH(&c->arena, c->modules, module);
    if (!module->error)
        load_inline_assembly(module);
    if (!equals(llc_flag(c->input.llc.flags, "fp-contract") ?: "", "fast"))
        return;
    EACH(function, module->functions)
        (*function)->float_flags |= FLAG_CONTRACT;
}

static Module *parse(const LlcCache *c, const char *path, const char *text, size_t length)
{
    Module *module = module_parse(path, text, length);

    if (!module->error)
        module_set_targets(module, c->input.llc.cpu, c->input.llc.attributes);
    return module;
}

static LlcFailure unusable_output(Arena *arena, const Module *module)
{
    const char *line = arena_text(arena, module->error, strcspn(module->error, "\n"));

    return (LlcFailure){LLC_GAVE_NOTHING, arena_printf(arena, "mirsim cannot use what llc printed: %s", line)};
}

/* The caller owns the module. */
static Snapshot compile(LlcCache *c, Recipe recipe, const char *text)
{
    const LlcInput *input = &c->input;
    Arena scratch = {0};
    const Process process = llc_run(&scratch, &input->llc, recipe.dropped, recipe.added, text, input->source);
    Snapshot snapshot = {.failure = llc_failure_of(&c->arena, &input->llc, input->path, &process)};

    if (!snapshot.failure.kind && recipe.emits)
        snapshot.module = load_emitted((InputFile){arena_printf(&scratch, "%s (%s)", input->path, recipe.name),
                                                   process.output, process.output_length, recipe.emits});
    else if (!snapshot.failure.kind)
        snapshot.module = parse(c, arena_printf(&scratch, "%s (%s)", input->path, recipe.name), process.output,
                                process.output_length);
    if (snapshot.module && snapshot.module->error) {
        snapshot.failure = unusable_output(&c->arena, snapshot.module);
        module_free(snapshot.module);
        snapshot.module = NULL;
    }
    arena_free(&scratch);
    return snapshot;
}

/* Runs of llc on parts of the text. */
typedef struct {
    LlcCache *cache;
    Recipe recipe;
    Subsets subsets;
    LlcFailure of_whole;
    Arena arena; /* of the last text */
    const char *text;
    Snapshot last;
} Attempts;

static LlcFailure attempt(void *context, const bool *is_kept)
{
    Attempts *attempts = context;
    Arena arena = {0};
    const char *text = subset_text(&arena, &attempts->subsets, is_kept);

    if (!attempts->text || !equals(text, attempts->text)) {
        module_free(attempts->last.module);
        attempts->last = equals(text, attempts->cache->text) ? (Snapshot){.failure = attempts->of_whole}
                                                             : compile(attempts->cache, attempts->recipe, text);
    }
    arena_free(&attempts->arena);
    attempts->arena = arena;
    attempts->text = text;
    return attempts->last.failure;
}

/* Later stages must see the same module as the result. */
static void narrow_input(LlcCache *c, const char *text)
{
    c->text = arena_printf(&c->arena, "%s", text);
    if (!c->source)
        return;
    c->source = parse(c, c->input.path, text, strlen(text));
    keep_module(c, c->source);
}

/* A caller's reference would make an outside call where its result runs the callee. */
static void withhold_callers(LlcCache *c, Snapshot *snapshot, const Subsets *subsets)
{
    const Strings affected = subset_affected(&c->arena, subsets);

    EACH(function, affected)
        add_failure(c, snapshot, *function, (LlcFailure){LLC_GAVE_NOTHING, "llc fails on a function that it uses"});
}

static Snapshot compile_survivors(LlcCache *c, Recipe recipe, LlcFailure of_whole, bool is_result)
{
    Attempts attempts = {c, recipe, subsets_of(&c->arena, c->text, c->source), of_whole};
    const Strings functions = attempts.subsets.functions;
    LlcFailure *failures = NEW(&c->arena, LlcFailure, functions.count);
    bool *is_kept = NEW(&c->arena, bool, functions.count), has_survivors = false;
    Snapshot snapshot = {.failure = isolate(&c->arena, functions, of_whole, attempt, &attempts, failures)};

    for (u32 i = 0; i < functions.count; i++) {
        is_kept[i] = !snapshot.failure.kind && !failures[i].kind;
        has_survivors |= is_kept[i];
        add_failure(c, &snapshot, functions.at[i], failures[i]);
    }
    if (has_survivors) {
        /* If they fail together after all, that is no one's verdict. */
        if (attempt(&attempts, is_kept).kind)
            snapshot.failure = (LlcFailure){LLC_GAVE_NOTHING, attempts.last.failure.reason};
        snapshot.module = attempts.last.module;
        if (is_result)
            narrow_input(c, attempts.text);
        else
            withhold_callers(c, &snapshot, &attempts.subsets);
    } else {
        module_free(attempts.last.module);
    }
    arena_free(&attempts.arena);
    return snapshot;
}

/* They have no addresses until an IR pass has laid them out, and that depends on which functions there are. */
static bool has_lds_variables(const LlcCache *c)
{
    return strstr(c->text, "addrspace(3) global") || strstr(c->text, "addrspace(3) constant");
}

/* llc gives these to each function that lacks them (CommandFlags.cpp, setFunctionAttributes). */
static Strings attributes_of_flags(Arena *arena, Strings flags)
{
    static const char *const switches[] = {"no-nans-fp-math", "no-infs-fp-math", "no-signed-zeros-fp-math",
                                           "approx-func-fp-math", "unsafe-fp-math"};
    static const char *const modes[] = {"denormal-fp-math", "denormal-fp-math-f32"};
    Strings attributes = {0};

    for (u32 i = 0; i < COUNT(switches); i++)
        if (llc_flag_is_on(flags, arena_printf(arena, "enable-%s", switches[i])))
            PUSH(arena, attributes, arena_printf(arena, "%s=true", switches[i]));
    for (u32 i = 0; i < COUNT(modes); i++)
        if (llc_flag(flags, modes[i]))
            PUSH(arena, attributes, arena_printf(arena, "%s=%s", modes[i], llc_flag(flags, modes[i])));
    return attributes;
}

/* mirsim's own translation of IR, with the target and the attributes that llc's flags give it. */
static Snapshot translate(LlcCache *c, const char *name, const char *text)
{
    const Llc *llc = &c->input.llc;
    const IrSettings settings = {{llc->cpu, llc->attributes},
                                 input_flag_triple(&c->input),
                                 attributes_of_flags(&c->arena, llc->flags),
                                 c->release};
    Module *module = translate_ir(
        (InputFile){arena_printf(&c->arena, "%s (%s)", c->input.path, name), text, strlen(text)}, settings);

    if (!module->error && module_set_targets(module, llc->cpu, llc->attributes))
        return (Snapshot){module};
    const LlcFailure failure = {LLC_GAVE_NOTHING, arena_text(&c->arena, module->error, strcspn(module->error, "\n"))};
    module_free(module);
    return (Snapshot){.failure = failure};
}

/* Stopped among its IR passes, llc prints the IR as it then stands. */
static Snapshot translate_stage(LlcCache *c, Recipe recipe)
{
    Snapshot snapshot = compile(c, recipe, c->text);
    Module *printed = snapshot.module;
    Arena scratch = {0};

    if (printed)
        snapshot =
            translate(c, recipe.name,
                      arena_text(&scratch, printed->text + printed->ir_start, printed->ir_end - printed->ir_start));
    module_free(printed);
    arena_free(&scratch);
    return snapshot;
}

typedef enum { FOR_RESULT, FOR_REFERENCE, FOR_BLAME, FOR_EMISSION, OF_IR, OF_IR_STAGE } Purpose;

static Snapshot make_snapshot(LlcCache *c, Recipe recipe, Purpose purpose)
{
    if (purpose == OF_IR)
        return translate(c, recipe.name, c->text);
    if (purpose == OF_IR_STAGE)
        return translate_stage(c, recipe);
    Snapshot snapshot = compile(c, recipe, c->text);
    const bool may_split = purpose == FOR_RESULT || (purpose != FOR_BLAME && !has_lds_variables(c));

    if (may_split && snapshot.failure.kind && snapshot.failure.kind != LLC_UNREADABLE)
        snapshot = compile_survivors(c, recipe, snapshot.failure, purpose == FOR_RESULT);
    if (purpose == FOR_REFERENCE && snapshot.module)
        module_restore_translation(snapshot.module);
    if (purpose == FOR_RESULT && snapshot.module && snapshot.module->functions.count)
        c->release = snapshot.module->functions.at[0]->release;
    return snapshot;
}

static Snapshot cached(LlcCache *c, Recipe recipe, Purpose purpose)
{
    pthread_mutex_lock(&c->lock);
    const char *key = arena_printf(&c->arena, "%d|%s|%s", purpose, recipe.dropped, recipe.added);
    Snapshot *snapshot = names_get(&c->snapshots, key);
    if (!snapshot) {
        snapshot = NEW(&c->arena, Snapshot, 1);
        *snapshot = make_snapshot(c, recipe, purpose);
        keep_module(c, snapshot->module);
        names_add(&c->arena, &c->snapshots, key, strlen(key), snapshot);
    }
    pthread_mutex_unlock(&c->lock);
    return *snapshot;
}

Snapshot llc_result(LlcCache *c)
{
    return cached(c, (Recipe){"llc's output", "", llc_default_stop(c->input.llc.flags)}, FOR_RESULT);
}

LlcFailure llc_function_failure(LlcCache *c, const char *function)
{
    const Snapshot result = llc_result(c);
    const LlcFailure failure = snapshot_failure(result, function);
    const Function *code = snapshot_function(result, function);

    if (failure.kind)
        return failure;
    if (!code)
        return (LlcFailure){LLC_GAVE_NOTHING, "llc's output lacks this function"};
    if (!c->source && !code->blocks.count)
        return (LlcFailure){LLC_GAVE_NOTHING, "llc stopped before it made any machine code"};
    return failure;
}

bool llc_emission(LlcCache *c, Snapshot *emitted)
{
    const Strings flags = c->input.llc.flags;
    const char *type = llc_emitted_type(flags);

    if (!*llc_default_stop(flags) || !type)
        return false;
    const Recipe recipe = {"emitted code", "", equals(type, "asm") ? "-filetype=asm" : "-filetype=obj",
                           llc_result(c).module};
    *emitted = cached(c, recipe, FOR_EMISSION);
    return true;
}

#define STOP_FLAGS "stop-after stop-before run-pass passes "

Snapshot llc_after(LlcCache *c, LlcPass pass)
{
    return cached(c, (Recipe){pass.stop, STOP_FLAGS, pass.stop}, pass.is_on_ir ? OF_IR_STAGE : FOR_BLAME);
}

LlcPipeline llc_pipeline(LlcCache *c)
{
    pthread_mutex_lock(&c->lock);
    if (!c->has_pipeline)
        c->pipeline = llc_list_passes(&c->arena, &c->input);
    c->has_pipeline = true;
    pthread_mutex_unlock(&c->lock);
    return c->pipeline;
}

#define PIPELINE_FLAGS STOP_FLAGS "start-before start-after verify-machineinstrs "
/* The new pass manager has no GlobalISel. */
#define SELECTOR_FLAGS PIPELINE_FLAGS "O O0 O1 O2 O3 global-isel global-isel-abort fast-isel enable-new-pm"
#define TRANSLATE "-global-isel -global-isel-abort=0 -stop-after=irtranslator"

enum { THE_IR_ITSELF, IR_WITH_LDS_PLACED, BEFORE_IR_PASSES, UNOPTIMIZED, AFTER_SELECTION };

static const Recipe references[] = {
    [THE_IR_ITSELF] = {IR_REFERENCE, "", ""},
    [IR_WITH_LDS_PLACED] = {"ir after LDS lowering", PIPELINE_FLAGS, "-stop-after=amdgpu-lower-module-lds"},
    [BEFORE_IR_PASSES] = {"irtranslator", SELECTOR_FLAGS, TRANSLATE " -start-before=irtranslator"},
    [UNOPTIMIZED] = {"irtranslator at -O0", SELECTOR_FLAGS, TRANSLATE " -O0"},
    [AFTER_SELECTION] = {"finalize-isel", PIPELINE_FLAGS, "-stop-after=finalize-isel"},
};

u32 llc_reference_count(const LlcCache *c, bool is_selected)
{
    if (c->source)
        return 1;
    return is_selected ? COUNT(references) : AFTER_SELECTION;
}

Snapshot llc_reference(LlcCache *c, u32 index, const char *function, const char **name)
{
    *name = c->source ? NULL : references[index].name;
    if (c->source)
        return (Snapshot){c->source};
    if (index == BEFORE_IR_PASSES && has_lds_variables(c))
        return (Snapshot){.failure = {LLC_GAVE_NOTHING, "the module has LDS variables"}};
    if (index == THE_IR_ITSELF)
        return cached(c, references[index], OF_IR);
    if (index != IR_WITH_LDS_PLACED)
        return cached(c, references[index], FOR_REFERENCE);
    const Function *translated = snapshot_function(cached(c, references[THE_IR_ITSELF], OF_IR), function);
    if (!translated || !translated->origin.places_lds)
        return (Snapshot){.failure = {LLC_GAVE_NOTHING, "there is no LDS to place"}};
    return cached(c, references[index], OF_IR_STAGE);
}

LlcCache *llc_cache_new(const Llc *llc, const char *path, const char *text, size_t length)
{
    Arena arena = {0};
    LlcCache *c = NEW(&arena, LlcCache, 1);

    *c = (LlcCache){arena, PTHREAD_MUTEX_INITIALIZER};
    c->input = input_read(&c->arena, llc, path, text, length);
    c->text = c->input.text;
    c->source = c->input.source;
    keep_module(c, c->source);
    return c;
}

void llc_cache_free(LlcCache *c)
{
    if (!c)
        return;
    EACH(module, c->modules)
        module_free(*module);
    Arena arena = c->arena;
    arena_free(&arena);
}
