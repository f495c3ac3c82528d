/* What both sides of a comparison must agree on: where stack objects lie, and which placeholders pair. */
#include "isa/mir/query.h"
#include "sim/lower/lower.h"

#include <stdlib.h>

enum { LARGEST_FRAME = 1 << 28, LARGEST_ALIGN = 1 << 16 };

static bool is_main(const Lower *l, const Routine *routine) { return routine->function == l->program->function; }

static const Function *peer_of(const Lower *l, const Routine *routine)
{
    return is_main(l, routine) ? l->options.peer : NULL;
}

/* How much a function has already settled about its frame. */
static u32 layout_rank(const Function *function)
{
    EACH(object, function->stack)
        if (object->has_local_offset)
            return function_frame_is_lowered(function) ? 2 : 1;
    return function_frame_is_lowered(function) ? 2 : 0;
}

static u32 append_object(u32 *size, const StackObject *object)
{
    const u32 offset = round_up(*size, MIN(object->align, LARGEST_ALIGN));
    *size = MIN(offset + MIN(object->size, LARGEST_FRAME), LARGEST_FRAME);
    return offset;
}

static u32 incoming_bytes(const Function *function)
{
    u32 bytes = 0;

    EACH(object, function->stack)
        if (object->is_fixed && object->offset >= 0)
            bytes = (u32)MIN(MAX(bytes, object->offset + object->size), LARGEST_FRAME);
    return bytes;
}

static u32 objects_align(const Function *function)
{
    const char *asked = function->ir ? strstr(function->ir->attributes, "alignstack") : NULL;
    u64 align = asked ? strtoull(asked + strcspn(asked, "0123456789"), NULL, 10) : 0;

    EACH(object, function->stack)
        align = MAX(align, object->is_fixed ? 0 : object->align);
    return 1U << (63 - __builtin_clzll(MIN(MAX(align, STACK_ALIGN), LARGEST_ALIGN)));
}

static u32 own_layout(const Function *function, i64 *offsets)
{
    const bool is_lowered = function_frame_is_lowered(function);
    const u32 locals_start = round_up(incoming_bytes(function), objects_align(function));
    u32 size = is_lowered ? MIN(function->stack_size, LARGEST_FRAME) : 0;

    for (u32 i = 0; i < function->stack.count; i++) {
        const StackObject *object = &function->stack.at[i];
        offsets[i] = object->is_fixed || is_lowered ? object->offset
                     : object->has_local_offset     ? object->local_offset + locals_start
                                                    : INT64_MIN;
        if (offsets[i] >= 0 && !object->in_registers)
            size = (u32)MIN(MAX(size, offsets[i] + object->size), LARGEST_FRAME);
    }
    for (u32 i = 0; i < function->stack.count; i++)
        if (offsets[i] == INT64_MIN)
            offsets[i] = function->stack.at[i].in_registers ? 0 : append_object(&size, &function->stack.at[i]);
    return size;
}

static u32 borrowed_layout(Lower *l, const Function *function, const Function *leader, i64 *offsets)
{
    i64 *led = NEW(&l->scratch, i64, leader->stack.count);
    u32 size = own_layout(leader, led);
    Names by_key = {0};

    for (u32 i = 0; i < leader->stack.count; i++) {
        const char *key = stack_object_key(&l->scratch, &leader->stack.at[i]);
        if (!leader->stack.at[i].is_fixed && !leader->stack.at[i].in_registers)
            names_add(&l->scratch, &by_key, key, strlen(key), &led[i]);
    }
    size = MAX(size, incoming_bytes(function));
    for (u32 i = 0; i < function->stack.count; i++) {
        const StackObject *object = &function->stack.at[i];
        const i64 *twin = names_get(&by_key, stack_object_key(&l->scratch, object));
        offsets[i] = object->is_fixed ? object->offset : twin ? *twin : append_object(&size, object);
    }
    return size;
}

