#include "sim/lower/control/frame.h"

#include "sim/lower/build/emit.h"
#include "sim/lower/build/freedoms.h"
#include "sim/lower/build/masks.h"
#include "sim/lower/build/registers.h"
#include "sim/lower/build/wide.h"
#include "sim/lower/control/sync.h"
#include "sim/lower/lowerings.h"
#include "sim/lower/machine/cross_lane.h"
#include "sim/lower/memory/scratch.h"

static Val lasting_pair(Lower *l)
{
    const u32 slot = new_slots(l, SCALAR, 2);

    PUSH(&l->scratch, l->routine->places, {slot, false});
    PUSH(&l->scratch, l->routine->places, {slot + 1, false});
    return pair(scalar_at(slot), scalar_at(slot + 1));
}

static Val lasting_mask(Lower *l) { return mask_at(l, lasting_pair(l).at[0]); }

/* As prologue insertion reckons it: a callable function that realigns takes that much more. */
static u32 frame_extent(const Routine *routine)
{
    const bool realigns = routine->frame_align > STACK_ALIGN && !routine->function->is_entry;
    return round_up(routine->frame_size, routine->frame_align) + (realigns ? routine->frame_align : 0);
}

void lay_out_frame(Lower *l, Routine *routine)
{
    const Function *function = routine->function;
    Program *program = l->program;
    const bool is_main = function == program->function;
    const FrameLayout frame = is_main ? l->layout->frame : frame_alone(&l->scratch, function);

    routine->object_offsets = frame.offsets;
    routine->frame_size = frame.size;
    routine->frame_align = frame.align;
    routine->spill_slots = NEW(&l->scratch, u32 *, function->stack.count);
    program->frame_align = MAX(program->frame_align, frame.align);
    if (!is_main)
        return;
    for (u32 i = 0; i < function->stack.count; i++) {
        const StackObject *object = &function->stack.at[i];
        const u32 start = (u32)frame.offsets[i];
        PUSH(l->arena, program->objects, {{start, start + (object->in_registers ? 0 : object->size)}, object});
        program->grows_stack |= object->is_variable;
    }
    program->frame_size = frame.size;
    program->own_align = frame.align;
}

void enter_routine(Lower *l)
{
    Routine *routine = l->routine;
    const bool has_frame =
        !routine->frame_is_lowered && (routine->function->stack.count || routine->moves_stack_pointer);

    note_scratch_descriptor(l);
    start_unsignalled(l);
    routine->else_lanes = lasting_mask(l);
    routine->next_exec = lasting_mask(l);
    if (has_frame && !routine->function->is_entry) {
        const Val both = lasting_pair(l), top = OP2(lshr, read_unit(l, UNIT_SP), constant(stack_shift(l->target)));
        const u32 slack = routine->frame_align > STACK_ALIGN ? routine->frame_align - 1 : 0;
        routine->entry_stack = low(both);
        routine->frame = high(both);
        assign(l, both, pair(top, OP2(and, OP2(add, top, constant(slack)), constant(~slack))));
        commit_writes(l);
    }
    routine->moves_stack_pointer &= has_frame;
    if (routine->moves_stack_pointer)
        write_unit(l, UNIT_SP,
                   OP2(shl, OP2(add, routine->entry_stack, constant(frame_extent(routine))),
                       constant(stack_shift(l->target))));
    if (routine->diverges) {
        routine->entry_exec = lasting_mask(l);
        assign(l, routine->entry_exec, exec_mask(l));
    }
    EACH(waiting, routine->schedule) {
        PUSH(&l->scratch, routine->places, {waiting->mask, false});
        PUSH(&l->scratch, routine->places, {waiting->mask + 1, false});
        assign(l, mask_at(l, waiting->mask), NOTHING);
    }
    commit_writes(l);
}

void release_frame(Lower *l)
{
    if (l->routine->moves_stack_pointer)
        write_unit(l, UNIT_SP, OP2(shl, l->routine->entry_stack, constant(stack_shift(l->target))));
    commit_writes(l);
}

void lower_wave_address(Lower *l, const Inst *inst)
{
    (void)inst;
    set_result(l, 0, OP2(lshr, narrow(source_at(l, 1)), constant(stack_shift(l->target))));
}

void lower_stack_allocation(Lower *l, const Inst *inst)
{
    const Val shift = constant(stack_shift(l->target)), top = OP2(lshr, read_unit(l, UNIT_SP), shift);

    l->program->has_calls = true;
    if (inst_is(inst, OP_G_STACKRESTORE)) {
        write_unit(l, UNIT_SP, OP2(shl, narrow(source_at(l, 0)), shift));
    } else if (inst_is(inst, OP_G_STACKSAVE)) {
        set_result(l, 0, top);
    } else {
        const u32 align = immediate_at(l, 2), slack = align > STACK_ALIGN ? align - 1 : 0;
        const Val start = OP2(and, OP2(add, top, constant(slack)), constant(~slack));
        const Val size = low(narrow(source_at(l, 1)));
        l->program->grows_stack = true;
        undefined_if(l, COMPARE(u32, OP2(or, size, OP2(add, start, size)), GREATER, constant(LARGEST_STACK)),
                     EXCUSE_stack_overflow);
        write_unit(l, UNIT_SP, OP2(shl, OP2(add, start, wave_reduce(l, LANE_max_u32, size, NOTHING)), shift));
        set_result(l, 0, start);
    }
}
