/* What the passes win on docs/examples/crowded.cl once llc has allocated it, beside llc's other schedulers. */
#include "isa/mir/pressure.h"
#include "isa/mir/read.h"
#include "sim/driver/llc/process.h"
#include "sim/driver/measure.h"
#include "tests/bench/bench.h"

#include <stdlib.h>

enum { TIMEOUT_SECONDS = 600 };

static const char *output_of(Arena *arena, const char *input, const char **words, u32 count)
{
    const Process process = process_run(arena, (Strings){words, count}, input, strlen(input), TIMEOUT_SECONDS);

    if (process.failure) {
        fprintf(stderr, "%s %s\n%s", words[0], process.failure, process.errors);
        exit(1);
    }
    return process.output;
}

#define OUTPUT(arena, input, ...) \
    output_of(arena, input, (const char *[]){__VA_ARGS__}, COUNT(((const char *[]){__VA_ARGS__})))

static Module *parsed(const char *text)
{
    Module *module = module_parse("llc's output", text, strlen(text));

    if (module->error || !module_set_targets(module, NULL, NULL)) {
        fprintf(stderr, "%s\n", module->error);
        exit(1);
    }
    return module;
}

static void print_cell(const Function *function)
{
    const Resources used = function_resources(function);

    printf(" %u (%u%s) |", used.occupancy.waves,
           vector_registers(function->target, function_demand(function, used.registers)),
           used.spills ? ", spills" : "");
}

/* On the same inputs. */
static void print_cycle_ratio(Arena *arena, const Function *plain, const Function *ours)
{
    Comparison *comparison = comparison_new(plain, ours, (VerifyOptions){1, DEFAULT_TRIALS});
    const Verdict verdict = comparison_judge(comparison, arena).verdict;
    Cycles before, after;

    if (verdict == VERDICT_MATCH && measure_cycles(comparison, false, &before, NULL) &&
        measure_cycles(comparison, true, &after, NULL))
        printf(" %.2f |", (double)after.total / (double)before.total);
    else
        printf(" %s |", verdict_name(verdict));
    comparison_free(comparison);
}

static const char *scheduled_by(Arena *arena, const char *llc, const char *ir, const char *strategy)
{
    return OUTPUT(arena, "", llc, ir, arena_printf(arena, "-amdgpu-sched-strategy=%s", strategy),
                  "-stop-after=machine-scheduler", "-o", "-");
}

static void bench_target(Arena *arena, const char *ir, const char *mirsim, const char *llc)
{
    enum { PLAIN, FEWEST_REGISTERS, MOST_WAVES, OURS, OURS_REPEATED, VERSIONS, REPEATS_OF_OPT = 4 };
    const char *texts[VERSIONS] = {scheduled_by(arena, llc, ir, ""), scheduled_by(arena, llc, ir, "iterative-minreg"),
                                   scheduled_by(arena, llc, ir, "iterative-maxocc")};
    Module *versions[VERSIONS];

    texts[OURS_REPEATED] = texts[OURS] = OUTPUT(arena, texts[PLAIN], mirsim, "opt", "-");
    for (u32 i = 1; i < REPEATS_OF_OPT; i++)
        texts[OURS_REPEATED] = OUTPUT(arena, texts[OURS_REPEATED], mirsim, "opt", "-");
    /* All go on from a file, which changes llc's results a little. mirsim prints it as llc can read it. */
    for (u32 i = 0; i < VERSIONS; i++)
        versions[i] =
            parsed(OUTPUT(arena, OUTPUT(arena, texts[i], mirsim, "opt", "--passes=none", "-"), llc, "-x", "mir",
                          "-start-after=machine-scheduler", "-stop-after=branch-relaxation", "-o", "-"));
    EACH(each, versions[PLAIN]->functions) {
        const Function *plain = *each;
        if (!function_resources(plain).occupancy.excess)
            continue;
        printf("| `%s` | %s |", plain->name, plain->target.processor->name);
        for (u32 i = 0; i < VERSIONS; i++) {
            print_cell(module_find(versions[i], plain->name));
            if (i >= OURS)
                print_cycle_ratio(arena, plain, module_find(versions[i], plain->name));
        }
        putchar('\n');
    }
    for (u32 i = 0; i < VERSIONS; i++)
        module_free(versions[i]);
}

void bench_occupancy(const char *folder, const char *mirsim, const char *llc)
{
    static const char *const cpus[] = {"gfx90a", "gfx942", "gfx1100"};
    Arena arena = {0};

    puts("Waves (and VGPRs) with llc's default, iterative-minreg and iterative-maxocc; then with mirsim once and four "
         "times, each with one wave's cycles:");
    for (u32 i = 0; i < COUNT(cpus); i++)
        bench_target(&arena, arena_printf(&arena, "%s/crowded-%s.ll", folder, cpus[i]), mirsim, llc);
    arena_free(&arena);
}
