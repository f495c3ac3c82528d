/* Follows addresses back to where they come from, in one pass over the steps. The answers only steer input generation
 * and void trials, so they need not be exact. */
#include "sim/lower/lower.h"

enum { INPUT_BITS = 61 };
#define NEAR_FRAME (1ULL << 61) /* on some path, and by the stack pointer too */
#define FROM_MEMORY (1ULL << 62)
#define FROM_FRAME (1ULL << 63)

static u64 sources_of(const u64 *origins, const Step *step)
{
    const u64 a = origins[step->src[0][0]], b = origins[step->src[1][0]], c = origins[step->src[2][0]];

    if (step->kind == STEP_BROADCAST || step->kind == STEP_FIRST_LANE)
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
    case LANE_freeze:
    case LANE_poison_if:
    case LANE_inherit_poison:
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

static void note_access(Program *program, Access *access, u64 origins, PointerUse *uses)
{
    const bool is_private = access->space == MEMORY_PRIVATE;

    origins &= ~NEAR_FRAME;
    access->within_frame = origins & FROM_FRAME && is_private;
    access->outside_frame = origins && !(origins & (FROM_FRAME | FROM_MEMORY)) && is_private;
    program->loads_pointers |= origins & FROM_MEMORY && access->align > 1;
    program->largest_align = MAX(program->largest_align, access->align);
    program->largest_promised_align = MAX(program->largest_promised_align, access->promised_align);
    EACH_BIT(bit, origins & low_bits(INPUT_BITS)) {
        uses[bit].align = MAX(uses[bit].align, access->align);
        uses[bit].is_private |= access->outside_frame;
    }
}

static void note_data(Access *access, u64 *origins)
{
    for (u32 i = 0; i < words_for(access->bytes * 8); i++) {
        if (access->loads)
            origins[access->result[i]] = FROM_MEMORY;
        else if (origins[access->data[i]] & NEAR_FRAME)
            access->frame_words |= (u16)(1U << i);
    }
}

static void note_event(Event *event, u64 *origins)
{
    EACH(word, event->words)
        word->is_frame_address = origins[word->place.slot] & NEAR_FRAME;
    if (!event->call)
        return;
    EACH(result, event->call->results)
        origins[result->place.slot] = FROM_MEMORY;
}

/* Which stack object each slot may point into: its number plus one, 0 for none, or ANY_OBJECT. */
enum { ANY_OBJECT = UINT32_MAX };

static u32 either_object(u32 a, u32 b) { return !a || a == b ? b : !b ? a : ANY_OBJECT; }

static u32 object_of(const u32 *objects, const Step *step)
{
    u32 object = 0;

    if (step->kind == STEP_LANES && step->lane_function == LANE_frame_address)
        return step->k + 1;
    for (u32 source = 0; source < 3; source++)
        object = either_object(object, objects[step->src[source][0]]);
    return object;
}

/* A register that lives across blocks may hold whatever is written to it anywhere, so this goes round twice. */
static void trace_objects(Program *program, Arena *arena)
{
    u32 *objects = NEW(arena, u32, program->slot_count);
    bool *is_lasting = NEW(arena, bool, program->slot_count);

    EACH(place, program->undefined_places)
        is_lasting[place->slot] = true;
    for (u32 unit = 0; unit < UNIT_COUNT; unit++)
        is_lasting[program->units[unit].slot] = true;
    for (u32 round = 0; round < 2; round++) {
        EACH(step, program->steps) {
            Access *access = step->kind == STEP_MEMORY ? (Access *)step->data : NULL;
            if (step->serial >= program->own_sources)
                break;
            if (access && access->within_frame)
                access->object = either_object(objects[access->base[0]], objects[access->address[0]]);
            if (access && access->object == ANY_OBJECT)
                access->object = 0;
            for (u32 i = 0; access && access->loads && i < words_for(access->bytes * 8); i++)
                objects[access->result[i]] = is_lasting[access->result[i]] ? objects[access->result[i]] : 0;
            if (step->kind < STEP_MEMORY && step->dst[0])
                objects[step->dst[0]] =
                    either_object(object_of(objects, step), is_lasting[step->dst[0]] ? objects[step->dst[0]] : 0);
        }
    }
}

static bool takes_input(const Step *step) { return step->kind == STEP_INPUT || step->kind == STEP_PLACEHOLDER; }
static u64 input_bit(u32 number) { return 1ULL << number % INPUT_BITS; }

void trace_origins(Program *program)
{
    Arena arena = {0};
    u64 *origins = NEW(&arena, u64, program->slot_count);
    PointerUse uses[INPUT_BITS] = {{0}};
    u32 number = 0;

    EACH(input, program->inputs)
        origins[input->place.slot] = input->unit == program->stack_unit || input->unit == UNIT_FP
                                         ? FROM_MEMORY | NEAR_FRAME
                                         : input_bit(number++);
    const u32 first_placeholder = number;
    EACH(step, program->steps) {
        Access *access = step->kind == STEP_MEMORY ? (Access *)step->data : NULL;
        if (access) {
            const u64 address = step->serial < program->own_sources
                                    ? origins[access->base[0]] | origins[access->address[0]]
                                    : FROM_MEMORY;
            note_access(program, access, address, uses);
            note_data(access, origins);
        } else if (step->kind == STEP_OBSERVE) {
            note_event((Event *)step->data, origins);
        } else if (step->kind < STEP_MEMORY) {
            origins[step->dst[0]] = step->kind >= STEP_INPUT ? input_bit(number++) : sources_of(origins, step);
            origins[step->dst[1]] = 0;
        }
    }
    number = 0;
    EACH(input, program->inputs)
        if (input->unit != program->stack_unit && input->unit != UNIT_FP)
            program->pointer_uses[input->unit] = uses[number++ % INPUT_BITS];
    number = first_placeholder;
    EACH(step, program->steps) {
        const u32 align = takes_input(step) ? uses[number++ % INPUT_BITS].align : 0;
        step->lane_function = align ? (u16)(align - 1) : step->lane_function;
    }
    if (program->objects.count > 1 || (program->objects.count && program->has_calls))
        trace_objects(program, &arena);
    arena_free(&arena);
}

void program_share_alignment(Program *program, const Program *original)
{
    Arena arena = {0};
    Names aligned = {0};

    EACH(step, original->steps)
        if (takes_input(step) && step->lane_function)
            names_add(&arena, &aligned, (const char *)&step->k, sizeof step->k, &step->lane_function);
    EACH(step, program->steps) {
        const u16 *cleared = takes_input(step) ? names_find(&aligned, (const char *)&step->k, sizeof step->k) : NULL;
        if (takes_input(step))
            step->lane_function = cleared ? *cleared : 0;
    }
    arena_free(&arena);
}
