/* Whole commands against llc, and against themselves on more work or more threads. Usage: bench BUILD_FOLDER LLC */
#include "sim/driver/clock.h"
#include "sim/driver/llc/process.h"
#include "sim/driver/status.h"
#include "sim/fuzz/generate.h"
#include "tests/bench/bench.h"

#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>

enum { FILES = 20, FUNCTIONS_PER_FILE = 12 };

typedef struct {
    double cpu, wall;
} Seconds;

static double children_seconds(void)
{
    struct rusage usage;

    getrusage(RUSAGE_CHILDREN, &usage);
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

static Seconds time_words(const char **words, u32 count)
{
    Seconds least = {1e9, 1e9};

    for (u32 repeat = 0; repeat < REPEATS; repeat++) {
        Arena arena = {0};
        const Seconds start = {children_seconds(), seconds_now()};
        const Process process = process_run(&arena, (Strings){words, count}, "", 0, 600);
        const Seconds took = {children_seconds() - start.cpu, seconds_now() - start.wall};
        /* Some generated functions have no verdict. */
        if (process.failure && process.status != STATUS_UNDECIDED) {
            fprintf(stderr, "%s %s\n%s", words[0], process.failure, process.errors);
            exit(1);
        }
        least = (Seconds){MIN(least.cpu, took.cpu), MIN(least.wall, took.wall)};
        arena_free(&arena);
    }
    return least;
}

#define TIME(...) time_words((const char *[]){__VA_ARGS__}, COUNT(((const char *[]){__VA_ARGS__})))
#define TARGET "-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx1100"

static FILE *create(const char *path)
{
    FILE *file = fopen(path, "we");

    if (!file) {
        perror(path);
        exit(1);
    }
    return file;
}

static const char *write_chain(Arena *arena, const char *folder, u32 length)
{
    const char *path = arena_printf(arena, "%s/bench-chain-%u.mir", folder, length);
    FILE *file = create(path);

    fputs("name: chain\ntracksRegLiveness: true\nbody: |\n  bb.0:\n    liveins: $vgpr0\n    %0:vgpr_32 = COPY $vgpr0\n",
          file);
    for (u32 i = 0; i < length; i += 2)
        fprintf(file, "    %%%u:sreg_32 = S_MOV_B32 %u\n    %%%u:vgpr_32 = V_XOR_B32_e64 %%%u, %%%u, implicit $exec\n",
                i + 1, i * 13 + 1, i + 2, i + 1, i);
    fprintf(file, "    S_ENDPGM 0, implicit %%%u\n", length);
    fclose(file);
    return path;
}

static void bench_long_function(Arena *arena, const char *folder, const char *mirsim, const char *llc)
{
    const char *small = write_chain(arena, folder, 20000), *large = write_chain(arena, folder, 200000);
    struct rusage usage;

    printf("check on 200,000 instructions takes %.1fx as long as on 20,000",
           TIME(mirsim, "check", "--no-db", "-j1", "--mcpu=gfx1100", large).cpu /
               TIME(mirsim, "check", "--no-db", "-j1", "--mcpu=gfx1100", small).cpu);
    getrusage(RUSAGE_CHILDREN, &usage);
    printf(", and %ld MiB\nopt is %.1fx as fast as llc on it\n", usage.ru_maxrss >> 10,
           TIME(llc, TARGET, "-run-pass=si-fold-operands,dead-mi-elimination", large, "-o", "/dev/null").cpu /
               TIME(mirsim, "opt", "--mcpu=gfx1100", "--passes=fold-operands,dce", large, "-o", "/dev/null").cpu);
}

static void bench_folder(Arena *arena, const char *folder, const char *mirsim, const char *llc)
{
    const char *inputs = arena_printf(arena, "%s/bench-inputs", folder),
               *output = arena_printf(arena, "%s/bench-output.mir", folder);
    double compiling = 0, verifying = 0;

    mkdir(inputs, 0777);
    for (u32 i = 0; i < FILES; i++) {
        const char *path = arena_printf(arena, "%s/%u.mir", inputs, i);
        FILE *file = create(path);
        for (u32 j = 0; j < FUNCTIONS_PER_FILE; j++)
            fputs(generate_function(arena, arena_printf(arena, "f%u", j), target_default(processor_find("gfx1100")),
                                    i * FUNCTIONS_PER_FILE + j),
                  file);
        fclose(file);
        compiling += TIME(llc, TARGET, "-run-pass=si-shrink-instructions", path, "-o", output).cpu;
        verifying += TIME(mirsim, "diff", "--no-db", "-j1", "--mcpu=gfx1100", path, output).cpu;
    }
    printf("verifying a pass takes %.2fx the time that llc takes to run it\ntwo threads check a folder %.2fx as fast "
           "as one\n",
           verifying / compiling,
           TIME(mirsim, "check", "--no-db", "--trials=2048", "-j1", "--mcpu=gfx1100", inputs).wall /
               TIME(mirsim, "check", "--no-db", "--trials=2048", "-j2", "--mcpu=gfx1100", inputs).wall);
}

int main(int argc, char **argv)
{
    Arena arena = {0};

    if (argc != 3)
        return 2;
    const char *mirsim = arena_printf(&arena, "%s/mirsim", argv[1]);
    bench_occupancy(argv[1], mirsim, argv[2]);
    bench_long_function(&arena, argv[1], mirsim, argv[2]);
    bench_folder(&arena, argv[1], mirsim, argv[2]);
    const bool are_right = bench_launches(argv[1]);
    arena_free(&arena);
    return !are_right;
}
