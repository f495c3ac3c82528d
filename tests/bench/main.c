/* Usage: bench BUILD_FOLDER LLC [occupancy | commands | launches] */
#include "tests/bench/bench.h"

int main(int argc, char **argv)
{
    Arena arena = {0};

    if (argc != 3 && argc != 4)
        return 2;
    const char *folder = argv[1], *mirsim = arena_printf(&arena, "%s/mirsim", folder), *llc = argv[2], *part = argv[3];
    if (!part || equals(part, "occupancy"))
        bench_occupancy(folder, mirsim, llc);
    if (!part || equals(part, "commands"))
        bench_commands(folder, mirsim, llc);
    const bool are_right = (part && !equals(part, "launches")) || bench_launches(folder);
    arena_free(&arena);
    return !are_right;
}
