#include "sim/llc/llc.h"

#include "sim/llc/process.h"

/* Whether the word is the flag, with one dash or two. `value` is what follows its "=", or NULL. */
static bool is_flag(const char *word, const char *name, const char **value)
{
    if (*word != '-')
        return false;
    word += 1 + (word[1] == '-');
    if (!skip_prefix(&word, name) || (*word && *word != '='))
        return false;
    *value = *word ? word + 1 : NULL;
    return true;
}

/* All the flag's values, in order. */
static Strings flag_values(Arena *arena, Strings flags, const char *name)
{
    Strings values = {0};
    const char *value;

    for (u32 i = 0; i < flags.count; i++)
        if (is_flag(flags.at[i], name, &value))
            PUSH(arena, values, value ? value : i + 1 < flags.count && *flags.at[i + 1] != '-' ? flags.at[i + 1] : "");
    return values;
}

const char *llc_flag(Strings flags, const char *name)
{
    Arena arena = {0};
    const Strings values = flag_values(&arena, flags, name);
    const char *last = values.count ? LAST(values) : NULL;

    arena_free(&arena);
    return last;
}

static const char *joined(Arena *arena, Strings parts, const char *separator)
{
    const char *text = NULL;

    EACH(part, parts)
        text = text ? arena_printf(arena, "%s%s%s", text, separator, *part) : *part;
    return text;
}

static Strings split(Arena *arena, const char *text, const char *separators)
{
    Strings words = {0};

    for (size_t length; *(text += strspn(text, separators)); text += length)
        PUSH(arena, words, arena_text(arena, text, length = strcspn(text, separators)));
    return words;
}

const char *llc_version(Arena *arena, const Llc *llc, const char **failure)
{
    const char *words[] = {llc->program, "--version"};
    const Process process = process_run(arena, (Strings){words, 2, 2}, "", 0, llc->seconds);
    const char *version = strstr(process.output, "LLVM version ");

    *failure = process.failure;
    return process.never_started ? NULL : version ? arena_text(arena, version, strcspn(version, "\n")) : "unknown";
}

static const char *const OUTPUT_FLAGS = "o filetype x disable-symbolication";
static const char *const STOP_FLAGS = "stop-after stop-before run-pass";

/* The user's flags less those named in `dropped`, and then `added`. */
static Strings command_line(Arena *arena, const Compilation *c, const char *dropped, const char *added)
{
    const Strings names = split(arena, arena_printf(arena, "%s %s", OUTPUT_FLAGS, dropped), " "), flags = c->llc.flags;
    const Strings more =
        split(arena, arena_printf(arena, "%s -x %s -o - -disable-symbolication", added, c->source ? "mir" : "ir"), " ");
    Strings words = {0};

    PUSH(arena, words, c->llc.program);
    for (u32 i = 0; i < flags.count; i++) {
        const char *value = "";
        bool drops = false;
        EACH(name, names)
            drops |= is_flag(flags.at[i], *name, &value);
        if (!drops)
            PUSH(arena, words, flags.at[i]);
        else if (!value && i + 1 < flags.count && (*flags.at[i + 1] != '-' || equals(flags.at[i + 1], "-")))
            i++;
    }
    EACH(word, more)
        PUSH(arena, words, *word);
    return words;
}

static const char *first_complaint(Arena *arena, const char *errors)
{
    static const char *const marks[] = {"Bad machine code", "LLVM ERROR", "error:", "Assertion", "Running pass '"};

    for (u32 i = 0; i < COUNT(marks); i++) {
        const char *at = strstr(errors, marks[i]);
        for (const char *later = at; later && i + 1 == COUNT(marks); later = strstr(later + 1, marks[i]))
            at = later;
        if (at) {
            errors = at;
            break;
        }
    }
    return arena_text(arena, errors, MIN(strcspn(errors, "\n"), 300U));
}

/* Unlike llc's other float options, this one leaves no attribute in what it prints. */
static void keep_module(Compilation *c, Module *module)
{
    PUSH(&c->arena, c->modules, module);
    for (u32 i = 0; equals(llc_flag(c->llc.flags, "fp-contract") ?: "", "fast") && i < module->functions.count; i++)
        module->functions.at[i]->float_flags |= FLAG_CONTRACT;
}

