#include "sim/driver/cause.h"

#include <stdlib.h>

bool cause_is_same_kind(Cause a, Cause b)
{
    return a.kind && b.kind && a.verdict == b.verdict && equals(a.kind, b.kind);
}

static bool only_carries_values(const Inst *inst)
{
    return inst->opcode->row->family == FAMILY_SPECIAL || inst_is(inst, OP_V_MOV_B32) || inst_is(inst, OP_S_MOV_B32);
}

static int by_text(const void *a, const void *b) { return strcmp(*(const char *const *)a, *(const char *const *)b); }

const char *essential_operations(Arena *arena, const Function *reduced)
{
    Strings names = {0};

    EACH_INST(inst, reduced)
        if (!only_carries_values(inst))
            PUSH(arena, names, inst->opcode->row->name);
    if (!names.count)
        return NULL;
    qsort(names.at, names.count, sizeof *names.at, by_text);
    const char *text = names.at[0];
    for (u32 i = 1; i < names.count; i++)
        if (!equals(names.at[i], names.at[i - 1]))
            text = arena_printf(arena, "%s %s", text, names.at[i]);
    return text;
}
