#include "sim/step/program.h"

void program_free(Program *program)
{
    Arena arena = program ? program->arena : (Arena){0};
    arena_free(&arena);
}
