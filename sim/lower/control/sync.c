/* Barriers, fences and waits. */
#include "sim/lower/control/sync.h"

#include "isa/mir/waiting.h"
#include "sim/lower/build/emit.h"
#include "sim/lower/build/masks.h"
#include "sim/lower/build/registers.h"
#include "sim/lower/control/calls.h"
#include "sim/lower/lowerings.h"

static void arrive(Lower *l)
{
    l->program->has_barriers = true;
    if (l->routine->diverges) {
        const Val some_are_elsewhere = any_set(l, mask_op(l, LANE_xor, exec_mask(l), l->routine->entry_exec));
        emit_test(l, STEP_UNDEFINED, some_are_elsewhere)->excuse = excuse_of(EXCUSE_divergent_barrier);
    }
}

void lower_barrier(Lower *l, const Inst *inst)
{
    (void)inst;
    arrive(l);
    emit_step(l, STEP_BARRIER);
}

void start_unsignalled(Lower *l)
{
    if (!target_has(l->target, HAS_GFX12) || l->function != l->program->function || l->signalled)
        return;
    l->signalled = new_slots(l, SCALAR, 1);
    queue_write(l, scalar_at(l->signalled), NOTHING);
    commit_writes(l);
}

static bool names_workgroup_barrier(Lower *l, const Inst *inst)
{
    const i16 barrier = (i16)immediate_at(l, inst_first_source(inst));

    if (barrier == WORKGROUP_BARRIER && l->signalled)
        return true;
    unsupported(l, "%s of barrier %d", inst_name(inst), barrier);
    return false;
}

/* Waves meet at the wait. They run in order, so the first wave is also the first to signal. */
void lower_barrier_signal(Lower *l, const Inst *inst)
{
    if (!names_workgroup_barrier(l, inst))
        return;
    arrive(l);
    fault_if(l, scalar_at(l->signalled), FAULT_repeated_signal);
    queue_write(l, scalar_at(l->signalled), constant(1));
    if (!inst->results && !(inst->opcode->traits & WRITES_SCC))
        return;
    const Val is_first = COMPARE(u32, launch_value(l, ARG_WAVE_ID), EQUAL, NOTHING);
    if (inst->results)
        set_result(l, 0, is_first);
    else
        write_unit(l, UNIT_SCC, is_first);
}

void lower_barrier_wait(Lower *l, const Inst *inst)
{
    if (!names_workgroup_barrier(l, inst))
        return;
    fault_if(l, OP2(xor, scalar_at(l->signalled), constant(1)), FAULT_unsignalled_barrier);
    queue_write(l, scalar_at(l->signalled), NOTHING);
    lower_barrier(l, inst);
}

/* In LLVM's numbering of orderings and scopes. */
static u32 fence_order(Lower *l)
{
    enum { ACQUIRE = 4, RELEASE = 5, SINGLE_THREAD = 0 };

    if (!inst_is(l->inst, OP_G_FENCE) && !inst_is(l->inst, OP_ATOMIC_FENCE))
        return 0;
    const u32 ordering = immediate_at(l, 0);
    if (immediate_at(l, 1) == SINGLE_THREAD)
        return 0;
    return (ordering != RELEASE ? ORDER_ACQUIRE : 0) | (ordering != ACQUIRE ? ORDER_RELEASE : 0);
}

void lower_fence(Lower *l, const Inst *inst)
{
    const u32 order = fence_order(l);

    (void)inst;
    emit_step(l, STEP_FENCE)->order = order;
}

void lower_wait(Lower *l, const Inst *inst) { emit_step(l, STEP_WAIT)->wait = inst_wait(inst, l->target); }
