/* Barriers, fences and waits. */
#include "isa/mir/waiting.h"
#include "sim/lower/build/emit.h"
#include "sim/lower/build/masks.h"
#include "sim/lower/build/registers.h"
#include "sim/lower/lowerings.h"

void lower_barrier(Lower *l, const Inst *inst)
{
    (void)inst;
    l->program->has_barriers = true;
    if (l->routine->diverges) {
        const Val some_are_elsewhere = any_set(l, mask_op(l, LANE_xor, exec_mask(l), l->routine->entry_exec));
        emit_test(l, STEP_UNDEFINED, some_are_elsewhere)->excuse = excuse_of(EXCUSE_divergent_barrier);
    }
    emit_step(l, STEP_BARRIER);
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
