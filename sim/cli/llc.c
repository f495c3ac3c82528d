#include "sim/cli/recorder.h"

const Command command_llc = {"llc",
                             "PATH... -- FLAGS",
                             "Check what llc does to .mir or .ll files, and name its faulty pass",
                             "mirsim llc test.ll --llc llc-22 -- -mcpu=gfx942 -O2",
                             FOR_VERDICTS | WITH_LLC,
                             1,
                             UINT32_MAX,
                             record_operands};
