#include "sim/hazards/duties.h"

#include "isa/counters.h"

Duties duties_of_pass(const char *pass)
{
    static const struct {
        const char *pass;
        Duties duties;
    } passes[] = {{"si-memory-legalizer", OWES_ORDERING},
                  {"si-insert-waitcnts", OWES_WAITS},
                  {"post-RA-hazard-rec", OWES_HAZARDS}};

    for (u32 i = 0; i < COUNT(passes); i++)
        if (!strcasecmp(pass, passes[i].pass))
            return passes[i].duties;
    return 0;
}

static bool is_early(const Inst *inst)
{
    EACH_OPERAND(operand, inst)
        if (operand->kind == OPERAND_VIRTUAL)
            return true;
    return inst_is(inst, OP_ATOMIC_FENCE);
}

Duties duties_shown(const Function *function)
{
    bool waits = false;

    EACH_INST(inst, function) {
        if (is_early(inst))
            return 0;
        waits |= operation_waits(inst->opcode->id);
    }
    return waits ? OWES_ALL : 0;
}

Owed duties_of_pair(const Function *original, const Function *changed, Duties known)
{
    const Duties kept = duties_shown(original);

    (void)changed;
    return (Owed){kept, kept | known};
}
