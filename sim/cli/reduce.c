/* Reduces a stored alarm, or the first of a file, and writes it as a test that fails while the bug lasts. */
#include "isa/mir/read.h"
#include "sim/cli/cli.h"
#include "sim/driver/llc/input.h"
#include "sim/driver/reduction.h"
#include "sim/driver/symptom.h"
#include "traces/store.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct {
    const Result *result;
    InputFile file;
    const Language *language;
    u32 trials; /* that were asked for */
} Alarm;

/* The words that choose the result's optimizer and target, as a command takes them after its file. */
static Strings configuration_of(Arena *arena, const Result *result)
{
    const Processor *processor = processor_find(result->mcpu);
    const Strings flags = split_text(arena, result->flags, " ");
    const bool has_usual_features =
        !processor || !result->mattr || equals(result->mattr, target_attributes(arena, target_default(processor)));
    Strings words = {0};

    if (!result->is_own)
        PUSH(arena, words, "--");
    PUSH(arena, words, arena_printf(arena, "-mcpu=%s", result->mcpu));
    if (!has_usual_features && !llc_flag(flags, "mattr"))
        PUSH(arena, words, arena_printf(arena, "-mattr=%s", result->mattr));
    EACH(flag, flags)
        if (!equals(*flag, "--passes=default"))
            PUSH(arena, words, *flag);
    return words;
}

static void configure(Arena *arena, Options *configured, const Options *given, const Result *result)
{
    const Strings configuration = configuration_of(arena, result);
    VEC(char *) words = {0};

    PUSH(arena, words, arena_printf(arena, "reduce"));
    PUSH(arena, words, arena_printf(arena, "FILE"));
    if (!result->is_own) {
        PUSH(arena, words, arena_printf(arena, "--llc=%s", given->llc.program));
        PUSH(arena, words, arena_printf(arena, "--timeout=%" PRIu64, given->llc_seconds));
    }
    EACH(word, configuration)
        PUSH(arena, words, arena_printf(arena, "%s", *word));
    options_parse(configured, &command_reduce, (int)words.count, words.at);
}

/* Quoted for lit's shell where that is needed. */
static void print_words(FILE *out, Strings words)
{
    EACH(word, words)
        fprintf(out, strpbrk(*word, "<>()|&;*?\"\\$") ? " '%s'" : " %s", *word);
}

static void print_run_lines(FILE *out, Arena *arena, const Options *options, const ReductionSettings *settings,
                            Specimen specimen, const Result *result, bool is_hang)
{
    const char *comment = settings->language->comment;

    /* Nothing would end a bare llc that hangs. */
    if (options->uses_llc && !is_hang) {
        const LlcInput input =
            input_read(arena, &options->llc, settings->language->path, specimen.text, strlen(specimen.text));
        fprintf(out, "%s RUN: llc", comment);
        print_words(out, input.llc.flags);
        fputs(" -o - %s\n", out);
        module_free(input.source);
    }
    fprintf(out, "%s RUN: mirsim %s %%s --no-db", comment, options->uses_llc ? "llc" : "check");
    if (settings->judging.seed != options->seed)
        fprintf(out, " --seed %" PRIu64, settings->judging.seed);
    if (settings->judging.trials != options->trials)
        fprintf(out, " --trials %u", settings->judging.trials);
    if (is_hang)
        fprintf(out, " --timeout %" PRIu64, options->llc_seconds);
    print_words(out, configuration_of(arena, result));
    fputc('\n', out);
}

static void print_field(FILE *out, const char *comment, const char *name, const char *value)
{
    if (value)
        fprintf(out, "%s %s %.*s\n", comment, name, (int)strcspn(value, "\r\n"), value);
}

static const char *witness_part(const json_t *example, const char *side, const char *part)
{
    return json_string_value(json_object_get(json_object_get(example, side), part));
}

static void print_witness(FILE *out, Arena *arena, const char *comment, const Result *result)
{
    json_t *example = json_loads(result->counterexample ?: "{}", 0, NULL), *value;
    const char *name;

    json_object_foreach(json_object_get(example, "inputs"), name, value)
        print_field(out, comment, "input:", arena_printf(arena, "%s = %s", name, json_string_value(value)));
    print_field(out, comment, "expected:", witness_part(example, "before", "value"));
    print_field(out, comment, "actual:", witness_part(example, "after", "value"));
    print_field(out, comment, "from:", witness_part(example, "after", "instruction"));
    json_decref(example);
}

