#include "sim/hazards/wait_lds.h"

#include "isa/mir/addressing.h"

/* Where the sum may leave LDS, it may also wrap. */
static Bounds spread(Target target, Bounds start, u64 first, u64 end)
{
    const Bounds bytes = {start.least + first, start.most + end - 1};
    return bytes.most < 1U << lds_address_bits(target) ? bytes : UNBOUNDED;
}

Bounds lds_bytes_of(const BoundsFinder *finder, const Inst *inst)
{
    const Target target = finder->function->target;
    const Operation *row = inst->opcode->row;
    const Operand *address = inst_operand(inst, ROLE_VADDR);

    if (inst->opcode->form & FORM_TO_LDS) {
        const i64 offset = inst_vmem_offset(inst, target);
        if (offset < 0)
            return UNBOUNDED;
        return spread(target, unit_bounds(finder, inst, UNIT_M0), (u64)offset,
                      (u64)offset + (u64)target.lanes * lds_lane_stride(row->bytes));
    }
    if (row->family != FAMILY_DS || !address || address->kind != OPERAND_PHYSICAL)
        return UNBOUNDED;
    const u32 one = inst_ds_offset(inst, 0), other = inst_ds_offset(inst, row->access & TWO_ADDRESSES ? 1 : 0);
    return spread(target, unit_bounds(finder, inst, address->phys.unit), MIN(one, other), MAX(one, other) + row->bytes);
}

static bool is_bounded(Bounds bytes) { return bytes.most != UNBOUNDED.most; }

bool lds_may_meet(const LdsReach *load, const LdsReach *access)
{
    if (scopes_keep_apart(load->scopes, access->scopes))
        return false;
    if (is_bounded(load->bytes) && is_bounded(access->bytes))
        return load->bytes.least <= access->bytes.most && access->bytes.least <= load->bytes.most;
    /* GlobalISel drops a load's scopes, and with them the word on which of several objects it fills. */
    return load->scopes.scopes.count || !access->scopes.excluded.count;
}