void lay_out_frame(Lower *l, Routine *routine)
{
    const Function *function = routine->function, *peer = peer_of(l, routine);
    const u32 rank = layout_rank(function), peer_rank = peer ? layout_rank(peer) : 0;
    const bool follows = peer && rank < 2 && (peer_rank > rank || (!rank && !peer_rank && !l->options.is_original));
    Program *program = l->program;

    routine->object_offsets = NEW(&l->scratch, i64, function->stack.count);
    routine->spill_slots = NEW(&l->scratch, u32 *, function->stack.count);
    routine->frame_size = follows ? borrowed_layout(l, function, peer, routine->object_offsets)
                                  : own_layout(function, routine->object_offsets);
    routine->frame_align = MAX(objects_align(function), follows ? objects_align(peer) : 0);
    program->frame_align = MAX(program->frame_align, routine->frame_align);
    if (!is_main(l, routine))
        return;
    for (u32 i = 0; i < function->stack.count; i++) {
        const StackObject *object = &function->stack.at[i];
        const u32 start = (u32)routine->object_offsets[i];
        PUSH(l->arena, program->objects, {{start, start + (object->in_registers ? 0 : object->size)}, object});
        program->grows_stack |= object->is_variable;
    }
    program->frame_size = routine->frame_size;
    program->own_align = routine->frame_align;
}

Val frame_address(Lower *l, u32 object)
{
    const Routine *routine = l->routine;
    const Val base = l->function->stack.at[object].is_fixed ? routine->entry_stack : routine->frame;

    /* The step is there even for a constant, so that trace_origins can see where the address came from. */
    return emit(l, LANE_frame_address, base, constant((u32)routine->object_offsets[object]), NOTHING, object);
}

typedef struct {
    const Operand *result;
    u32 key;
    bool is_paired;
} Placeholder;

typedef VEC(Placeholder) Placeholders;

static Placeholders placeholders_of(Lower *l, const Function *function)
{
    Placeholders found = {0};

    EACH_INST(inst, function)
        if (inst->count &&
            (inst_is(inst, OP_IMPLICIT_DEF) || inst_is(inst, OP_G_IMPLICIT_DEF) || inst_is(inst, OP_INIT_UNDEF)))
            PUSH(&l->scratch, found, {inst->operands, found.count, false});
    return found;
}

/* llc numbers registers afresh, in the order in which it met them, and always lists them. */
static const char *register_key(Lower *l, const Function *function, const Operand *result, bool by_order)
{
    if (result->kind != OPERAND_VIRTUAL)
        return arena_printf(&l->scratch, "$%u", result->phys.unit);
    if (by_order)
        return arena_printf(&l->scratch, "%u.%u", result->index, result->sub.offset);
    return arena_printf(&l->scratch, "%s.%u", function->vregs.at[result->index].name, result->sub.offset);
}

void pair_placeholders(Lower *l, Routine *routine)
{
    const Function *function = routine->function, *original = l->options.is_original ? NULL : peer_of(l, routine);
    const Placeholders own = placeholders_of(l, function),
                       theirs = original ? placeholders_of(l, original) : (Placeholders){0};
    const bool renumbered =
        original && original->module != function->module && function->vregs.count && function->vregs.at[0].declared_at;
    Names by_register = {0};

    EACH(placeholder, theirs) {
        const char *key = register_key(l, original, placeholder->result, renumbered);
        if (!names_get(&by_register, key))
            names_add(&l->scratch, &by_register, key, strlen(key), placeholder);
    }
    for (u32 i = 0; original && i < own.count; i++) {
        Placeholder *twin = names_get(&by_register, register_key(l, function, own.at[i].result, false));
        if (twin && !twin->is_paired) {
            own.at[i].key = twin->key;
            own.at[i].is_paired = twin->is_paired = true;
        }
    }
    routine->placeholder_keys = NEW(&l->scratch, u32, own.count);
    for (u32 i = 0, next = 0; i < own.count; i++) {
        while (next < theirs.count && theirs.at[next].is_paired)
            next++;
        routine->placeholder_keys[i] = !original || own.at[i].is_paired ? own.at[i].key : next++;
    }
}
