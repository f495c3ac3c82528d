#include "sim/inputs/origins.h"

/* A slot's origins have a bit for each input, modulo INPUT_BITS, and these. */
enum { INPUT_BITS = 61 };
#define NEAR_FRAME (1ULL << 61) /* on some path, and by the stack pointer too */
#define FROM_MEMORY (1ULL << 62)
#define FROM_FRAME (1ULL << 63)

typedef SLOT_TABLE(u64) SlotOrigins;

static u64 sources_of(SlotOrigins origins, const Step *step)
{
    const u64 a = BY_SLOT(origins, step->src[0][0]), b = BY_SLOT(origins, step->src[1][0]),
              c = BY_SLOT(origins, step->src[2][0]);

    if (step->kind == STEP_BROADCAST || step->kind == STEP_FIRST_LANE || step_is_marker(step))
        return a;
    switch (step->kind == STEP_LANES ? step->lane_function : LANE_none) {
    case LANE_frame_address:
        return FROM_FRAME | NEAR_FRAME;
    case LANE_lshr:
    case LANE_and:
        return (a | b) & NEAR_FRAME;
    case LANE_select:
    case LANE_select_first:
    case LANE_select_first_b64:
        return ((a | b) & ~FROM_FRAME) | (a & b);
    case LANE_mov:
    case LANE_whole_words:
    case LANE_sub:
    case LANE_sub_u64:
        return a;
    case LANE_add:
    case LANE_add_u64:
    case LANE_or:
    case LANE_add3:
        return a | b | c;
    case LANE_lshl_add:
    case LANE_mad_u64:
    case LANE_mad_i64:
        return c;
    case LANE_lshl_add_u64:
        return step->src[1][0] == SLOT_ZERO ? a | c : c;
    default:
        return 0;
    }
}

static void note_access(Origins *found, Access *access, u64 origins, PointerUse *uses)
{
    const bool is_private = access->space == MEMORY_PRIVATE;

    origins &= ~NEAR_FRAME;
    access->within_frame = origins & FROM_FRAME && is_private;
    access->outside_frame = origins && !(origins & (FROM_FRAME | FROM_MEMORY)) && is_private;
    found->loads_pointers |= origins & FROM_MEMORY && access->align > 1;
    found->largest_align = MAX(found->largest_align, access->align);
    found->largest_promised_align = MAX(found->largest_promised_align, access->promised_align);
    EACH_BIT(bit, origins & low_bits(INPUT_BITS)) {
        uses[bit].align = MAX(uses[bit].align, access->align);
        uses[bit].is_private |= access->outside_frame;
    }
}

static void note_data(Access *access, SlotOrigins origins)
{
    for (u32 i = 0; i < words_for(access->bytes * 8); i++) {
        if (access->loads)
            BY_SLOT(origins, access->result[i]) = FROM_MEMORY;
        else if (BY_SLOT(origins, access->data[i]) & NEAR_FRAME)
            access->frame_words |= (u16)(1U << i);
    }
}

static void note_event(Event *event, SlotOrigins origins)
{
    EACH(word, event->words)
        word->is_frame_address = BY_SLOT(origins, word->place.slot) & NEAR_FRAME;
    if (!event->call)
        return;
    EACH(result, event->call->results)
        BY_SLOT(origins, result->place.slot) = FROM_MEMORY;
}

/* Which stack object each slot may point into: its number plus one, 0 for none, or ANY_OBJECT. */
typedef SLOT_TABLE(u32) SlotObjects;
enum { ANY_OBJECT = UINT32_MAX };

static u32 either_object(u32 a, u32 b)
{
    if (!a || !b)
        return a | b;
    return a == b ? a : ANY_OBJECT;
}

static u32 object_of(SlotObjects objects, const Step *step)
{
    u32 object = 0;

    if (step->kind == STEP_LANES && step->lane_function == LANE_frame_address)
        return step->k + 1;
    if (step_is_marker(step))
        return BY_SLOT(objects, step->src[0][0]);
    for (u32 source = 0; source < STEP_SOURCES; source++)
        object = either_object(object, BY_SLOT(objects, step->src[source][0]));
    return object;
}

