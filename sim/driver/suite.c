#include "sim/driver/suite.h"

#include "isa/mir/read.h"
#include "sim/driver/lit/run_lines.h"
#include "sim/driver/llc/input.h"
#include "sim/driver/optimizers.h"

#include <stdlib.h>

typedef struct {
    LlcLine line;
    const char *error; /* with its place */
    bool is_plain;     /* the user named a file that has no line for llc, so it is compiled without flags */
} Entry;

struct Suite {
    Arena *arena;
    Llc llc;
    Strings features;
    Strings paths;
    VEC(Entry) entries;
};

static void add_entry(Suite *suite, const char *path, Entry entry)
{
    PUSH(suite->arena, suite->paths, path);
    PUSH(suite->arena, suite->entries, entry);
}

static bool may_name_target(Arena *arena, const char *text)
{
    const char *attributes;

    return strstr(text, "\"target-cpu\"") || run_line_processor(arena, text, &attributes);
}

/* What cannot be read gets its error when it is compiled. */
static void plan_file(Suite *suite, const char *path, bool is_named)
{
    const char *failure;
    size_t length;
    char *text = equals(path, "-") ? NULL : read_input_file(path, &length, &failure);
    const LitScript script = lit_script(suite->arena, path, text ?: "", suite->features);
    const LlcLines lines = llc_lines(suite->arena, &script);

    if (script.error)
        add_entry(suite, path, (Entry){.error = script.error});
    else if (!lines.count && (!text || (is_named && (!script.runs.count || may_name_target(suite->arena, text)))))
        add_entry(suite, path, (Entry){.is_plain = true});
    else if (!lines.count)
        add_entry(suite, path, (Entry){{.skip.kind = script.runs.count ? SKIP_NO_LLC : SKIP_NONE}});
    else
        EACH(line, lines)
            add_entry(suite, path, (Entry){*line});
    free(text);
}

Suite *suite_plan(Arena *arena, Llc llc, Strings operands)
{
    Suite *suite = NEW(arena, Suite, 1);

    *suite = (Suite){arena, llc, lit_features(arena, llc_describe(arena, &llc).output)};
    EACH(operand, operands) {
        const Strings paths = find_inputs(arena, (Strings){operand, 1}, true);
        EACH(path, paths)
            plan_file(suite, *path, equals(*path, *operand));
    }
    return suite;
}

Strings suite_paths(const Suite *suite) { return suite->paths; }

static Skip flags_skip(Arena *arena, Strings flags)
{
    const char *triple = llc_flag(flags, "mtriple"), *architecture = llc_flag(flags, "march") ?: triple;
    const char *cpu = llc_flag(flags, "mcpu") ?: triple_cpu(arena, triple);

    if (architecture && !starts_with(architecture, "amdgcn") && !starts_with(architecture, "amdgpu"))
        return (Skip){SKIP_ARCHITECTURE, architecture};
    if (!cpu)
        return (Skip){SKIP_NONE};
    if (!processor_find(cpu))
        return (Skip){SKIP_PROCESSOR, cpu};

    const char *feature =
        target_refused_feature(target_default(processor_find(cpu)), llc_flag_list(arena, flags, "mattr"));
    return (Skip){feature ? SKIP_FEATURE : SKIP_NONE, feature};
}

/* A line without a processor does not borrow another line's. */
static Skip input_skip(Arena *arena, const Llc *llc, InputFile file)
{
    if (llc_flag(llc->flags, "mcpu") || triple_cpu(arena, llc_flag(llc->flags, "mtriple")))
        return (Skip){SKIP_NONE};

    const LlcInput input = input_read(arena, llc, file.path, file.text, file.length);
    const bool has_own = triple_cpu(arena, input.triple);
    Skip skip = {SKIP_NONE};
    EACH(function, input.functions) {
        const char *cpu = input_own_processor(arena, &input, *function);
        if (!cpu && !has_own)
            skip = (Skip){SKIP_NO_PROCESSOR};
        else if (cpu && !processor_find(cpu))
            skip = (Skip){SKIP_PROCESSOR, cpu};
    }
    if (!input.functions.count && !has_own)
        skip = (Skip){SKIP_NO_PROCESSOR};
    module_free(input.source);
    return skip;
}

/* Each variant of the text is a file of its own in the results. */
static InputFile edited(Arena *arena, InputFile file, Replacements replacements)
{
    EACH(replacement, replacements) {
        const char *text = sed_apply(arena, file.text, *replacement);
        const char *kind = strrchr(file.path, '.') ?: "";
        const char *path = arena_printf(arena, "%.*s[%s=%s]%s", (int)(strlen(file.path) - strlen(kind)), file.path,
                                        replacement->from, replacement->to, kind);
        file = (InputFile){path, text, strlen(text)};
    }
    return file;
}

static void load_line(Job *job, Llc llc, const LlcLine *line)
{
    InputFile file = {job->path};
    const char *failure;
    char *text = read_input_file(job->path, &file.length, &failure);

    if (!text) {
        job->error = arena_printf(&job->arena, "%s: error: %s", job->path, failure);
        return;
    }
    file.text = text;
    file = edited(&job->arena, file, line->replacements);
    llc.flags = line->flags;
    job->skip = input_skip(&job->arena, &llc, file);
    if (!job->skip.kind)
        job_compile(job, optimizer_of_llc(&job->arena, llc), file);
    free(text);
    if (job->compilation && job->compilation->refusal) {
        job->skip = (Skip){SKIP_REFUSED, job->compilation->refusal};
        job->error = NULL;
    }
}

typedef struct {
    const Suite *suite;
    JudgeSettings settings;
} Judging;

static void load(void *context, Job *job)
{
    const Suite *suite = ((const Judging *)context)->suite;
    const Entry *entry = &suite->entries.at[job->index];

    job->run_line = entry->line.line;
    job->error = entry->error;
    job->skip = entry->line.skip.kind ? entry->line.skip : flags_skip(&job->arena, entry->line.flags);
    if (entry->is_plain)
        job_compile(job, optimizer_of_llc(&job->arena, suite->llc), (InputFile){job->path});
    else if (!job->error && !job->skip.kind)
        load_line(job, suite->llc, &entry->line);
}

static void work(void *context, const Job *job, Task *task)
{
    task_judge(task, ((const Judging *)context)->settings, job->compilation);
}

BatchTotals suite_judge(const Suite *suite, Batch batch, JudgeSettings settings, Receiver receiver)
{
    return batch_run(batch, (Worker){load, work, &(Judging){suite, settings}}, receiver);
}
