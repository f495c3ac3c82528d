#include "sim/lower/build/emit.h"

#include "sim/lower/build/masks.h"
#include "sim/lower/build/registers.h"

enum {
    MOST_STEPS = 1 << 28,
    MOST_CONSTANT_ROWS = 512,
    MOST_SHARED_CONSTANTS = 4096, /* a larger table would outgrow the caches, for constants that seldom recur */
    RECENT_WRITES = 4,            /* among which the parts of one word are found */
    MOST_WRITES_COMPARED = 96,    /* past that, the search for overlaps among them would take too long */
};

/* Takes whole blocks for a row, or for so many scalars. */
static u32 add_slots(Lower *l, Shape shape, u32 count)
{
    Program *program = l->program;
    SlotNumbers *numbers = &program->slot_numbers;
    const u32 first = program->slot_count;

    for (; program->slot_count < first + count; program->slot_count += SLOT_BLOCK) {
        PUSH(l->arena, numbers->of_blocks, numbers->count);
        numbers->count += shape == ROW ? 0 : SLOT_BLOCK;
    }
    if (shape == ROW) {
        PUSH(l->arena, program->rows, first);
        numbers->count++;
    }
    return first;
}

u32 new_slots(Lower *l, Shape shape, u32 count)
{
    const u32 first = l->program->slot_count;

    if (shape == ROW) {
        for (u32 i = 0; i < count; i++)
            add_slots(l, ROW, l->program->lanes);
        return first;
    }
    if (count > -l->next_scalar % SLOT_BLOCK)
        l->next_scalar = add_slots(l, SCALAR, count);
    l->next_scalar += count;
    return l->next_scalar - count;
}

void reserve_common_slots(Lower *l) { add_slots(l, SCALAR, SLOT_FIRST_FREE); }

/* A scalar temporary is two slots, so that it can serve as a lane mask. */
Val new_temp(Lower *l, Shape shape)
{
    if (l->temps_used[shape] == l->temps[shape].count) {
        const u32 count = shape == ROW ? 1 : 2, slot = new_slots(l, shape, count);
        PUSH(&l->scratch, l->temps[shape], slot);
        for (u32 i = 0; i < count; i++)
            PUSH(l->arena, l->program->temporaries, slot + i);
    }
    return (Val){{l->temps[shape].at[l->temps_used[shape]++]}, {shape}};
}

Step *emit_step(Lower *l, StepKind kind)
{
    Program *program = l->program;

    PUSH(&program->steps.arena, program->steps.latest,
         {.mask = SLOT_ALL, .serial = program->sources.count - 1, .kind = (u8)kind});
    return &LAST(program->steps.latest);
}

static u32 constant_slot(Lower *l, u32 value, Shape shape)
{
    const u32 key[] = {value, shape};
    u32 *known = names_find(&l->constants, (const char *)key, sizeof key);

    if (!value)
        return SLOT_ZERO;
    if (known)
        return known[COUNT(key)];
    const u32 slot = new_slots(l, shape, 1);
    PUSH(l->arena, l->program->presets, {{slot, shape == ROW}, value});
    if (l->constant_rows < MOST_CONSTANT_ROWS && (shape == ROW || l->program->presets.count < MOST_SHARED_CONSTANTS)) {
        known = arena_copy(&l->scratch, (const u32[]){value, shape, slot}, 3 * sizeof(u32));
        names_add(&l->scratch, &l->constants, (const char *)known, sizeof key, known);
        l->constant_rows += shape == ROW;
    }
    return slot;
}

Val row_constant(Lower *l, const u32 *values)
{
    const size_t size = l->program->lanes * sizeof *values;
    u32 *known = names_find(&l->constants, (const char *)values, size);

    if (!known) {
        known = arena_copy(&l->scratch, &(u32){new_slots(l, ROW, 1)}, sizeof *known);
        PUSH(l->arena, l->program->presets, {{*known, true}, .by_lane = arena_copy(l->arena, values, size)});
        names_add(&l->scratch, &l->constants, (const char *)LAST(l->program->presets).by_lane, size, known);
    }
    return (Val){{*known}, {ROW}};
}

Val lane_ids(Lower *l)
{
    u32 ids[MAX_LANES];

    for (u32 lane = 0; lane < MAX_LANES; lane++)
        ids[lane] = lane;
    return row_constant(l, ids);
}

u32 scalar_slot(Lower *l, Val word)
{
    if (word.shape[0] == CONSTANT)
        return constant_slot(l, word.at[0], SCALAR);
    return uniform(l, low(word)).at[0];
}

