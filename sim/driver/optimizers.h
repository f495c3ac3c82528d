/* The optimizers that there are. Each lives in the arena. */
#pragma once

#include "opt/pipeline.h"
#include "sim/driver/llc/invoke.h"
#include "sim/driver/optimizer.h"

/* mirsim's own passes. */
const Optimizer *optimizer_of_passes(Arena *arena, Pipeline pipeline, TargetName target);
/* Whatever made the file at `changed_path` from the one that is opened. It cannot be run again, so not reduced. */
const Optimizer *optimizer_of_pair(Arena *arena, const char *changed_path, TargetName target);
const Optimizer *optimizer_of_llc(Arena *arena, Llc llc);