static void print_test(FILE *out, Arena *arena, const Options *options, const ReductionSettings *settings,
                       Specimen specimen, const char *version, bool is_hang)
{
    const char *comment = settings->language->comment;
    Compilation *compilation = compile_specimen(settings, specimen);
    const Result result = judge_function(arena, settings->judging, compilation, specimen.function).result;

    print_run_lines(out, arena, options, settings, specimen, &result, is_hang);
    fprintf(out, "%s\n", comment);
    print_field(out, comment, "llc:", version);
    print_field(out, comment, "cause:", result.cause);
    print_field(out, comment, arena_printf(arena, "%s:", result.verdict), result.reason);
    print_witness(out, arena, comment, &result);
    fprintf(out, "\n%s", specimen.text + strspn(specimen.text, "\n"));
    compilation_close(compilation);
}

static const char *cause_alone(Arena *arena, const ReductionSettings *settings, Specimen specimen)
{
    Compilation *compilation = compile_specimen(settings, specimen);
    const char *cause = judge_function(arena, settings->judging, compilation, specimen.function).result.cause;

    cause = cause ? arena_printf(arena, "%s", cause) : NULL;
    compilation_close(compilation);
    return cause;
}

/* With the default seed and trials, if those show the cause too. */
static ReductionSettings plainest_settings(Arena *arena, ReductionSettings settings, const Options *defaults,
                                           Specimen specimen, const char *cause)
{
    ReductionSettings plain = settings;

    plain.judging = (JudgeSettings){defaults->seed, (u32)defaults->trials};
    if (plain.judging.seed == settings.judging.seed && plain.judging.trials == settings.judging.trials)
        return settings;
    return cause && cause_covers(cause, cause_alone(arena, &plain, specimen) ?: "") ? plain : settings;
}

static Status reduce_with(Arena *arena, const Options *given, const Options *configured, Alarm alarm)
{
    const Result *result = alarm.result;
    ReductionSettings settings = {configured->optimizer,
                                  alarm.language,
                                  target_name(configured),
                                  {given->given & WITH_SEED ? given->seed : result->seed,
                                   given->given & WITH_TRIALS ? (u32)given->trials : alarm.trials},
                                  INFINITY};
    const char *error, *version;
    Output output;

    if (!find_llc(arena, configured, &version))
        return STATUS_ERROR;
    const Specimen whole = alarm.language->extract(arena, alarm.file, result->function, settings.target, &error);
    if (!whole.text)
        return report_error(error);
    const Screening screening = screen_specimen(arena, &settings, whole);
    if (!screening.cause.kind)
        return fail("alone and with %s, '%s' does not fail: %s", version ?: "these passes", result->function,
                    screening.obstacle ?: "it matches");
    const char *cause = cause_alone(arena, &settings, whole);
    if (cause && result->cause && !equals(cause, result->cause))
        warn_user("alone, its cause is '%s', and no longer '%s'", cause, result->cause);
    const Specimen reduced = reduce_alarm(arena, &settings, whole, screening.cause, cause);
    settings = plainest_settings(arena, settings, configured, reduced, cause);
    if (!begin_output(&output, given->output ?: "-", given, given->operands))
        return STATUS_ERROR;
    print_test(output.stream, arena, configured, &settings, reduced, version, screening.cause.is_hang);
    return end_output(&output) ? STATUS_OK : STATUS_ERROR;
}

static Status reduce(Arena *arena, const Options *given, Alarm alarm)
{
    Options configured;

    configure(arena, &configured, given, alarm.result);
    const Status status = reduce_with(arena, given, &configured, alarm);
    arena_free(&configured.arena);
    return status;
}

