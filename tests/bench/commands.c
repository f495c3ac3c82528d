/* Whole commands against llc on the same input, and against themselves on ten times the input. */
#include "tests/bench/bench.h"
#include "tests/bench/inputs.h"
#include "tests/bench/usage.h"

#include <sys/stat.h>
#include <unistd.h>

enum { GROWTH = 10, SIZES = 2, LONGEST = 200000 };

typedef struct {
    Inputs inputs;
    const char *mirsim, *llc;
    Figures against_llc, growth, memory;
} Bench;

static const char CPU[] = "-mcpu=" BENCH_CPU;

#define LLC(...) usage_of(WORDS(b->llc, "-mtriple=amdgcn-amd-amdhsa", CPU, __VA_ARGS__), false).cpu
#define JUDGING(command) b->mirsim, command, "--no-db", "-j1"
#define LIKE_PASSES "-run-pass=si-fold-operands,dead-mi-elimination"
#define TEXT(...) arena_printf(&b->inputs.arena, __VA_ARGS__)

/* A command's time on one size of input, and llc's on the same; 0 where llc has no like task. */
typedef struct {
    double ours, theirs;
} Times;

static Times time_diff(Bench *b, u32 functions)
{
    const char *before = write_generated_mir(&b->inputs, functions), *after = new_path(&b->inputs, ".mir");
    const double theirs = LLC("-run-pass=si-shrink-instructions", before, "-o", after);

    return (Times){USAGE(JUDGING("diff"), CPU, before, after).cpu, theirs};
}

static Times time_check(Bench *b, u32 functions)
{
    const char *path = write_generated_mir(&b->inputs, functions);
    return (Times){USAGE(JUDGING("check"), CPU, path).cpu, LLC(LIKE_PASSES, path, "-o", "-")};
}

static Times time_stats(Bench *b, u32 functions)
{
    const char *path = write_generated_mir(&b->inputs, functions);
    return (Times){USAGE(b->mirsim, "stats", "-j1", CPU, path).cpu, LLC("-run-pass=none", path, "-o", "-")};
}

static Times time_opt(Bench *b, u32 instructions)
{
    const char *path = write_long_function(&b->inputs, long_kind(0), instructions);
    return (Times){USAGE(b->mirsim, "opt", CPU, "--passes=fold-operands,dce", path).cpu,
                   LLC(LIKE_PASSES, path, "-o", "-")};
}

static Times time_compiling(const Bench *b, const char *path)
{
    return (Times){USAGE(JUDGING("llc"), "--llc", b->llc, path, "--", CPU).cpu, LLC(path, "-o", "-")};
}

static Times time_llc(Bench *b, u32 functions) { return time_compiling(b, write_generated_ir(&b->inputs, functions)); }

static Times time_copy(Bench *b, u32 bytes) { return time_compiling(b, write_block_copy(&b->inputs, bytes)); }

static Times time_blame(Bench *b, u32 alarms)
{
    const char *path = write_miscompiled_ir(&b->inputs, alarms, 1);
    return (Times){USAGE(JUDGING("llc"), "--llc", b->llc, path, "--", CPU).cpu, LLC(path, "-o", "-")};
}

static Times time_reduce(Bench *b, u32 instructions)
{
    const char *path = write_miscompiled_ir(&b->inputs, 1, instructions), *reduced = new_path(&b->inputs, ".ll");
    return (Times){USAGE(b->mirsim, "reduce", "--llc", b->llc, path, "-o", reduced, "--", CPU).cpu,
                   LLC(path, "-o", "-")};
}

static Times time_fuzz(Bench *b, u32 functions)
{
    return (Times){USAGE(JUDGING("fuzz"), CPU, "--count", TEXT("%u", functions)).cpu,
                   LLC(LIKE_PASSES, write_generated_mir(&b->inputs, functions), "-o", "-")};
}

static Times time_fuzz_of_ir(Bench *b, u32 functions)
{
    return (Times){USAGE(JUDGING("fuzz"), "--ir", "--llc", b->llc, "--count", TEXT("%u", functions), "--", CPU).cpu,
                   LLC(write_generated_ir(&b->inputs, functions), "-o", "-")};
}

static Times time_timing(Bench *b, u32 groups)
{
    enum { BLOCK = 64 };
    const char *buffer = TEXT("out:%s:%zu", new_path(&b->inputs, ".bin"), sizeof(float) * BLOCK * groups);

    return (Times){USAGE(b->mirsim, "run", "docs/examples/scale.mir", "--timing", "--grid", TEXT("%u", groups),
                         "--block", TEXT("%u", BLOCK), "--arg", buffer, "--arg", "f32:2")
                       .cpu};
}