Step *emit_move(Lower *l, Val to, Val from, u32 mask)
{
    const bool spreads = to.shape[0] == ROW && from.shape[0] != ROW;
    const u32 source = from.shape[0] == CONSTANT ? scalar_slot(l, from) : from.at[0];
    Step *step = emit_step(l, spreads ? STEP_BROADCAST : STEP_LANES);

    step->dst[0] = to.at[0];
    step->src[0][0] = source;
    step->is_scalar = to.shape[0] != ROW;
    step->mask = step->is_scalar ? SLOT_ALL : mask;
    step->lane_function = spreads ? LANE_none : LANE_mov;
    return step;
}

u32 row_slot(Lower *l, Val word)
{
    if (word.shape[0] == ROW)
        return word.at[0];
    if (word.shape[0] == CONSTANT && (!word.at[0] || l->constant_rows < MOST_CONSTANT_ROWS))
        return constant_slot(l, word.at[0], ROW);
    for (u32 i = 0; word.shape[0] == SCALAR && i < MIN(l->spread_count, COUNT(l->spreads)); i++)
        if (l->spreads[i].scalar == word.at[0])
            return l->spreads[i].row;
    const Val row = new_temp(l, ROW);
    emit_move(l, row, word, SLOT_ALL);
    if (word.shape[0] == SCALAR)
        l->spreads[l->spread_count++ % COUNT(l->spreads)] = (struct Spread){word.at[0], row.at[0]};
    return row.at[0];
}

Place place_of(Lower *l, Val word)
{
    return (Place){word.shape[0] == ROW ? word.at[0] : scalar_slot(l, word), word.shape[0] == ROW};
}

static bool is_word(Val value, u32 wanted) { return value.shape[0] == CONSTANT && value.at[0] == wanted; }

/* The identities that splitting and joining wide values keep meeting. */
static bool simplify(LaneId lane, Val a, Val b, Val c, Val *result)
{
    switch (lane) {
    case LANE_mov:
    case LANE_mov_b64:
        *result = lane == LANE_mov ? low(a) : a;
        return true;
    case LANE_and:
        *result = low(is_word(a, ~0U) || is_word(b, 0) ? b : a);
        return is_word(a, 0) || is_word(b, 0) || is_word(a, ~0U) || is_word(b, ~0U);
    case LANE_or:
    case LANE_xor:
    case LANE_add:
        *result = low(is_word(a, 0) ? b : a);
        return is_word(a, 0) || is_word(b, 0);
    case LANE_shl:
    case LANE_lshr:
    case LANE_ashr:
        *result = low(a);
        return is_word(b, 0);
    case LANE_add_u64:
        *result = a;
        return is_word(b, 0) && is_word(high(b), 0);
    case LANE_select:
        *result = low(is_word(c, 0) ? a : b);
        return c.shape[0] == CONSTANT || (a.shape[0] == CONSTANT && is_word(b, a.at[0]));
    default:
        return false;
    }
}

Val emit(Lower *l, LaneId lane, Val a, Val b, Val c, u32 k)
{
    const Lane *function = lane_of(lane);
    Val sources[] = {a, b, c}, result;
    u32 slots[3][2];
    Shape shape = CONSTANT;

    for (u32 i = 0; i < 3; i++) {
        const u32 bits = lane_type_bits(function->operands[i]);
        if (bits < 64)
            sources[i] = bits ? low(sources[i]) : NOTHING;
        shape = MAX(shape, MAX(sources[i].shape[0], sources[i].shape[1]));
    }
    /* A float result stays a step: rounding may differ when it runs, and a NaN's bits are free. */
    if (shape == CONSTANT && !lane_type_is_float(function->result) && function->flow < FLOW_POISON_IF &&
        lane != LANE_frame_address)
        return constant(
            function->compute(constant_value(sources[0]), constant_value(sources[1]), constant_value(sources[2]), k));
    if (simplify(lane, sources[0], sources[1], sources[2], &result))
        return result;

    u32 (*const slot_of)(Lower *, Val) = shape == ROW ? row_slot : scalar_slot;
    for (u32 i = 0; i < 3; i++) {
        slots[i][0] = slot_of(l, low(sources[i]));
        slots[i][1] = slot_of(l, high(sources[i]));
    }
    result = new_temp(l, shape == ROW ? ROW : SCALAR);
    if (lane_type_bits(function->result) == 64)
        result = pair(result, shape == ROW ? new_temp(l, ROW) : scalar_at(result.at[0] + 1));

    Step *step = emit_step(l, STEP_LANES);
    memcpy(step->src, slots, sizeof slots);
    memcpy(step->dst, &result.at, sizeof step->dst);
    step->k = k;
    step->lane_function = (u16)lane;
    step->is_scalar = shape != ROW;
    return result;
}

