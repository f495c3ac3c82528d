/* The option table. Each row says which commands take the option and which field it sets. */
#include "isa/mir/print.h"
#include "sim/cli/cli.h"

#include <argp.h>
#include <inttypes.h>
#include <sched.h>
#include <stdlib.h>

typedef enum {
    SETS_FLAG,
    SETS_TEXT,
    ADDS_TEXT,
    SETS_NUMBER,
    SETS_PERCENT,
    SETS_PASSES,
    SETS_SHARD,
    SETS_TOLERANCE
} Effect;

typedef struct { /* NOLINT(clang-analyzer-optin.performance.Padding): in the order that rows read best */
    u32 group;
    const char *name, *argument;
    Effect effect;
    size_t field;
    const char *help;
    u64 least, most;
    char letter;
} Row;

#define FIELD(name) offsetof(Options, name)

/* clang-format off */
static const Row rows[] = {
    {WITH_TARGET, "mcpu", "CPU", SETS_TEXT, FIELD(cpu), "The processor, for functions without a target-cpu (default: that of the file's RUN line)"},
    {WITH_TARGET, "mattr", "LIST", SETS_TEXT, FIELD(attributes), "Target features, such as +wavefrontsize64"},
    {WITH_FINAL, "final", NULL, SETS_FLAG, FIELD(is_final), "The code is ready for hardware: hold it to the rules of waits, hazards and ordering"},
    {WITH_FUNCTION, "function", "NAME", SETS_TEXT, FIELD(function), "Only this function"},
    {WITH_PASSES, "passes", "A,B", SETS_PASSES, 0, "These passes in this order, or none (default: those that suit the function)"},
    {WITH_PASSES, "vgpr-limit", "N", SETS_NUMBER, FIELD(vgpr_limit), "The VGPRs to aim for, or 0 for as few as can be had; unpack-pk acts wherever there are more", 0, 1024},
    {WITH_PASSES, "occupancy", "N", SETS_NUMBER, FIELD(waves), "The waves to aim for (default: the next step, where that is in reach)", 1, 64},
    {WITH_TRIALS, "trials", "N", SETS_NUMBER, FIELD(trials), "Inputs to compare each function on (256)", 1, 100000000},
    {WITH_SEED, "seed", "N", SETS_NUMBER, FIELD(seed), "What generated inputs depend on (1)", 0, UINT64_MAX},
    {WITH_THREADS, "jobs", "N", SETS_NUMBER, FIELD(threads), "Threads (default: one for each processor)", 1, 1024, 'j'},
    {WITH_JSON, "json", NULL, SETS_FLAG, FIELD(json), "Print one JSON object on each line"},
    {WITH_SHARD, "shard", "I/N", SETS_SHARD, 0, "Only the I-th of N parts of the functions, from 1"},
    {WITH_DATABASE, "db", "PATH", SETS_TEXT, FIELD(database), "The database (default: $MIRSIM_DB, else mirsim.db)"},
    {WITH_RECORDING, "no-db", NULL, SETS_FLAG, FIELD(no_database), "Record nothing"},
    {WITH_RECORDING, "junit", "PATH", SETS_TEXT, FIELD(junit), "Also write the results as JUnit XML"},
    {WITH_RECORDING, "quiet", NULL, SETS_FLAG, FIELD(quiet), "Do not print matches", .letter = 'q'},
    {WITH_RECORDING, "verbose", NULL, SETS_FLAG, FIELD(verbose), "Print the first few edits of each pass, why trials were set aside, and every untested line", .letter = 'v'},
    {WITH_KNOWN, "known", "FILE", SETS_TEXT, FIELD(known_path), "Alarms of the causes that this file lists are known, and do not give status 1"},
    {WITH_WRITTEN_KNOWN, "write-known", "FILE", SETS_TEXT, FIELD(written_known), "Add the causes to this file, for --known"},
    {WITH_LABEL, "label", "TEXT", SETS_TEXT, FIELD(label), "The name of the run"},
    {WITH_OUTPUT, "output", "PATH", SETS_TEXT, FIELD(output), "Write to this file", .letter = 'o'},
    {WITH_LLC, "llc", "PROG", SETS_TEXT, FIELD(llc.program), "The llc to run (default: $LLC, else llc)"},
    {WITH_LLC, "timeout", "SECONDS", SETS_NUMBER, FIELD(llc_seconds), "How long one run of llc may take (300; for fuzz, 10)", 1, 1000000},
    {WITH_BUDGET, "ir", NULL, SETS_FLAG, FIELD(fuzzes_ir), "Generate LLVM IR for llc's whole pipeline, or mutate the given files"},
    {WITH_BUDGET, "count", "N", SETS_NUMBER, FIELD(count), "Stop after so many functions (1000, without --seconds)", 1, 1000000000},
    {WITH_BUDGET, "seconds", "N", SETS_NUMBER, FIELD(seconds), "Stop after so long", 1, 100000000},
    {WITH_EXPLAIN, "explain", NULL, SETS_FLAG, FIELD(explains), "Show the pressure at each instruction, and what is live at the peak"},
    {WITH_LAUNCH, "grid", "X,Y,Z", SETS_TEXT, FIELD(launch.grid), "Workgroups in each direction (1)"},
    {WITH_LAUNCH, "block", "X,Y,Z", SETS_TEXT, FIELD(launch.block), "Work-items in a workgroup (1; a full wave for a plain function)"},
    {WITH_LAUNCH, "arg", "SPEC", ADDS_TEXT, FIELD(launch.arguments), "The next argument: i8:, i16:, i32:, i64:, f32: or f64:VALUE, in:PATH, out:PATH:BYTES or inout:IN:OUT"},
    {WITH_LAUNCH, "set", "REG=VALUE", ADDS_TEXT, FIELD(launch.settings), "A register's value at entry: a number, one for each lane with commas, or a buffer as for --arg"},
    {WITH_LAUNCH, "lds", "BYTES", SETS_NUMBER, FIELD(launch.lds_bytes), "Dynamic LDS for each workgroup (0)", 0, 160 << 10},
    {WITH_LAUNCH, "step-limit", "N", SETS_NUMBER, FIELD(launch.step_limit), "Instructions that one wave may execute (1000000000)", 1, UINT64_MAX},
    {WITH_TOLERANCE, "tolerance", "TYPE:RELATIVE", SETS_TOLERANCE, FIELD(tolerance), "Read the launch's buffers as f16, bf16, f32 or f64, and let them differ by this share; :ABSOLUTE may follow"},
    {WITH_RUNNING, "steps", NULL, SETS_FLAG, FIELD(prints_steps), "Print the steps that the function is lowered to, and run nothing"},
    {WITH_RUNNING, "timing", NULL, SETS_FLAG, FIELD(timing), "Count cycles on one compute unit, and show where they go"},
    {WITH_TRACE, "trace", "TO", ADDS_TEXT, FIELD(traces), "Record each instruction: in a .json file for Perfetto, in the database for 'db', else in a text file or '-'"},
    {WITH_TRACE, "trace-limit", "MIB", SETS_NUMBER, FIELD(trace_mebibytes), "Where a trace is cut short (256)", 1, 1 << 20},
    {WITH_QUERY, "csv", NULL, SETS_FLAG, FIELD(csv), "Print CSV"},
    {WITH_QUERY, "write", NULL, SETS_FLAG, FIELD(may_write), "Allow statements that change the database"},
    {WITH_BASELINE, "baseline", "RUN", SETS_TEXT, FIELD(baseline), "What to compare with (default: the last earlier run of the same functions)"},
    {WITH_PRUNING, "keep", "N", SETS_NUMBER, FIELD(kept), "Drop all but the latest N labels, each run without a label counting as one", 1, 1000000000},
    {WITH_THRESHOLDS, "all", NULL, SETS_FLAG, FIELD(shows_all), "Also SGPRs that cost no wave and every improvement, and in JSON the totals"},
    {WITH_THRESHOLDS, "registers", "N", SETS_NUMBER, FIELD(register_threshold), "Further registers to let pass (0)", 0, 100000},
    {WITH_THRESHOLDS, "waves", "N", SETS_NUMBER, FIELD(wave_threshold), "Lost waves of occupancy to let pass (0)", 0, 100},
    {WITH_THRESHOLDS, "cycles", "PERCENT", SETS_PERCENT, FIELD(cycle_threshold), "Further cycles to let pass (2)"},
};
/* clang-format on */

