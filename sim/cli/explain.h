/* What `stats --explain` adds. */
#pragma once

#include "isa/mir/mir.h"

/* What is live at each file's peak, by what made it, and then the pressure at each instruction. */
void explain_pressure(FILE *out, Arena *arena, const Function *function);
void explain_waits(FILE *out, Arena *arena, const Function *function);
