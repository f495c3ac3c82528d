#include "sim/cli/recorder.h"

static Status run(const Options *options)
{
    Arena arena = {0};
    const Strings before = {options->operands.at, 1, 1};
    const Optimizer *pair = optimizer_of_pair(&arena, options->operands.at[1], target_name(options));
    const Status status = record_files(options, pair, before, options->operands);

    arena_free(&arena);
    return status;
}

const Command command_diff = {"diff",
                              "BEFORE AFTER",
                              "Execute and compare two files, pairing their functions by name",
                              "mirsim diff before.mir after.mir --mcpu gfx1100",
                              FOR_VERDICTS,
                              2,
                              2,
                              run};