enum {
    FIRST_KEY = 256, /* above every letter */
    DEFAULT_TRACE_MEBIBYTES = 256,
    DEFAULT_CYCLE_PERCENT = 2,
    FUZZ_LLC_SECONDS = 10, /* its files take well under one, and finding a hang costs this several times */
    PERCENT_LIMIT = 1000000000,
};

static int key_of(const Row *row) { return row->letter ? row->letter : FIRST_KEY + (int)(row - rows); }

static bool parse_percent(const char *text, double *value)
{
    char *end;

    *value = strtod(text, &end);
    return end != text && (!*end || equals(end, "%")) && *value >= 0 && *value < PERCENT_LIMIT;
}

static const char *pass_names(Arena *arena)
{
    const char *names = "none";

    for (u32 i = 0; pass_at(i); i++)
        names = arena_printf(arena, "%s, %s", names, pass_at(i)->name);
    return names;
}

static const char *float_type_names(Arena *arena)
{
    const char *names = float_type_at(0)->name;

    for (u32 i = 1; float_type_at(i); i++)
        names = arena_printf(arena, "%s, %s", names, float_type_at(i)->name);
    return names;
}

static void set_passes(struct argp_state *state, Options *options, const char *list)
{
    options->pipeline = (Pipeline){.has_list = true};
    if (equals(list, "none"))
        return;
    for (const char *name = list; name; name = next_item(name)) {
        const size_t length = strcspn(name, ",");
        const Pass *pass = pass_find(name, length);
        if (!pass)
            argp_error(state, "no pass is called '%.*s'; there are: %s", (int)length, name,
                       pass_names(&options->arena));
        PUSH(&options->arena, options->pipeline.list, pass);
    }
}

