/* Layouts in which stack objects, placeholders and symbols mean the same on both sides. */
#include "sim/verify/pairing.h"

#include "isa/mir/query.h"

/* How much a function has already settled about its frame. */
typedef enum { FRAME_OPEN, FRAME_HAS_LOCALS_PLACED, FRAME_LOWERED } FrameState;

static FrameState frame_state(const Function *function)
{
    if (function_frame_is_lowered(function))
        return FRAME_LOWERED;
    EACH(object, function->stack)
        if (object->has_local_offset)
            return FRAME_HAS_LOCALS_PLACED;
    return FRAME_OPEN;
}

static void borrow_frame(Arena *arena, const Function *function, FrameLayout *frame, const Function *leader,
                         const FrameLayout *led)
{
    Names by_key = {0};

    for (u32 i = 0; i < leader->stack.count; i++) {
        const char *key = stack_object_key(arena, &leader->stack.at[i]);
        if (!leader->stack.at[i].is_fixed && !leader->stack.at[i].in_registers)
            names_add(arena, &by_key, key, strlen(key), &led->offsets[i]);
    }
    frame->size = MAX(led->size, incoming_bytes(function));
    frame->align = MAX(frame->align, led->align);
    for (u32 i = 0; i < function->stack.count; i++) {
        const StackObject *object = &function->stack.at[i];
        const i64 *twin = names_get(&by_key, stack_object_key(arena, object));
        if (!object->is_fixed)
            frame->offsets[i] = twin ? *twin : append_object(&frame->size, object);
    }
}

/* The side that has settled less follows the other. */
static void pair_frames(Arena *arena, const Function *original, const Function *changed, Layout *layouts)
{
    const FrameState ours = frame_state(original), theirs = frame_state(changed);

    if (theirs > ours)
        borrow_frame(arena, original, &layouts[0].frame, changed, &layouts[1].frame);
    else if (ours > theirs || ours == FRAME_OPEN)
        borrow_frame(arena, changed, &layouts[1].frame, original, &layouts[0].frame);
}

typedef struct {
    const Operand *result;
    u32 key;
    bool is_paired;
} Placeholder;

typedef VEC(Placeholder) Placeholders;

static Placeholders placeholders_of(Arena *arena, const Function *function)
{
    Placeholders found = {0};

    EACH_INST(inst, function)
        if (inst_is_placeholder(inst))
            PUSH(arena, found, {inst->operands, found.count, false});
    return found;
}

/* llc numbers registers afresh, in the order in which it met them, and always lists them. */
static const char *register_key(Arena *arena, const Function *function, const Operand *result, bool by_order)
{
    if (result->kind != OPERAND_VIRTUAL)
        return arena_printf(arena, "$%u", result->phys.unit);
    if (by_order)
        return arena_printf(arena, "%u.%u", result->index, result->sub.offset);
    return arena_printf(arena, "%s.%u", function->vregs.at[result->index].name, result->sub.offset);
}

/* Those that define the same register are a pair, and the others pair in order. */
static u32 *placeholder_keys(Arena *arena, const Function *original, const Function *changed)
{
    const Placeholders originals = placeholders_of(arena, original), own = placeholders_of(arena, changed);
    const bool is_renumbered =
        original->module != changed->module && changed->vregs.count && changed->vregs.at[0].declared_at;
    u32 *keys = NEW(arena, u32, own.count);
    Names by_register = {0};

    EACH(placeholder, originals) {
        const char *key = register_key(arena, original, placeholder->result, is_renumbered);
        if (!names_get(&by_register, key))
            names_add(arena, &by_register, key, strlen(key), placeholder);
    }
    EACH(placeholder, own) {
        Placeholder *twin = names_get(&by_register, register_key(arena, changed, placeholder->result, false));
        if (twin && !twin->is_paired) {
            placeholder->key = twin->key;
            placeholder->is_paired = twin->is_paired = true;
        }
    }
    for (u32 i = 0, next = 0; i < own.count; i++) {
        while (next < originals.count && originals.at[next].is_paired)
            next++;
        keys[i] = own.at[i].is_paired ? own.at[i].key : next++;
    }
    return keys;
}

/* A file written by hand may leave out what the other one says. */
static void fill_in(Layout *layout, const Function *function, const Function *peer)
{
    if (function->stack_pointer.unit == UNIT_SP && peer->stack_pointer.unit != UNIT_SP)
        layout->stack_unit = peer->stack_pointer.unit;
    if (function->release == RELEASE_UNTOLD)
        layout->release = peer->release;
    layout->other_scratch_descriptor = peer->scratch_rsrc;
    layout->static_lds_size = MAX(function->lds_size, peer->lds_size);
    layout->allows_misalignment |= peer->target.unaligned_access;
}

void pair_layouts(Arena *arena, const Function *original, const Function *changed, Layout *layouts)
{
    layouts[0] = layout_alone(arena, original);
    /* By the legalizer, a branch that is still generic has been found uniform. */
    layouts[0].branches_are_uniform = original->legalized;
    if (!changed)
        return;
    layouts[1] = layout_alone(arena, changed);
    fill_in(&layouts[0], original, changed);
    fill_in(&layouts[1], changed, original);
    pair_frames(arena, original, changed, layouts);
    layouts[1].placeholder_keys = placeholder_keys(arena, original, changed);
    layouts[1].numbering = original->module;
    layouts[1].shown_mode = original->mode;
    layouts[1].exit_as = original;
    if (!original->emission && !changed->emission)
        layouts[0].assembly = layouts[1].assembly = ASSEMBLY_AS_DECLARED;
    else if (changed->emission && changed->emission->source != original)
        layouts[0].assembly = ASSEMBLY_AS_COMPILED;
}
