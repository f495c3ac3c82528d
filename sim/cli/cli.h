/* The options, and what a command is. */
#pragma once

#include "opt/pass.h"
#include "sim/driver/llc/cache.h"
#include "traces/output.h"
#include "traces/query.h"

/* Exit statuses. */
typedef enum { STATUS_OK, STATUS_ALARM, STATUS_ERROR, STATUS_UNDECIDED } Status;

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
    FOR_FUNCTIONS = WITH_TARGET | WITH_FUNCTION | WITH_THREADS | WITH_JSON | WITH_SHARD,
    FOR_VERDICTS = FOR_FUNCTIONS | WITH_TRIALS | WITH_SEED | WITH_DATABASE | WITH_RECORDING | WITH_LABEL,
};

typedef struct {
    Arena arena;
    const char *command_line;
    Strings operands;

    const char *cpu, *attributes, *function;
    VEC(const Pass *) passes;
    bool has_pass_list;
    const char *flags; /* of the optimizer, as results record them */
    u64 vgpr_limit, trials, seed, threads;
    u32 shard, shards;

    bool json, csv, quiet, verbose, explains, no_database, may_write;
    const char *database, *label, *output, *junit;
    const char *junit_on_wrong_usage; /* known before the options are parsed */

    Llc llc;
    bool uses_llc;
    u64 llc_seconds, count, seconds;

    const char *grid, *block;
    Strings arguments, settings, traces;
    u64 step_limit, lds_bytes, trace_mebibytes;
    bool timing;

    u64 register_threshold, wave_threshold;
    double cycle_threshold;
} Options;

typedef struct {
    const char *name, *operands, *summary, *example;
    u32 options;
    u32 least_operands, most_operands;
    Status (*run)(const Options *options);
} Command;

extern const Command command_check, command_diff, command_llc, command_opt, command_lint, command_stats, command_run,
    command_replay, command_reduce, command_fuzz, command_sql, command_compare, command_report, command_merge,
    command_opcodes;

/* Exits on wrong usage and after --help. argv[0] is the command's name. */
void options_parse(Options *options, const Command *command, int argc, char **argv);
/* Reads a whole decimal or 0x number. */
bool parse_unsigned(const char *text, u64 *value);

/* Prints a message that already names its place, or with "mirsim: error: " before it. Both return STATUS_ERROR. */
Status report_error(const char *message);
Status fail(const char *format, ...) PRINTF_LIKE(1);
void warn_user(const char *format, ...) PRINTF_LIKE(1);
static inline const char *plural(i64 count) { return count == 1 ? "" : "s"; }
Status worse_status(Status a, Status b);
/* Closes the database, and reports its failure if it had one. */
Status close_database(Database *db, Status status);

/* Refuses a path that is one of `inputs` or the database. Both report their own failures. */
bool begin_output(Output *output, const char *path, const Options *options, Strings inputs);
bool end_output(Output *output);

/* Reads a file and gives its functions their targets. Check `error`. */
Module *load_module(const Options *options, const char *path);
/* The function that --function names, or the only one. Reports why there is none. */
Function *chosen_function(const Options *options, const Module *module);

static inline VerifyOptions verify_options(const Options *options)
{
    return (VerifyOptions){options->seed, (u32)options->trials};
}
