#include "sim/cli/recorder.h"

const Command command_check = {"check",
                               "PATH...",
                               "Optimize with mirsim's passes, execute both versions and compare them",
                               "mirsim check kernel.mir --mcpu gfx942",
                               FOR_VERDICTS | WITH_PASSES,
                               1,
                               UINT32_MAX,
                               record_operands};
