#include "sim/lower/layout.h"

#include "isa/mir/query.h"

#include <stdlib.h>

enum { LARGEST_ALIGN = 1 << 16, ROOM_FOR_HIDDEN_FRAME = 1 << 14 };
#define UNPLACED INT64_MIN

u32 append_object(u32 *size, const StackObject *object)
{
    const u32 offset = round_up(*size, MIN(object->align, LARGEST_ALIGN));
    *size = MIN(offset + MIN(object->size, LARGEST_FRAME), LARGEST_FRAME);
    return offset;
}

u32 incoming_bytes(const Function *function)
{
    u32 bytes = 0;

    EACH(object, function->stack)
        if (object->is_fixed && object->offset >= 0)
            bytes = (u32)MIN(MAX(bytes, object->offset + object->size), LARGEST_FRAME);
    return bytes;
}

static u32 objects_align(const Function *function)
{
    const char *asked = ir_attribute(function->ir, "alignstack");
    u64 align = asked ? strtoull(asked, NULL, 10) : 0;

    EACH(object, function->stack)
        align = MAX(align, object->is_fixed ? 0 : object->align);
    return 1U << (63 - __builtin_clzll(MIN(MAX(align, STACK_ALIGN), LARGEST_ALIGN)));
}

static i64 stated_offset(const StackObject *object, bool is_lowered, u32 locals_start)
{
    if (object->is_fixed || is_lowered)
        return object->offset;
    return object->has_local_offset ? object->local_offset + locals_start : UNPLACED;
}

FrameLayout frame_alone(Arena *arena, const Function *function)
{
    const bool is_lowered = function_frame_is_lowered(function);
    FrameLayout frame = {NEW(arena, i64, function->stack.count),
                         is_lowered ? MIN(function->stack_size, LARGEST_FRAME) : 0, objects_align(function)};
    const u32 locals_start = round_up(incoming_bytes(function), frame.align);

    if (function_hides_frame(function))
        frame.size = ROOM_FOR_HIDDEN_FRAME;
    for (u32 i = 0; i < function->stack.count; i++) {
        const StackObject *object = &function->stack.at[i];
        frame.offsets[i] = stated_offset(object, is_lowered, locals_start);
        if (frame.offsets[i] >= 0 && !object->in_registers)
            frame.size = (u32)MIN(MAX(frame.size, frame.offsets[i] + object->size), LARGEST_FRAME);
    }
    for (u32 i = 0; i < function->stack.count; i++) {
        const StackObject *object = &function->stack.at[i];
        if (frame.offsets[i] == UNPLACED)
            frame.offsets[i] = object->in_registers ? 0 : append_object(&frame.size, object);
    }
    return frame;
}

static u32 stack_unit(const Function *function)
{
    if (function->stack_pointer.unit != UNIT_SP)
        return function->stack_pointer.unit;
    EACH_INST(inst, function)
        if (inst->opcode->traits & CALLS)
            return UNIT_STACK_POINTER;
    return UNIT_SP;
}

Layout layout_alone(Arena *arena, const Function *function)
{
    return (Layout){.frame = frame_alone(arena, function),
                    .numbering = function->module,
                    .stack_unit = stack_unit(function),
                    .static_lds_size = function->lds_size,
                    .release = function->release,
                    .shown_mode = function->mode,
                    .exit_as = function,
                    .allows_misalignment = function->target.unaligned_access};
}

bool inst_is_placeholder(const Inst *inst)
{
    return inst->count &&
           (inst_is(inst, OP_IMPLICIT_DEF) || inst_is(inst, OP_G_IMPLICIT_DEF) || inst_is(inst, OP_INIT_UNDEF));
}
