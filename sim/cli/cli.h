/* The options, and what a command is. */
#pragma once

#include "sim/cli/show.h"
#include "sim/driver/batch.h"
#include "sim/driver/known.h"
#include "sim/driver/optimizers.h"
#include "sim/driver/option_text.h"
#include "traces/output.h"
#include "traces/query.h"

/* Which options a command takes. */
enum {
    WITH_TARGET = 1 << 0,
    WITH_FUNCTION = 1 << 1,
    WITH_PASSES = 1 << 2,
    WITH_TRIALS = 1 << 3,
    WITH_SEED = 1 << 4,
    WITH_THREADS = 1 << 5,
    WITH_JSON = 1 << 6,
    WITH_DATABASE = 1 << 7,
    WITH_RECORDING = 1 << 8,
    WITH_LABEL = 1 << 9,
    WITH_SHARD = 1 << 10,
    WITH_OUTPUT = 1 << 11,
    WITH_LLC = 1 << 12,
    WITH_TRACE = 1 << 13,
    WITH_LAUNCH = 1 << 14,
    WITH_EXPLAIN = 1 << 15,
    WITH_BUDGET = 1 << 16,
    WITH_QUERY = 1 << 17,
    WITH_THRESHOLDS = 1 << 18,
    WITH_TOLERANCE = 1 << 19,
    WITH_RUNNING = 1 << 20,
    WITH_FINAL = 1 << 21,
    WITH_BASELINE = 1 << 26,
    WITH_PRUNING = 1 << 27,
    WITH_KNOWN = 1 << 28,
    WITH_WRITTEN_KNOWN = 1 << 29,
    FOR_FUNCTIONS = WITH_TARGET | WITH_FUNCTION | WITH_THREADS | WITH_JSON | WITH_SHARD,
    FOR_VERDICTS = FOR_FUNCTIONS | WITH_TRIALS | WITH_SEED | WITH_DATABASE | WITH_RECORDING | WITH_LABEL | WITH_KNOWN,
};

typedef struct {
    Arena arena;
    const char *command_line;
    Strings operands;
    u32 given; /* the groups from which some option is */

    const char *cpu, *attributes, *function;
    Pipeline pipeline;
    const Optimizer *optimizer; /* llc or mirsim's passes, for commands that take either */
    u64 vgpr_limit, waves, trials, seed, threads;
    u32 shard, shards;

    bool json, csv, quiet, verbose, explains, no_database, may_write, is_final;
    const char *database, *label, *output, *junit, *known_path, *written_known;
    KnownCauses known;
    const char *junit_on_wrong_usage; /* known before the options are parsed */

    Llc llc;
    bool uses_llc, has_llc_flags; /* the second, where the command line has "--" */
    u64 llc_seconds, count, seconds;
    bool fuzzes_ir;

    LaunchOptions launch;
    const Launch *given_launch; /* once diff or stats has read it */
    Tolerance tolerance;
    Strings traces;
    u64 trace_mebibytes;
    bool timing, prints_steps;

    u64 register_threshold, wave_threshold;
    double cycle_threshold;
    bool shows_all;
    const char *baseline;
    u64 kept;
} Options;

typedef struct {
    const char *name, *operands, *summary, *example;
    u32 options;
    u32 least_operands, most_operands;
    Status (*run)(const Options *options);
} Command;

extern const Command command_check, command_diff, command_llc, command_opt, command_lint, command_stats, command_run,
    command_replay, command_reduce, command_fuzz, command_sql, command_triage, command_prune, command_compare,
    command_report, command_merge, command_opcodes;

/* Exits on wrong usage and after --help. argv[0] is the command's name. */
void options_parse(Options *options, const Command *command, int argc, char **argv);

/* Prints a message that already names its place, or with "mirsim: error: " before it. Both return STATUS_ERROR. */
Status report_error(const char *message);
Status fail(const char *format, ...) PRINTF_LIKE(1);
void warn_user(const char *format, ...) PRINTF_LIKE(1);
/* Closes the database, and reports its failure if it had one. */
Status close_database(Database *db, Status status);

/* Refuses a path that is one of `inputs` or the database. Both report their own failures. */
bool begin_output(Output *output, const char *path, const Options *options, Strings inputs);
bool end_output(Output *output);

void warn_of_absent_causes(const KnownCauses *known);
/* Warns of each reason why the runs of a label or id may lack results. */
bool run_is_complete(Database *db, const char *selector);

/* Reads a file and gives its functions their targets. Check `error`. */
Module *load_module(const Options *options, const char *path);
/* The function that --function names, or the only one. Reports why there is none. */
Function *chosen_function(const Options *options, const Module *module);

/* The version of the llc that the options name, or NULL for none. Reports an llc that does not start. */
bool find_llc(Arena *arena, const Options *options, const char **version);

/* The options, as the driver takes them. */
TargetName target_name(const Options *options);
Selection selection_of(const Options *options);
JudgeSettings judge_settings(const Options *options);
Batch batch_of(const Options *options, Strings paths);
