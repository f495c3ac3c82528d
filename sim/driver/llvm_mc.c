#include "sim/driver/llvm_mc.h"

#include <stdlib.h>

enum { SECONDS = 300 };

Process llvm_mc_run(Arena *arena, Strings words, const char *input)
{
    static const char *const usual[] = {"llvm-mc-22", "llvm-mc-23", "llvm-mc"};
    const char *chosen = getenv("MIRSIM_LLVM_MC");
    Process process = {0};

    if (chosen && !*chosen)
        chosen = NULL;
    for (u32 i = 0; i < (chosen ? 1 : COUNT(usual)); i++) {
        Strings all = {0};
        PUSH(arena, all, chosen ?: usual[i]);
        EACH(word, words)
            PUSH(arena, all, *word);
        process = process_run(arena, all, input, strlen(input), SECONDS);
        if (!process.never_started)
            return process;
    }
    process.failure = arena_printf(arena, "cannot run %s: install LLVM 22, or name its llvm-mc in MIRSIM_LLVM_MC",
                                   chosen ?: "llvm-mc");
    return process;
}

/* Before LLVM 22, it lists registers by numbers that change with every release. */
static bool names_registers(const char *listing)
{
    const char *first = strstr(listing, "<MCOperand Reg:");
    return !first || !strchr("0123456789", first[strlen("<MCOperand Reg:")]);
}

static const char *failure_of(Arena *arena, const Process *process)
{
    return process->never_started ? process->failure : arena_printf(arena, "llvm-mc %s", process->failure);
}

static Process run_for(Arena *arena, Target target, bool names_halves, const char *const action[3], const char *input)
{
    const char *words[] = {
        "-triple=amdgcn-amd-amdhsa",
        arena_printf(arena, "-mcpu=%s", target.processor->name),
        arena_printf(arena, "-mattr=+wavefrontsize%u,%creal-true16", target.lanes, names_halves ? '+' : '-'),
        action[0],
        action[1],
        action[2]};

    return llvm_mc_run(arena, (Strings){words, COUNT(words)}, input);
}

/* Only where it names halves does it tell a high one from a register above the 127th. */
static const char *disassemble(Arena *arena, Target target, const char *input, const char **error)
{
    static const char *const action[] = {"-disassemble", "-show-inst", "-show-encoding"};
    const Process process = run_for(arena, target, target_has(target, HAS_GFX11), action, input);

    /* It also fails for one instruction that it cannot take, and lists the others. */
    if (process.never_started || process.died || process.timed_out)
        *error = failure_of(arena, &process);
    else if (!names_registers(process.output))
        *error = "this llvm-mc is too old: install LLVM 22, or name its llvm-mc in MIRSIM_LLVM_MC";
    else
        return process.output;
    return NULL;
}

static int ascending(const void *a, const void *b)
{
    return (*(const u32 *)a > *(const u32 *)b) - (*(const u32 *)a < *(const u32 *)b);
}

Assembled llvm_mc_result(Arena *arena, const Process *process)
{
    Assembled result = {0};

    if (!process->failure)
        return (Assembled){process->output, process->output_length};
    result.failure = failure_of(arena, process);
    for (const char *at = strstr(process->errors, LLVM_MC_INPUT); at; at = strstr(at + 1, LLVM_MC_INPUT)) {
        char *end;
        const u32 line = (u32)strtoul(at + strlen(LLVM_MC_INPUT), &end, 10);
        if (!starts_with(end + strspn(end, ":0123456789 "), "warning"))
            PUSH(arena, result.error_lines, line);
    }
    if (result.error_lines.count)
        qsort(result.error_lines.at, result.error_lines.count, sizeof(u32), ascending);
    return result;
}

static Assembled assemble(Arena *arena, Target target, bool names_halves, const char *text)
{
    static const char *const action[] = {"-assemble", "-filetype=obj", "-o=-"};
    const Process process = run_for(arena, target, names_halves, action, text);

    return llvm_mc_result(arena, &process);
}

const LlvmMc llvm_mc = {disassemble, assemble};