static void set_shard(struct argp_state *state, Options *options, const char *text)
{
    const size_t slash = strcspn(text, "/");
    u64 shard = 0, shards = 0;

    if (!text[slash] || !parse_unsigned(arena_text(&options->arena, text, slash), &shard) ||
        !parse_unsigned(text + slash + 1, &shards) || !shard || shard > shards || shards > UINT32_MAX)
        argp_error(state, "--shard takes I/N with I from 1 to N, not '%s'", text);
    options->shard = (u32)shard;
    options->shards = (u32)shards;
}

static void apply(struct argp_state *state, Options *options, const Row *row, const char *text)
{
    void *field = (char *)options + row->field;

    options->given |= row->group;
    switch (row->effect) {
    case SETS_FLAG:
        *(bool *)field = true;
        break;
    case SETS_TEXT:
        *(const char **)field = text;
        break;
    case ADDS_TEXT:
        PUSH(&options->arena, *(Strings *)field, text);
        break;
    case SETS_NUMBER:
        if (!parse_unsigned(text, field) || *(u64 *)field < row->least || *(u64 *)field > row->most)
            argp_error(state, "--%s takes a number from %" PRIu64 " to %" PRIu64 ", not '%s'", row->name, row->least,
                       row->most, text);
        break;
    case SETS_PERCENT:
        if (!parse_percent(text, field))
            argp_error(state, "--%s takes a percentage, not '%s'", row->name, text);
        break;
    case SETS_PASSES:
        set_passes(state, options, text);
        break;
    case SETS_SHARD:
        set_shard(state, options, text);
        break;
    case SETS_TOLERANCE:
        if (!tolerance_parse(text, field))
            argp_error(state, "--%s takes TYPE:RELATIVE or TYPE:RELATIVE:ABSOLUTE, not '%s'; the types are: %s",
                       row->name, text, float_type_names(&options->arena));
        break;
    }
}

typedef struct {
    Options *options;
    const Command *command;
} Parse;

/* Whether it is among the features by which mirsim describes some target. */
static bool is_modelled(const char *feature)
{
    const char *name = feature + strspn(feature, "+-");
    Arena arena = {0};
    bool is_listed = feature_is_fixed(feature);

    for (u32 i = 0; processor_at(i); i++) {
        for (const char *sign = "+-"; *sign; sign++) {
            Target target = target_default(processor_at(i));
            target_apply_attributes(&target, arena_printf(&arena, "%c%s", *sign, name));
            const Strings listed = split_text(&arena, target_attributes(&arena, target), ",");
            EACH(each, listed)
                is_listed |= !strcasecmp(*each + 1, name);
        }
    }
    arena_free(&arena);
    return is_listed;
}