static void note_object_of_access(Access *access, SlotObjects objects)
{
    const u32 object = either_object(BY_SLOT(objects, access->base[0]), BY_SLOT(objects, access->address[0]));

    if (access->within_frame)
        access->object = object == ANY_OBJECT ? 0 : object;
    if (access->loads)
        for (u32 i = 0; i < words_for(access->bytes * 8); i++)
            BY_SLOT(objects, access->result[i]) = 0;
}

/* A register that lives across blocks may hold whatever is written to it anywhere, so this goes round twice. */
static void trace_objects(Program *program, Arena *arena)
{
    const SlotObjects objects = NEW_SLOT_TABLE(arena, u32, program->slot_numbers);
    const SlotFlags is_lasting = NEW_SLOT_TABLE(arena, bool, program->slot_numbers);

    EACH(place, program->undefined_places)
        BY_SLOT(is_lasting, place->slot) = true;
    for (u32 unit = 0; unit < UNIT_COUNT; unit++)
        BY_SLOT(is_lasting, program->units[unit].slot) = true;
    for (u32 round = 0; round < 2; round++) {
        EACH_STEP_TO_CHANGE(step, program)
        {
            const u32 result = step->dst[0];
            if (step->serial >= program->own_sources)
                continue;
            if (step->kind == STEP_MEMORY)
                note_object_of_access((Access *)step->access, objects);
            else if (step_has(step, STEP_IS_PURE))
                BY_SLOT(objects, result) =
                    either_object(object_of(objects, step), BY_SLOT(is_lasting, result) ? BY_SLOT(objects, result) : 0);
        }
    }
}

/* A word that is exactly a constant, or the input in `unit` plus one. */
typedef struct {
    enum { SUM_UNKNOWN, SUM_CONSTANT, SUM_OF_INPUT } kind;
    u32 unit, constant;
} Sum;

typedef SLOT_TABLE(Sum) Sums;

static Sum add_sums(Sum a, Sum b)
{
    if (!a.kind || !b.kind || (a.kind == SUM_OF_INPUT && b.kind == SUM_OF_INPUT))
        return (Sum){SUM_UNKNOWN};
    return (Sum){MAX(a.kind, b.kind), a.unit | b.unit, a.constant + b.constant};
}

static Sum sum_of(Sums sums, const Step *step)
{
    const Sum first = BY_SLOT(sums, step->src[0][0]);

    if (step->kind == STEP_BROADCAST || step->kind == STEP_FIRST_LANE || step_is_marker(step) ||
        step_applies(step, LANE_mov) || step_applies(step, LANE_whole_words))
        return first;
    if (step_applies(step, LANE_add) || step_applies(step, LANE_add_u64))
        return add_sums(first, BY_SLOT(sums, step->src[1][0]));
    return (Sum){SUM_UNKNOWN};
}

static void note_residue(const Access *access, Sums sums, PointerUse *uses)
{
    const Sum address = add_sums(BY_SLOT(sums, access->base[0]), BY_SLOT(sums, access->address[0]));
    PointerUse *use = &uses[address.unit];

    if (address.kind == SUM_OF_INPUT && use->align && access->align == use->align)
        use->residue = -(address.constant + (u32)access->offset) & (use->align - 1);
    if (access->loads)
        for (u32 i = 0; i < words_for(access->bytes * 8); i++)
            BY_SLOT(sums, access->result[i]) = (Sum){SUM_UNKNOWN};
}

static void trace_residues(const Program *program, Arena *arena, PointerUse *uses)
{
    const Sums sums = NEW_SLOT_TABLE(arena, Sum, program->slot_numbers);

    EACH(preset, program->presets)
        if (!preset->by_lane)
            BY_SLOT(sums, preset->place.slot) = (Sum){SUM_CONSTANT, .constant = preset->value};
    EACH(input, program->inputs)
        BY_SLOT(sums, input->place.slot) = (Sum){SUM_OF_INPUT, input->unit};
    EACH_STEP(step, program->steps) {
        if (step->serial >= program->own_sources)
            break;
        BY_SLOT(sums, SLOT_ZERO) = (Sum){SUM_CONSTANT};
        if (step->kind == STEP_MEMORY) {
            note_residue(step->access, sums, uses);
        } else if (step_has(step, STEP_IS_PURE)) {
            BY_SLOT(sums, step->dst[0]) = sum_of(sums, step);
            BY_SLOT(sums, step->dst[1]) = (Sum){SUM_UNKNOWN};
        }
    }
}

