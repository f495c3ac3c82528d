#include "sim/timing/cycles.h"

#define STALL_PREFIX "stall_"

const char *spent_name(Spent kind)
{
    static const char *const names[SPENT_KINDS] = {
        "valu", "matrix",           "salu",         "branch",    "memory",          "lds",
        "wait", "stall_dependency", "stall_memory", "stall_lds", "stall_unit_busy", "stall_barrier"};
    return names[kind];
}

const char *chief_stall(const Cycles *cycles)
{
    Spent chief = STALL_DEPENDENCY;

    for (Spent kind = chief; kind < SPENT_KINDS; kind++)
        if (cycles->spent[kind] > cycles->spent[chief])
            chief = kind;
    return cycles->spent[chief] ? spent_name(chief) + strlen(STALL_PREFIX) : NULL;
}