/* Where no llc runs, nothing else would notice a mistyped one. */
static void warn_of_ignored_features(Options *options)
{
    const Strings features = split_text(&options->arena, options->attributes ?: "", ",");

    EACH(feature, features)
        if (!is_modelled(*feature))
            warn_user("the feature '%s' means nothing to mirsim, and is ignored", *feature);
}

static const char *processor_names(Arena *arena)
{
    const char *names = processor_at(0)->name;

    for (u32 i = 1; processor_at(i); i++)
        names = arena_printf(arena, "%s, %s", names, processor_at(i)->name);
    return names;
}

static void check_whole(struct argp_state *state, Options *options, const Command *command)
{
    const char *cpu = llc_flag(options->llc.flags, "mcpu") ?: options->cpu;

    if (options->operands.count < command->least_operands || options->operands.count > command->most_operands)
        argp_error(state, "expected %s", *command->operands ? command->operands : "no operands");
    if (cpu && !processor_find(cpu))
        argp_error(state, "there is no target '%s'; there are: %s", cpu, processor_names(&options->arena));
    if (!cpu && command->options & WITH_BUDGET)
        argp_error(state, "%s needs a target: give --mcpu", command->name);
    if (options->tolerance.type && !(options->given & WITH_LAUNCH))
        argp_error(state, "--tolerance is for the buffers of a launch: give one with --arg");
    if (options->prints_steps && options->json)
        argp_error(state, "--steps prints text, not JSON");
    const bool has_only_llc = command->options & WITH_LLC && !(command->options & WITH_PASSES);
    const char *input = options->operands.count ? options->operands.at[0] : "";
    const bool reduces_ir = command == &command_reduce && (ends_with(input, ".ll") || ends_with(input, ".bc"));
    options->uses_llc |= has_only_llc || options->llc.program || options->fuzzes_ir || reduces_ir;
    if (command == &command_fuzz && *input && !options->fuzzes_ir)
        argp_error(state, "only LLVM IR is mutated: give --ir");
    if (options->uses_llc && options->pipeline.has_list)
        argp_error(state, "give --passes or llc's flags, not both");
    if (options->known_path)
        options->known = known_read(&options->arena, options->known_path);
    if (options->known.error)
        exit((int)report_error(options->known.error));
    options->cpu = cpu;
    options->attributes = llc_flag_list(&options->arena, options->llc.flags, "mattr") ?: options->attributes;
}