static u64 input_bit(u32 number) { return 1ULL << number % INPUT_BITS; }

static bool is_frame_register(const Program *program, u32 unit)
{
    return unit == program->stack_unit || unit == UNIT_FP;
}

/* Registers and then input steps are numbered in their order. */
static void follow_inputs(Program *program, SlotOrigins origins, Origins *found, PointerUse *uses)
{
    u32 number = 0;

    EACH(input, program->inputs)
        BY_SLOT(origins, input->place.slot) =
            is_frame_register(program, input->unit) ? FROM_MEMORY | NEAR_FRAME : input_bit(number++);
    EACH_STEP_TO_CHANGE(step, program)
    {
        if (step->kind == STEP_MEMORY) {
            Access *access = (Access *)step->access;
            const bool is_own = step->serial < program->own_sources;
            note_access(found, access,
                        is_own ? BY_SLOT(origins, access->base[0]) | BY_SLOT(origins, access->address[0]) : FROM_MEMORY,
                        uses);
            note_data(access, origins);
        } else if (step->kind == STEP_EVENT) {
            note_event((Event *)step->event, origins);
        } else if (step_has(step, STEP_IS_PURE)) {
            BY_SLOT(origins, step->dst[0]) = step_is_input(step) ? input_bit(number++) : sources_of(origins, step);
            BY_SLOT(origins, step->dst[1]) = 0;
        }
    }
}

/* By key, the bits that are cleared. Several steps may give one input. */
static void note_alignment(Arena *arena, Names *aligned, u32 key, u32 cleared_bits)
{
    if (!cleared_bits)
        return;

    u32 *known = names_find(aligned, (const char *)&key, sizeof key);
    if (!known) {
        known = NEW(arena, u32, 1);
        names_add(arena, aligned, arena_copy(arena, &key, sizeof key), sizeof key, known);
    }
    *known |= cleared_bits;
}

static void align_inputs(Program *program, const Names *aligned)
{
    if (!aligned->entries)
        return;
    EACH_STEP_TO_CHANGE(step, program)
    {
        const u32 *cleared =
            step_is_input(step) ? names_find(aligned, (const char *)&step->key, sizeof step->key) : NULL;
        if (cleared)
            step->cleared_bits = *cleared;
    }
}

void trace_origins(Program *program, Origins *found)
{
    Arena arena = {0};
    PointerUse uses[INPUT_BITS] = {{0}};
    Names aligned = {0};
    u32 number = 0;

    follow_inputs(program, (SlotOrigins)NEW_SLOT_TABLE(&arena, u64, program->slot_numbers), found, uses);
    EACH(input, program->inputs)
        if (!is_frame_register(program, input->unit))
            found->pointer_uses[input->unit] = uses[number++ % INPUT_BITS];
    trace_residues(program, &arena, found->pointer_uses);
    EACH_STEP(step, program->steps) {
        if (step_is_input(step)) {
            const u32 align = uses[number++ % INPUT_BITS].align;
            note_alignment(&arena, &aligned, step->key, align ? align - 1 : 0);
        }
    }
    align_inputs(program, &aligned);
    if (program->objects.count > 1 || (program->objects.count && program->has_calls))
        trace_objects(program, &arena);
    arena_free(&arena);
}

void share_input_alignment(Program *program, const Program *original)
{
    Arena arena = {0};
    Names aligned = {0};

    EACH_STEP(step, original->steps)
        if (step_is_input(step))
            note_alignment(&arena, &aligned, step->key, step->cleared_bits);
    align_inputs(program, &aligned);
    arena_free(&arena);
}