Val bit_field(Lower *l, Val word, u32 offset, u32 bits, bool is_signed)
{
    if (offset + bits >= 32)
        return emit(l, is_signed ? LANE_ashr : LANE_lshr, word, constant(offset), NOTHING, 0);
    if (is_signed)
        return emit(l, LANE_sext, OP2(lshr, word, constant(offset)), NOTHING, NOTHING, bits);
    return emit(l, LANE_extract, word, NOTHING, NOTHING, offset | bits << 8);
}

Val with_field(Lower *l, Val word, Val field, u32 offset, u32 bits)
{
    return bits >= 32 ? low(field) : emit(l, LANE_insert, word, field, NOTHING, offset | bits << 8);
}

Val choose(Lower *l, Val condition, Val if_true, Val if_false)
{
    const Val lo = OP3(select, if_false, if_true, condition);
    return pair(lo, OP3(select, high(if_false), high(if_true), condition));
}

void unsupported(Lower *l, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!l->unsupported)
        l->unsupported = arena_vprintf(l->arena, format, arguments);
    va_end(arguments);
}

void queue_write(Lower *l, Val to, Val from)
{
    const Write write = {low(to), to.shape[0] == SCALAR ? uniform(l, low(from)) : low(from), l->exec,
                         l->writes_are_unread};

    for (u32 back = 1; back <= MIN(l->writes.count, RECENT_WRITES); back++) {
        if (l->writes.at[l->writes.count - back].to.at[0] == to.at[0]) {
            l->writes.at[l->writes.count - back] = write;
            return;
        }
    }
    PUSH(&l->scratch, l->writes, write);
}

Val pending_value(const Lower *l, Val word)
{
    for (u32 back = 1; back <= MIN(l->writes.count, RECENT_WRITES); back++)
        if (word.shape[0] && l->writes.at[l->writes.count - back].to.at[0] == word.at[0])
            return l->writes.at[l->writes.count - back].from;
    return word;
}

static bool is_overwritten(const Lower *l, Val word)
{
    if (word.shape[0] == CONSTANT)
        return false;
    if (l->writes.count > MOST_WRITES_COMPARED)
        return true;
    EACH(write, l->writes)
        if (write->to.shape[0] != CONSTANT && write->to.at[0] == word.at[0])
            return true;
    return false;
}

/* Binding removes most of these moves, by having the step that computes a value write it to its register. */
void commit_writes(Lower *l)
{
    EACH(write, l->writes)
        if (write->from.shape[0] != CONSTANT && write->from.at[0] == write->to.at[0])
            write->to = write->from = NOTHING;
    EACH(write, l->writes) {
        if (is_overwritten(l, write->from)) {
            const Val aside = new_temp(l, write->from.shape[0]);
            emit_move(l, aside, write->from, SLOT_ALL);
            write->from = aside;
        }
    }
    /* Rows go first, under the EXEC that the instruction began with. */
    for (Shape shape = ROW; shape >= SCALAR; shape--)
        EACH(write, l->writes)
            if (write->to.shape[0] == shape)
                emit_move(l, write->to, write->from, write->mask)->is_unread = write->is_unread;
    l->writes.count = l->spread_count = 0;
}

void assign(Lower *l, Val to, Val from)
{
    queue_write(l, low(to), low(from));
    if (to.shape[1])
        queue_write(l, high(to), high(from));
}

Label new_label(Lower *l) { return l->program->label_count++; }

/* Within an instruction, a label counts as the start of the next. */
void place_label(Lower *l, Label label)
{
    commit_writes(l);
    Step *step = emit_step(l, STEP_LABEL);
    step->label = label;
    step->serial++;
}

void begin_steps(Lower *l, const Inst *inst)
{
    const Register *result = inst && inst->results ? register_of(l, inst->operands) : NULL;

    l->inst = inst;
    l->exec = result && result->is_whole_wave ? SLOT_ALL : SLOT_EXEC;
    memset(l->temps_used, 0, sizeof l->temps_used);
}

void end_steps(Lower *l, u32 first_step)
{
    if (step_count(&l->program->steps) > MOST_STEPS)
        unsupported(l, "a function of more than %d steps", MOST_STEPS);
    if (l->unsupported) {
        l->program->steps.latest.count = first_step;
        l->writes.count = 0;
        stop_wave(l, STEP_UNSUPPORTED)->text = l->unsupported;
        l->unsupported = NULL;
    }
    commit_writes(l);
}
