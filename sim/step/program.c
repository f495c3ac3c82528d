#include "sim/step/program.h"

void program_free(Program *program)
{
    if (!program)
        return;
    arena_free(&program->steps.arena);
    Arena arena = program->arena;
    arena_free(&arena);
}
