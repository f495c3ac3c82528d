#include "sim/cli/recorder.h"

static Status compare_files(const Options *options, Strings inputs)
{
    Arena arena = {0};
    const Strings before = {options->operands.at, 1, 1};
    const Optimizer *pair = optimizer_of_pair(&arena, options->operands.at[1], target_name(options));
    const Status status = record_files(options, pair, before, inputs);

    arena_free(&arena);
    return status;
}

static Status compare_on_launch(const Options *options, Launch *launch)
{
    Options with_launch = *options;
    Strings inputs = {0};

    if (!launch_read(launch, &options->launch))
        return fail("%s", launch->error);
    if (!launch->files.count)
        return fail("this launch has no buffer to compare: give one with --arg or --set");
    EACH(operand, options->operands)
        PUSH(&launch->arena, inputs, *operand);
    EACH(files, launch->files)
        if (files->input)
            PUSH(&launch->arena, inputs, files->input);
    with_launch.given_launch = launch;
    with_launch.trials = 1;
    return compare_files(&with_launch, inputs);
}

static Status run(const Options *options)
{
    Launch launch;

    if (!(options->given & WITH_LAUNCH))
        return compare_files(options, options->operands);
    const Status status = compare_on_launch(options, &launch);
    launch_free(&launch);
    return status;
}

const Command command_diff = {"diff",
                              "BEFORE AFTER",
                              "Execute and compare two files, pairing their functions by name",
                              "mirsim diff before.mir after.mir --mcpu gfx1100",
                              FOR_VERDICTS | WITH_LAUNCH | WITH_TOLERANCE | WITH_FINAL,
                              2,
                              2,
                              run};