static error_t parse_one(int key, char *text, struct argp_state *state) /* NOLINT(readability-non-const-parameter) */
{
    const Parse *parse = state->input;

    for (const Row *row = rows; row < rows + COUNT(rows); row++) {
        if (key == key_of(row)) {
            apply(state, parse->options, row, text);
            return 0;
        }
    }
    if (key == ARGP_KEY_ARG)
        PUSH(&parse->options->arena, parse->options->operands, text);
    else if (key == ARGP_KEY_END)
        check_whole(state, parse->options, parse->command);
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

/* As a shell would read it back. */
static const char *quoted_command(Arena *arena, int argc, char *const *argv)
{
    char *buffer;
    size_t size;
    FILE *out = open_memstream(&buffer, &size);

    fputs("mirsim", out);
    for (int i = 0; i < argc; i++) {
        const bool is_plain = *argv[i] && !strpbrk(argv[i], " \t\n'\"\\$`;&|<>()*?[]{}#~!");
        fputs(is_plain ? " " : " '", out);
        for (const char *at = argv[i]; *at; at++) {
            if (*at == '\'')
                fputs("'\\'", out);
            fputc(*at, out);
        }
        fputs(is_plain ? "" : "'", out);
    }
    return arena_adopt_stream(arena, out, &buffer);
}

static const char *environment_or(const char *name, const char *otherwise)
{
    const char *value = getenv(name);
    return value && *value ? value : otherwise;
}

static u64 processor_count(void)
{
    cpu_set_t usable;
    return sched_getaffinity(0, sizeof usable, &usable) ? 1 : (u64)CPU_COUNT(&usable);
}

static Request request_of(const Options *options, const Command *command)
{
    const bool has_limit = options->vgpr_limit != NO_VGPR_LIMIT;

    /* Generated functions have registers to spare, so only this gives the passes something to do. */
    if (command == &command_fuzz && !has_limit && !options->waves)
        return (Request){.has_vgpr_limit = true};
    return (Request){(u32)options->waves, has_limit, has_limit ? (u32)options->vgpr_limit : 0};
}

static void choose_optimizer(Options *options, const Command *command)
{
    options->pipeline.request = request_of(options, command);
    options->llc = (Llc){options->llc.program ?: environment_or("LLC", "llc"), options->llc.flags, options->cpu,
                         options->attributes, (u32)options->llc_seconds};
    if (options->uses_llc)
        options->optimizer = optimizer_of_llc(&options->arena, options->llc);
    else if (command->options & WITH_PASSES)
        options->optimizer = optimizer_of_passes(&options->arena, options->pipeline, target_name(options));
}

/* Ahead of the parser, so that a mistake in an earlier option does not leave the last run's file. */
static const char *junit_path(int argc, char *const *argv)
{
    const char *path = NULL;

    for (int i = 1; i < argc; i++) {
        const char *word = argv[i];
        if (equals(word, "--junit") && i + 1 < argc)
            path = argv[++i];
        else if (skip_prefix(&word, "--junit="))
            path = word;
    }
    return path;
}

/* Returns how many words are mirsim's own. Among those, -mcpu and -mattr may have one dash, as for llc. */
static int take_llc_flags(Options *options, const Command *command, int argc, char **argv)
{
    Arena *arena = &options->arena;
    int own = argc;

    for (int i = 1; i < argc; i++) {
        if (options->has_llc_flags) {
            PUSH(arena, options->llc.flags, argv[i]);
        } else if (command->options & WITH_LLC && equals(argv[i], "--")) {
            options->uses_llc = options->has_llc_flags = true;
            own = i;
        } else if (starts_with(argv[i], "-mcpu") || starts_with(argv[i], "-mattr")) {
            argv[i] = arena_printf(arena, "-%s", argv[i]);
        }
    }
    return own;
}

void options_parse(Options *options, const Command *command, int argc, char **argv)
{
    struct argp_option offered[COUNT(rows) + 1] = {0};
    u32 count = 0;

    *options = (Options){.vgpr_limit = NO_VGPR_LIMIT,
                         .trials = DEFAULT_TRIALS,
                         .seed = 1,
                         .threads = processor_count(),
                         .shard = 1,
                         .shards = 1,
                         .database = environment_or("MIRSIM_DB", "mirsim.db"),
                         .llc_seconds = command == &command_fuzz ? FUZZ_LLC_SECONDS : DEFAULT_LLC_SECONDS,
                         .launch.step_limit = DEFAULT_STEP_LIMIT,
                         .trace_mebibytes = DEFAULT_TRACE_MEBIBYTES,
                         .cycle_threshold = DEFAULT_CYCLE_PERCENT};
    Arena *arena = &options->arena;
    options->command_line = quoted_command(arena, argc, argv);
    for (const Row *row = rows; row < rows + COUNT(rows); row++)
        if (row->group & command->options)
            offered[count++] = (struct argp_option){row->name, key_of(row), row->argument, 0, row->help};

    argv[0] = arena_printf(arena, "mirsim %s", command->name);
    const int own = take_llc_flags(options, command, argc, argv);
    const struct argp parser = {count ? offered : NULL, parse_one, command->operands,
                                arena_printf(arena, "%s.\vExample:\n  %s", command->summary, command->example)};
    argp_err_exit_status = STATUS_ERROR;
    options->junit_on_wrong_usage = command->options & WITH_RECORDING ? junit_path(own, argv) : NULL;
    argp_parse(&parser, own, argv, 0, NULL, &(Parse){options, command});
    choose_optimizer(options, command);
    if (!options->uses_llc)
        warn_of_ignored_features(options);
}