static Snapshot compile(Compilation *c, Strings words, const char *stage)
{
    Arena scratch = {0};
    const Process process = process_run(&scratch, words, c->text, c->length, c->llc.seconds);
    const char *place = strstr(process.errors, "<stdin>:");
    Snapshot snapshot = {0};

    if (process.failure && place && (strstr(place, " error: ") || strstr(process.errors, "error: <stdin>:")) &&
        !strstr(process.errors, "<unknown>")) {
        snapshot = (Snapshot){
            .failure = arena_printf(&c->arena, "%s%.*s", c->path, (int)MAX(strlen(place), 8U) - 8, place + 7),
            .is_unreadable = true};
    } else if (process.failure) {
        snapshot.failure = arena_printf(&c->arena, "llc %s%s%s", process.failure, *process.errors ? ": " : "",
                                        first_complaint(&scratch, process.errors));
        snapshot.is_unreadable =
            strstr(process.errors, "Unknown command line argument") || strstr(process.errors, "is not registered");
    } else {
        Module *module =
            module_parse(arena_printf(&c->arena, "%s (%s)", c->path, stage), process.output, process.output_length);
        keep_module(c, module);
        snapshot =
            !module->error && module_set_targets(module, c->has_own_targets ? NULL : c->llc.cpu, c->llc.attributes)
                ? (Snapshot){module}
                : (Snapshot){NULL, arena_printf(&c->arena, "what llc printed is no valid MIR: %.*s",
                                                (int)strcspn(module->error, "\n"), module->error)};
    }
    arena_free(&scratch);
    return snapshot;
}

static Snapshot cached(Compilation *c, const char *dropped, const char *added, const char *stage)
{
    pthread_mutex_lock(&c->lock);
    const char *key = arena_printf(&c->arena, "%s|%s", dropped, added);
    Snapshot *snapshot = names_get(&c->snapshots, key);
    if (!snapshot) {
        snapshot = NEW(&c->arena, Snapshot, 1);
        *snapshot = compile(c, command_line(&c->arena, c, dropped, added), stage);
        names_add(&c->arena, &c->snapshots, key, strlen(key), snapshot);
    }
    pthread_mutex_unlock(&c->lock);
    return *snapshot;
}

static const char *default_stop(const Compilation *c)
{
    const Strings flags = c->llc.flags;
    return llc_flag(flags, "stop-after") || llc_flag(flags, "stop-before") || llc_flag(flags, "run-pass")
               ? ""
               : "-stop-after=branch-relaxation";
}

Snapshot compilation_result(Compilation *c) { return cached(c, "", default_stop(c), "llc's output"); }

Snapshot compilation_after(Compilation *c, PipelineStep step) { return cached(c, STOP_FLAGS, step.stop, step.stop); }

static Pipeline listed_passes(Arena *arena, const char *list)
{
    const Strings names = split(arena, list, ",");
    Pipeline pipeline = {0};

    for (u32 i = 0; i < names.count; i++)
        PUSH(arena, pipeline,
             {names.at[i], arena_printf(arena, "-run-pass=%s", joined(arena, (Strings){names.at, i + 1}, ","))});
    return pipeline;
}

Pipeline compilation_pipeline(Arena *arena, Compilation *c, const char *function)
{
    const char *listed = joined(arena, flag_values(arena, c->llc.flags, "run-pass"), ",");
    Arena scratch = {0};
    Pipeline pipeline = {0};

    if (listed)
        return listed_passes(arena, listed);
    Strings words = command_line(&scratch, c, "", arena_printf(&scratch, "%s -print-after-all", default_stop(c)));
    PUSH(&scratch, words, arena_printf(&scratch, "-filter-print-funcs=%s", function));
    const char *dump = process_run(&scratch, words, c->text, c->length, c->llc.seconds).errors;
    /* A machine pass's heading is "# *** IR Dump After Its Title (its-name) ***:". */
    for (const char *at = dump; (at = strstr(at, "# *** IR Dump After ")); at++) {
        const char *open = memrchr(at, '(', strcspn(at, "\n"));
        const char *name = open ? arena_text(arena, open + 1, strcspn(open + 1, ")\n")) : NULL;
        u32 earlier = 0;
        if (!name)
            continue;
        EACH(step, pipeline)
            earlier += equals(step->pass, name);
        PUSH(arena, pipeline, {name, arena_printf(arena, "-stop-after=%s,%u", name, earlier)});
    }
    arena_free(&scratch);
    return pipeline;
}

typedef struct {
    const char *name, *dropped, *added;
} Reference;

#define PIPELINE_FLAGS "stop-after stop-before run-pass start-before start-after verify-machineinstrs "
#define SELECTOR_FLAGS PIPELINE_FLAGS "O O0 O1 O2 O3 global-isel global-isel-abort fast-isel"
#define TRANSLATE "-global-isel -global-isel-abort=0 -stop-after=irtranslator"

static const Reference references[] = {
    {"irtranslator", SELECTOR_FLAGS, TRANSLATE " -start-before=irtranslator"},
    {"irtranslator at -O0", SELECTOR_FLAGS, TRANSLATE " -O0"},
    {"finalize-isel", PIPELINE_FLAGS, "-stop-after=finalize-isel"},
};

