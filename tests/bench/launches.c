/* Kernel launches against the same source as scalar host code. */
#include "isa/mir/read.h"
#include "sim/driver/clock.h"
#include "sim/exec/grid.h"
#include "sim/exec/rows.h"
#include "sim/lower/program.h"
#include "tests/bench/bench.h"
#include "tests/bench/kernels.h"

enum { SMALL_LAUNCH = 1024 };

typedef struct {
    const char *name, *family;
    void (*native)(unsigned *out, const float *in, unsigned item);
    u32 items, block;
} Kernel;

typedef struct {
    const Kernel *kernel;
    u32 items;
    float *in;
    u32 *out, *expected;
    double native_seconds;
    bool is_right;
} Workload;

static Workload prepare(Arena *arena, const Kernel *kernel, u32 items)
{
    const size_t bytes = kernel->items * sizeof(u32) + REGION_PADDING;
    Workload work = {kernel,
                     items,
                     arena_alloc_aligned(arena, bytes, 64),
                     arena_alloc_aligned(arena, bytes, 64),
                     arena_alloc_aligned(arena, bytes, 64),
                     1e9,
                     true};

    for (u32 i = 0; i < kernel->items; i++)
        work.in[i] = (float)(scramble(i + 1) % 1000) / 64;
    for (u32 repeat = 0; repeat < REPEATS; repeat++) {
        memset(work.expected, 0, items * sizeof(u32));
        const double start = seconds_now();
        for (u32 item = 0; item < items; item++)
            kernel->native(work.expected, work.in, item);
        const double seconds = seconds_now() - start;
        work.native_seconds = MIN(work.native_seconds, seconds);
    }
    return work;
}

static double time_launch(Workload *work, const Function *function, const RowHandlers *level, u32 threads)
{
    const u64 pointers[] = {buffer_address(0), buffer_address(1)}, bytes = work->items * sizeof(u32);
    Region buffers[] = {{(u8 *)work->out, bytes}, {(u8 *)work->in, work->kernel->items * sizeof(u32)}};
    const Grid grid = {{{work->items / work->kernel->block, 1, 1}, {work->kernel->block, 1, 1}},
                       (const u8 *)pointers,
                       sizeof pointers,
                       {buffers, COUNT(buffers)},
                       .threads = threads,
                       .step_limit = UINT64_MAX,
                       .rows = level,
                       .may_interleave = true};
    double least = 1e9;

    for (u32 repeat = 0; repeat < REPEATS; repeat++) {
        Arena arena = {0};
        memset(work->out, 0, bytes);
        const double start = seconds_now();
        Program *program = lower_alone(function);
        const char *error = grid_run(&arena, program, &grid).error;
        const double seconds = seconds_now() - start;
        least = MIN(least, seconds);
        work->is_right &= !error && !memcmp(work->out, work->expected, bytes);
        program_free(program);
        arena_free(&arena);
    }
    return least;
}

static bool measure(Figures *large, Figures *small, const Kernel *kernel, const Function *function)
{
    Arena arena = {0};
    Workload work = prepare(&arena, kernel, kernel->items), brief = prepare(&arena, kernel, SMALL_LAUNCH);
    const RowHandlers *best = row_handlers_best();
    const double seconds = time_launch(&work, function, best, 1), on_two = time_launch(&work, function, best, 2);
    const double briefly = time_launch(&brief, function, best, 1);
    const char *title =
        arena_printf(&arena, "%-11s %-7s %-22s", kernel->name, function->target.processor->name, kernel->family);
    const char *others = "";

    for (u32 level = 0; level < best->level; level++)
        others = arena_printf(&arena, "%s %s %5.2f,", others, row_handlers_at(level)->name,
                              time_launch(&work, function, row_handlers_at(level), 1) / work.native_seconds);
    figures_add(large, seconds / work.native_seconds, "%s%s two threads %.2fx as fast%s", title, others,
                seconds / on_two, work.is_right ? "" : ", WRONG RESULT");
    figures_add(small, briefly / brief.native_seconds, "%s %4.0f microseconds%s", title, briefly * 1e6,
                brief.is_right ? "" : ", WRONG RESULT");
    arena_free(&arena);
    return work.is_right && brief.is_right;
}

bool bench_launches(const char *folder)
{
#define LIST_KERNEL(name, log, block, family) {#name, family, name, 1 << (log), block},
    static const Kernel kernels[] = {KERNELS(LIST_KERNEL)};
    static const char *const cpus[] = {"gfx942", "gfx1100"};
    Arena arena = {0};
    Figures large = {0}, small = {0};
    bool are_right = true;

    for (u32 cpu = 0; cpu < COUNT(cpus); cpu++) {
        Module *module = module_read(arena_printf(&arena, "%s/bench-%s.mir", folder, cpus[cpu]));
        if (!module->error && module_set_targets(module, NULL, NULL))
            for (const Kernel *kernel = kernels; kernel < kernels + COUNT(kernels); kernel++)
                are_right &= measure(&large, &small, kernel, module_find(module, kernel->name));
        else
            puts(module->error);
        are_right &= !module->error;
        module_free(module);
    }
    figures_print(&large, arena_printf(&arena, "Large launches at %s, as a multiple of the time of scalar host code",
                                       row_handlers_best()->name));
    figures_print(&small, arena_printf(&arena, "Launches of %d work-items, likewise", SMALL_LAUNCH));
    arena_free(&arena);
    return are_right;
}
