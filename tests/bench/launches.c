/* Kernel launches against the same source as scalar host code. */
#include "isa/mir/read.h"
#include "sim/driver/clock.h"
#include "sim/exec/grid.h"
#include "sim/exec/rows.h"
#include "sim/lower/program.h"
#include "tests/bench/bench.h"
#include "tests/bench/kernels.h"

typedef struct {
    const char *name;
    void (*native)(unsigned *out, const float *in, unsigned item);
    u32 items;
} Kernel;

typedef struct {
    const Kernel *kernel;
    float *in;
    u32 *out, *expected;
    double native_seconds;
    bool is_right;
} Workload;

static Workload prepare(Arena *arena, const Kernel *kernel)
{
    const size_t bytes = kernel->items * sizeof(u32) + REGION_PADDING;
    Workload work = {kernel,
                     arena_alloc_aligned(arena, bytes, 64),
                     arena_alloc_aligned(arena, bytes, 64),
                     arena_alloc_aligned(arena, bytes, 64),
                     1e9,
                     true};

    for (u32 i = 0; i < kernel->items; i++)
        work.in[i] = (float)(scramble(i) % 1000) / 64;
    for (u32 repeat = 0; repeat < REPEATS; repeat++) {
        const double start = seconds_now();
        for (u32 item = 0; item < kernel->items; item++)
            kernel->native(work.expected, work.in, item);
        const double seconds = seconds_now() - start;
        work.native_seconds = MIN(work.native_seconds, seconds);
    }
    return work;
}

static double time_launch(Workload *work, const Function *function, const RowHandlers *level, u32 threads,
                          u64 *instructions)
{
    const u64 pointers[] = {buffer_address(0), buffer_address(1)}, bytes = work->kernel->items * sizeof(u32);
    Region buffers[] = {{(u8 *)work->out, bytes}, {(u8 *)work->in, bytes}};
    const Grid grid = {{{work->kernel->items / BENCH_BLOCK, 1, 1}, {BENCH_BLOCK, 1, 1}},
                       (const u8 *)pointers,
                       sizeof pointers,
                       {buffers, COUNT(buffers)},
                       .threads = threads,
                       .step_limit = UINT64_MAX,
                       .rows = level};
    double least = 1e9;

    for (u32 repeat = 0; repeat < REPEATS; repeat++) {
        Arena arena = {0};
        memset(work->out, 0, bytes);
        const double start = seconds_now();
        Program *program = lower_alone(function);
        *instructions = grid_run(&arena, program, &grid).instructions;
        const double seconds = seconds_now() - start;
        least = MIN(least, seconds);
        work->is_right &= !memcmp(work->out, work->expected, bytes);
        program_free(program);
        arena_free(&arena);
    }
    return least;
}

static void print_row(Workload *work, const Function *function)
{
    u64 instructions = 0;
    double seconds = 0;

    printf("%-7s %-8s", work->kernel->name, function->target.processor->name);
    for (u32 level = 0; row_handlers_at(level); level++) {
        seconds = time_launch(work, function, row_handlers_at(level), 1, &instructions);
        printf(" %s %5.2fx,", row_handlers_at(level)->name, seconds / work->native_seconds);
    }
    printf(" %4.0f M wave-instructions/s, two threads %.2fx%s\n", (double)instructions / seconds / 1e6,
           seconds / time_launch(work, function, NULL, 2, &instructions), work->is_right ? "" : ", WRONG RESULT");
}

bool bench_launches(const char *folder)
{
    static const Kernel kernels[] = {{"stir", stir, 1 << 18},
                                     {"julia", julia, 1 << 18},
                                     {"matmul", matmul, MATRIX_SIDE * MATRIX_SIDE},
                                     {"triad", triad, 1 << 24}};
    static const char *const cpus[] = {"gfx942", "gfx1100"};
    bool are_right = true;

    puts("Launches, as a multiple of the time of scalar host code:");
    for (u32 i = 0; i < COUNT(kernels) * COUNT(cpus); i++) {
        Arena arena = {0};
        Workload work = prepare(&arena, &kernels[i / COUNT(cpus)]);
        Module *module = module_read(arena_printf(&arena, "%s/bench-%s.mir", folder, cpus[i % COUNT(cpus)]));
        if (!module->error && module_set_targets(module, NULL, NULL))
            print_row(&work, module_find(module, work.kernel->name));
        else
            puts(module->error);
        are_right &= work.is_right && !module->error;
        module_free(module);
        arena_free(&arena);
    }
    return are_right;
}