u32 compilation_reference_count(const Compilation *c) { return c->source ? 1 : COUNT(references); }

Snapshot compilation_reference(Compilation *c, u32 index, const char **name)
{
    *name = c->source ? NULL : references[index].name;
    if (c->source)
        return (Snapshot){c->source};
    /* LDS variables have no addresses until an IR pass has laid them out. */
    if (!index && (strstr(c->text, "addrspace(3) global") || strstr(c->text, "addrspace(3) constant")))
        return (Snapshot){.failure = "the module has LDS variables"};
    return cached(c, references[index].dropped, references[index].added, *name);
}

static void add_flag(Compilation *c, const char *name, const char *value)
{
    if (value && !llc_flag(c->llc.flags, name))
        PUSH(&c->arena, c->llc.flags, arena_printf(&c->arena, "-%s=%s", name, value));
}

static void read_mir(Compilation *c)
{
    c->source = module_parse(c->path, c->text, c->length);
    keep_module(c, c->source);
    if (c->source->error || !module_set_targets(c->source, c->llc.cpu, c->llc.attributes)) {
        c->error = c->source->error;
        return;
    }
    EACH(function, c->source->functions)
        PUSH(&c->arena, c->defined, (*function)->name);
    if (c->llc.cpu || !c->defined.count)
        return;
    const Function *first = c->source->functions.at[0];
    char name[64];
    c->llc.cpu = first->target.processor->name;
    c->has_own_targets = ir_attribute(first->ir, "target-cpu", name, sizeof name);
    if (!c->has_own_targets && !c->llc.attributes)
        run_line_processor(&c->arena, c->text, &c->llc.attributes);
}

static void read_ir(Compilation *c, IrModule *ir)
{
    const char *attributes = NULL;
    const Processor *processor = run_line_processor(&c->arena, c->text, &attributes);
    char name[64];

    ir_read(&c->arena, ir, c->text);
    EACH(symbol, ir->symbols) {
        if (!(*symbol)->is_function || !(*symbol)->is_defined)
            continue;
        PUSH(&c->arena, c->defined, (*symbol)->name);
        if (!c->llc.cpu && ir_attribute(*symbol, "target-cpu", name, sizeof name)) {
            c->llc.cpu = arena_text(&c->arena, name, strlen(name));
            c->has_own_targets = true;
        }
    }
    if (!c->llc.cpu && processor) {
        c->llc.cpu = processor->name;
        c->llc.attributes = c->llc.attributes ? c->llc.attributes : attributes;
    }
    if (!c->llc.cpu)
        c->error =
            arena_printf(&c->arena, "%s:1:1: error: nothing names the target: give -mcpu among llc's flags", c->path);
}

static bool is_mir(const char *path, const char *text)
{
    return ends_with(path, ".mir") || (!ends_with(path, ".ll") && strstr(text, "\nbody:"));
}

Compilation *compilation_new(const Llc *llc, const char *path, const char *text, size_t length)
{
    Arena arena = {0};
    Compilation *c = NEW(&arena, Compilation, 1);
    const size_t mark = length >= 3 && !memcmp(text, "\xef\xbb\xbf", 3) ? 3 : 0; /* llc refuses a byte order mark */
    IrModule ir = {0};

    *c = (Compilation){arena, PTHREAD_MUTEX_INITIALIZER, *llc, path, .length = length - mark};
    c->text = arena_text(&c->arena, text + mark, c->length);
    c->llc.flags.capacity = c->llc.flags.count; /* so that adding a flag copies the list */
    c->llc.cpu = llc_flag(llc->flags, "mcpu") ?: llc->cpu;
    c->llc.attributes = joined(&c->arena, flag_values(&c->arena, llc->flags, "mattr"), ",") ?: llc->attributes;
    if (is_mir(path, c->text))
        read_mir(c);
    else
        read_ir(c, &ir);
    if (c->source && !c->error) {
        /* llc sees the text as mirsim does, with Unix line ends. */
        c->text = c->source->text;
        c->length = c->source->length;
    }
    add_flag(c, "mcpu", c->llc.cpu);
    add_flag(c, "mattr", c->llc.attributes);
    if (!(c->source ? c->source->ir.triple : ir.triple) && !llc_flag(llc->flags, "march"))
        add_flag(c, "mtriple", "amdgcn-amd-amdhsa");
    return c;
}

void compilation_free(Compilation *c)
{
    if (!c)
        return;
    EACH(module, c->modules)
        module_free(*module);
    Arena arena = c->arena;
    arena_free(&arena);
}