/* Two runs, labelled old and new, in which every function has come to need another register. */
static const char *two_runs(Bench *b, u32 functions)
{
    static const char *const labels[] = {"old", "new"};
    const char *database = new_path(&b->inputs, ".db"), *path = new_path(&b->inputs, ".mir");

    unlink(database);
    for (u32 i = 0; i < COUNT(labels); i++) {
        rename(write_copies(&b->inputs, TEXT("$vgpr0 = V_XOR_B32_e32 $vgpr0, $vgpr%u, implicit $exec", i), functions),
               path);
        usage_of_one_run(WORDS(b->mirsim, "check", "--db", database, "--label", labels[i], "--trials=1", CPU, path),
                         true);
    }
    return database;
}

static Times time_report(Bench *b, u32 results)
{
    return (Times){
        USAGE(b->mirsim, "report", "--db", two_runs(b, results), "new", "-o", new_path(&b->inputs, ".html")).cpu};
}

static Times time_compare(Bench *b, u32 results)
{
    return (Times){USAGE(b->mirsim, "compare", "--db", two_runs(b, results), "old", "new").cpu};
}

static const struct Task {
    const char *command, *unit;
    u32 size; /* the smaller */
    Times (*time)(Bench *b, u32 size);
} tasks[] = {
    {"diff", "generated functions", 12, time_diff},
    {"check", "generated functions", 12, time_check},
    {"stats", "generated functions", 120, time_stats},
    {"opt", "instructions", LONGEST / GROWTH, time_opt},
    {"llc", "generated functions", 4, time_llc},
    {"llc", "bytes of memcpy", 1600, time_copy},
    {"llc", "miscompiled functions", 10, time_blame},
    {"reduce", "instructions", 20, time_reduce},
    {"fuzz", "functions", 20, time_fuzz},
    {"fuzz --ir", "functions", 4, time_fuzz_of_ir},
    {"run --timing", "workgroups", 5000, time_timing},
    {"report", "results", 500, time_report},
    {"compare", "results", 500, time_compare},
};

static void bench_task(Bench *b, const struct Task *task)
{
    const u32 sizes[SIZES] = {task->size, task->size * GROWTH};
    Times times[SIZES];

    for (u32 i = 0; i < SIZES; i++) {
        times[i] = task->time(b, sizes[i]);
        if (times[i].theirs > 0)
            figures_add(&b->against_llc, times[i].ours / times[i].theirs, "%s, %u %s", task->command, sizes[i],
                        task->unit);
    }
    figures_add(&b->growth, times[1].ours / times[0].ours, "%s, from %u %s", task->command, sizes[0], task->unit);
}

/* A few trials take as much memory as many. */
static void bench_long_function(Bench *b, const LongKind *kind)
{
    const char *shorter = write_long_function(&b->inputs, kind, LONGEST / GROWTH),
               *longer = write_long_function(&b->inputs, kind, LONGEST);
    const Usage few = USAGE(JUDGING("check"), CPU, "--trials=2", shorter),
                many = USAGE(JUDGING("check"), CPU, "--trials=2", longer);

    figures_add(&b->growth, many.cpu / few.cpu, "check, from %u instructions: %s", LONGEST / GROWTH, kind->name);
    figures_add(&b->memory, many.mebibytes, "%s", kind->name);
    unlink(longer);
}

static void bench_threads(Bench *b)
{
    enum { FUNCTIONS = 240 };
    const char *path = write_generated_mir(&b->inputs, FUNCTIONS);

    printf("\nTwo threads check %u functions %.2f times as fast as one.\n", FUNCTIONS,
           USAGE(JUDGING("check"), CPU, "--trials=1024", path).wall /
               USAGE(JUDGING("check"), CPU, "--trials=1024", "-j2", path).wall);
}

void bench_commands(const char *folder, const char *mirsim, const char *llc)
{
    Bench bench = {.mirsim = mirsim, .llc = llc}, *b = &bench;

    b->inputs.folder = TEXT("%s/bench-inputs", folder);
    mkdir(b->inputs.folder, ACCESSPERMS);
    for (u32 i = 0; i < COUNT(tasks); i++)
        bench_task(b, &tasks[i]);
    const Times kernels = time_compiling(b, TEXT("%s/crowded-" BENCH_CPU ".ll", folder));
    figures_add(&b->against_llc, kernels.ours / kernels.theirs, "llc, the kernels of crowded.cl");
    figures_print(&b->against_llc, "Commands, as a multiple of llc's CPU time on the same input");
    for (u32 i = 0; long_kind(i); i++)
        bench_long_function(b, long_kind(i));
    figures_print(&b->growth, "CPU time on ten times the input, as a multiple");
    figures_print(&b->memory, TEXT("MiB to check %u instructions", LONGEST));
    bench_threads(b);
    arena_free(&b->inputs.arena);
}
