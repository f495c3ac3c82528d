#include "opt/load.h"

Load function_load(const Function *function)
{
    Arena arena = {0};
    const Liveness liveness = liveness_compute(&arena, function);
    PressureWalk walk = pressure_walk_new(&arena, &liveness, IN_HALVES);
    const Load peak = load_of(pressure_walk_all(&walk, NULL, NULL));

    arena_free(&arena);
    return peak;
}
