/* Steps as text, for reading what an instruction was lowered to. */
#pragma once

#include "sim/step/program.h"

#include <stdio.h>

/* Each instruction, followed by its steps. */
void program_print(FILE *out, const Program *program);