/* Of a file of IR, the original is stored as the MIR that stood for it, which embeds the IR; or else as it was. */
static Alarm stored_alarm(Arena *arena, const StoredResult *stored)
{
    const Result *result = &stored->result;
    const char *text = result->before.program.text, *path = arena_printf(arena, "(result %" PRId64 ")", stored->id);
    const bool is_mir = starts_with(text, "---");

    /* A reference that llc made embeds the IR as its passes have left it, which it may not be able to compile again. */
    if (result->reference && !equals(result->reference, "ir") && !access(result->file, R_OK)) {
        const char *failure;
        InputFile file = {result->file};
        char *bytes = read_input_file(file.path, &file.length, &failure);
        file.text = bytes ? arena_text(arena, bytes, file.length) : NULL;
        free(bytes);
        if (file.text)
            return (Alarm){result, file, &language_ir, stored->trials_asked};
    }
    if (is_mir && result->reference) {
        Module *module = module_parse(path, text, strlen(text));
        text = arena_text(arena, module->text + module->ir_start, module->ir_end - module->ir_start);
        module_free(module);
    }
    return (Alarm){result,
                   {path, text, strlen(text)},
                   is_mir && !result->reference ? &language_mir : &language_ir,
                   stored->trials_asked};
}

static Status reduce_stored(Arena *arena, const Options *options, const StoredResult *stored)
{
    const Result *result = &stored->result;

    if (!result_is_alarm(result))
        return fail("result %" PRId64 " is no alarm: its verdict is %s", stored->id, result->verdict);
    if (!result->flags || result_is_of_launch(result))
        return fail("result %" PRId64 " compares two given files, so no cut can be tried", stored->id);
    if (!result->before.program.text)
        return fail("result %" PRId64 " has no stored original: give its file instead", stored->id);
    return reduce(arena, options, stored_alarm(arena, stored));
}

static Status reduce_by_id(Arena *arena, const Options *options, u64 id)
{
    Status status = STATUS_ERROR;
    StoredResult stored;
    Database db;

    if (options->llc.flags.count || options->given & (WITH_TARGET | WITH_PASSES | WITH_FUNCTION))
        return fail("a stored result has its own function, target and flags: give none");
    if (database_open(&db, options->database, DATABASE_READ) && store_load(&db, (i64)id, NULL, NULL, &stored)) {
        status = reduce_stored(arena, options, &stored);
        stored_result_free(&stored);
    }
    return close_database(&db, status);
}

static Status reduce_first_alarm(Arena *arena, const Options *options, Compilation *compilation)
{
    const JudgeSettings judging = {options->seed, (u32)options->trials};
    const char *path = compilation->path, *obstacle = NULL;
    bool has_any = false;

    EACH(name, compilation->functions) {
        if (options->function && !equals(*name, options->function))
            continue;
        const Screening screening = screen_function(arena, judging, compilation, *name);
        has_any = true;
        obstacle = obstacle ?: screening.obstacle;
        if (!screening.cause.kind)
            continue;
        const Result result = judge_function(arena, judging, compilation, *name).result;
        const char *text = compilation->source ? compilation->source->text : compilation->ir_text;
        return reduce(arena, options,
                      (Alarm){&result,
                              {path, text, strlen(text)},
                              compilation->source ? &language_mir : &language_ir,
                              judging.trials});
    }
    if (options->function && !has_any)
        return fail("%s has no function '%s'", path, options->function);
    if (obstacle)
        return fail("nothing in %s is known to fail, and not all could be judged: %s", path, obstacle);
    return fail("nothing in %s fails, so there is nothing to reduce", path);
}

static Status reduce_file(Arena *arena, const Options *options, const char *path)
{
    const char *version;

    if (!find_llc(arena, options, &version))
        return STATUS_ERROR;
    Compilation *compilation = compilation_open(options->optimizer, (InputFile){path});
    if (!compilation->error)
        compilation_prepare(compilation);
    const Status status =
        compilation->error ? report_error(compilation->error) : reduce_first_alarm(arena, options, compilation);
    compilation_close(compilation);
    return status;
}

static Status run(const Options *options)
{
    const char *operand = options->operands.at[0];
    Arena arena = {0};
    u64 id;
    const bool is_id = parse_unsigned(operand, &id) && id && access(operand, F_OK);
    const Status status = is_id ? reduce_by_id(&arena, options, id) : reduce_file(&arena, options, operand);

    arena_free(&arena);
    return status;
}

const Command command_reduce = {"reduce",
                                "RESULT_ID | FILE [-- FLAGS]",
                                "Cut a failing function down to a few lines, and write it as a test",
                                "mirsim reduce 17 -o small.ll",
                                WITH_TARGET | WITH_FUNCTION | WITH_PASSES | WITH_TRIALS | WITH_SEED | WITH_OUTPUT |
                                    WITH_LLC | WITH_DATABASE,
                                1,
                                1,
                                run};
