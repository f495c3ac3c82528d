/* The memory that generated IR writes. In each address space a lane has a slot of its own, so that none races. */
#include "sim/fuzz/ir/sketch.h"

enum { SLOT_ALIGNMENT = 16, MOST_LANES = 64 };

static const char *typed(Sketch *s, IrValue value)
{
    return arena_printf(s->arena, "%s %s", ir_type_text(s->arena, value.type), value.text);
}

static IrValue slot_in_array(Sketch *s, IrValue array)
{
    const char *lane = sketch_lane(s);
    return (IrValue){sketch_define(s, &s->prologue, "getelementptr %s[%u x i8], %s, i32 %s",
                                   one_in(s->random, 2) ? "inbounds " : "", SLOT_BYTES, typed(s, array), lane),
                     array.type};
}

static IrValue given_array(Sketch *s, const char *type_name)
{
    const IrType type = ir_type_named(type_name);
    return (IrValue){sketch_parameter(s, type, " noalias align 16", true), type};
}

/* Far enough from the array's start, at times, to reach the limits of immediate offsets. */
static IrValue displaced(Sketch *s, IrValue slot)
{
    if (one_in(s->random, 2))
        return slot;
    const char *offset = constant_text(&(Constants){s->random, s->arena}, "offset", integer_type(32, 0));
    return (IrValue){sketch_define(s, &s->prologue, "getelementptr i8, %s, i32 %s", typed(s, slot), offset), slot.type};
}

static IrValue filled(Sketch *s, IrValue slot)
{
    const IrType whole = integer_type(32, SLOT_BYTES / 4);
    const char *content = sketch_input(s, whole, false);

    sketch_line(s, &s->prologue, "  store %s, %s, align %u", typed(s, (IrValue){content, whole}), typed(s, slot),
                SLOT_ALIGNMENT);
    return slot;
}

static IrValue cast(Sketch *s, IrValue slot, const char *type_name)
{
    const IrType type = ir_type_named(type_name);
    return (IrValue){
        sketch_define(s, &s->prologue, "addrspacecast %s to %s", typed(s, slot), ir_type_text(s->arena, type)), type};
}

static IrValue slot_of(Sketch *s, PlaceKind kind);

static IrValue new_lds_slot(Sketch *s)
{
    if (s->entry != AS_KERNEL)
        return slot_in_array(s, given_array(s, "p3"));
    const char *name = arena_printf(s->arena, "@%s.lds", s->name);
    sketch_line(s, &s->outside, "%s = internal addrspace(3) global [%u x i8] poison, align %u", name,
                MOST_LANES * SLOT_BYTES, SLOT_ALIGNMENT);
    return filled(s, slot_in_array(s, (IrValue){name, ir_type_named("p3")}));
}

u32 plain_buffer_format(Target target) { return target_has(target, HAS_GFX10) ? 0x31014000 : 0x20000; }

static IrValue new_buffer_slot(Sketch *s)
{
    const char *array = typed(s, given_array(s, "p1"));
    const char *buffer = sketch_define(
        s, &s->prologue, "call ptr addrspace(7) @llvm.amdgcn.make.buffer.rsrc.p7.p1(%s, i16 0, i64 %u, i32 %u)", array,
        MOST_LANES * SLOT_BYTES, plain_buffer_format(s->target));

    return slot_in_array(s, (IrValue){buffer, ir_type_named("p7")});
}

static IrValue new_slot(Sketch *s, PlaceKind kind)
{
    static const PlaceKind behind_flat[] = {PLACE_GLOBAL, PLACE_LDS, PLACE_PRIVATE};

    switch (kind) {
    case PLACE_FLAT:
        if (one_in(s->random, 2))
            return displaced(s, slot_in_array(s, given_array(s, "p0")));
        return cast(s, slot_of(s, PICK(s->random, behind_flat)), "p0");
    case PLACE_LDS:
        return new_lds_slot(s);
    case PLACE_PRIVATE:
        return filled(s, (IrValue){sketch_define(s, &s->prologue, "alloca [%u x i32], align %u, addrspace(5)",
                                                 SLOT_BYTES / 4, SLOT_ALIGNMENT),
                                   ir_type_named("p5")});
    case PLACE_BUFFER:
        return new_buffer_slot(s);
    default:
        return displaced(s, slot_in_array(s, given_array(s, "p1")));
    }
}

static IrValue slot_of(Sketch *s, PlaceKind kind)
{
    if (!s->slots[kind].text)
        s->slots[kind] = new_slot(s, kind);
    return s->slots[kind];
}

/* Mostly one that is in use, so that accesses meet. */
static IrValue draw_slot(Sketch *s)
{
    static const PlaceKind kinds[] = {PLACE_GLOBAL, PLACE_GLOBAL, PLACE_GLOBAL,  PLACE_FLAT,    PLACE_FLAT,
                                      PLACE_LDS,    PLACE_LDS,    PLACE_PRIVATE, PLACE_PRIVATE, PLACE_BUFFER};
    PlaceKind kind = PICK(s->random, kinds);

    for (u32 draw = 0; draw < COUNT(kinds) && !s->slots[kind].text; draw++)
        kind = PICK(s->random, kinds);
    return slot_of(s, kind);
}

Place draw_place(Sketch *s, u32 bytes, bool is_atomic)
{
    const IrValue slot = draw_slot(s);
    const u32 natural = MIN(round_up_to_power(bytes), (u32)SLOT_ALIGNMENT);
    const u32 halvings = is_atomic || !one_in(s->random, 3) ? 0 : sketch_below(s, 4);
    const u32 step = MAX(natural >> halvings, 1U);
    const u32 room = one_in(s->random, 2) ? SLOT_BYTES : MAX(bytes, SLOT_BYTES / 4U), steps = (room - bytes) / step;
    const char *index = arena_printf(s->arena, "%u", sketch_below(s, steps + 1));

    if (one_in(s->random, 5))
        index = sketch_define(s, &s->body, "and i32 %s, %s", sketch_value(s, integer_type(32, 0)), index);
    const char *pointer = sketch_define(s, &s->body, "getelementptr %s[%u x i8], %s, i32 %s",
                                        one_in(s->random, 2) ? "inbounds " : "", step, typed(s, slot), index);
    return (Place){{pointer, slot.type}, step};
}
