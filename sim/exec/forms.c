/* Gives steps on rows the handlers of forms.def, and has them read past the steps that those make needless. */
#include "sim/exec/rows.h"
#include "sim/exec/simplify.h"

typedef enum { ORDER_FIXED, ORDER_ANY, ORDER_MIRRORED } Order;

typedef struct {
    u16 function;
    u8 result, operands[STEP_SOURCES], order, k;
} StepForm;

static const StepForm forms[] = {
#define FORM(name, R, A, B, C, order, ...) \
    {LANE_##name, SHAPE_##R, {SHAPE_##A, SHAPE_##B, SHAPE_##C}, ORDER_##order, FORM_K(__VA_ARGS__)},
#include "sim/exec/forms.def"
#undef FORM
};

/* What an operand can be read as, other than a row. */
typedef struct {
    OperandShape shape;
    u32 slots[2];
    bool spares_a_step;
} Reading;

static const Step *step_at(const Binder *binder, u32 at) { return &binder->executable->steps.at[at].step; }

static bool writes(Binder *binder, u32 at, u32 slot)
{
    step_list_writes(&binder->scratch, step_at(binder, at), &binder->writes);
    return slots_hold(&binder->writes, slot);
}

/* The step that wrote all lanes of a temporary, if its first operand is still the same at `reader`. */
static const Step *fresh_producer(Binder *binder, u32 reader, u32 slot)
{
    u32 at = reader;

    if (!BY_SLOT(binder->slots, slot).is_temporary)
        return NULL;
    do {
        if (!at || reader - at == FARTHEST_PRODUCER || !step_has(step_at(binder, --at), STEP_IS_STRAIGHT))
            return NULL;
    } while (!writes(binder, at, slot));

    const Step *producer = step_at(binder, at);
    for (; at < reader; at++)
        if (writes(binder, at, producer->src[0][0]) || writes(binder, at, producer->src[0][1]))
            return NULL;
    return producer->mask == SLOT_ALL ? producer : NULL;
}

/* Nothing looks at the high half, so clearing it may be left out. */
static void read_past_low_halves(Binder *binder, u32 at)
{
    Step *step = &binder->executable->steps.at[at].step;

    for (u32 source = 0; source < STEP_SOURCES; source++) {
        while (!reads_high_half(step, source, binder->facts[at].needs_high_half)) {
            const Step *producer = fresh_producer(binder, at, step->src[source][0]);
            if (!producer || !step_keeps_low_half(producer))
                break;
            step->src[source][0] = producer->src[0][0];
        }
    }
}

/* The word that a value is a half of, as far as its own low half goes. */
static u32 word_of_half(Binder *binder, u32 reader, u32 slot, bool *is_high)
{
    const Step *producer = fresh_producer(binder, reader, slot);

    *is_high = producer && step_takes_high_half(binder, producer);
    return producer && (*is_high || step_keeps_low_half(producer)) ? producer->src[0][0] : slot;
}

/* 16-bit code keeps two values in a register, and so a select in place inserts its result into one of its sources. */
static void join_half_select(Binder *binder, u32 at)
{
    Step *insert = &binder->executable->steps.at[at].step;
    const u32 chosen = insert->src[1][0];
    bool is_to_high, is_from_high;

    if (!step_inserts_half(insert))
        return;
    const Step *select = fresh_producer(binder, at, chosen);
    if (!select || !step_applies(select, LANE_select))
        return;

    const u32 select_at = (u32)((const BoundStep *)select - binder->executable->steps.at);
    const u32 kept = word_of_half(binder, select_at, select->src[0][0], &is_to_high);
    const u32 other = word_of_half(binder, select_at, select->src[1][0], &is_from_high);
    if (kept != insert->src[0][0] || is_to_high != step_inserts_high_half(insert))
        return;
    for (u32 between = select_at; between < at; between++)
        if (writes(binder, between, kept) || writes(binder, between, other) ||
            writes(binder, between, select->src[2][0]))
            return;
    insert->lane_function = LANE_select_half;
    insert->k = (u32)is_to_high | (u32)is_from_high << 1;
    insert->src[1][0] = other;
    insert->src[2][0] = select->src[2][0];
}

static Reading reading_of_word(Binder *binder, u32 reader, u32 slot)
{
    if (slot == SLOT_ZERO)
        return (Reading){SHAPE_NONE};
    if (BY_SLOT(binder->slots, slot).is_uniform)
        return (Reading){SHAPE_SCALAR, {slot}};

    const Step *producer = fresh_producer(binder, reader, slot);
    if (producer && producer->kind == STEP_BROADCAST)
        return (Reading){SHAPE_SCALAR, {producer->src[0][0]}, true};
    if (producer && producer->kind == STEP_UNPACK)
        return (Reading){SHAPE_MASK, {producer->src[0][0], producer->src[0][1]}, true};
    return (Reading){SHAPE_ROW};
}

static bool is_one_value(Reading reading) { return reading.shape == SHAPE_NONE || reading.shape == SHAPE_SCALAR; }

static Reading reading_of(Binder *binder, u32 reader, const u32 *slots)
{
    const Reading low = reading_of_word(binder, reader, slots[0]), high = reading_of_word(binder, reader, slots[1]);

    if (high.shape == SHAPE_NONE)
        return low;
    if (is_one_value(low) && is_one_value(high))
        return (Reading){SHAPE_SCALAR, {low.slots[0], high.slots[0]}, low.spares_a_step || high.spares_a_step};
    return (Reading){SHAPE_ROW};
}

/* The STEP_PACK that alone reads a step's result, if that could be done in the step's place; else 0. */
static u32 pack_of(Binder *binder, u32 producer)
{
    const u32 row = step_at(binder, producer)->dst[0];
    const u32 end = MIN(producer + FARTHEST_PRODUCER, binder->executable->steps.count);
    u32 at = producer + 1;

    for (; at < end && step_has(step_at(binder, at), STEP_IS_PURE); at++) {
        step_list_reads(&binder->scratch, step_at(binder, at), binder->executable->program->lanes, &binder->reads);
        if (!binder->facts[at].is_dead && slots_hold(&binder->reads, row))
            break;
    }
    if (at == end || step_at(binder, producer)->mask != SLOT_ALL)
        return 0;

    const Step *pack = step_at(binder, at);
    if (pack->kind != STEP_PACK || pack->src[0][0] != row || !binder->facts[at].is_last_use)
        return 0;
    /* Its result is a temporary of this instruction's, which nothing has touched yet. */
    for (u32 between = producer + 1; between < at; between++)
        if (step_at(binder, between)->serial != pack->serial || writes(binder, between, row) ||
            writes(binder, between, pack->src[1][0]) || writes(binder, between, pack->src[1][1]))
            return 0;
    return step_at(binder, producer)->serial == pack->serial ? at : 0;
}

static u32 mirrored(u32 relations)
{
    const u32 one_way = relations & RELATIONS_NE;
    return one_way && one_way != RELATIONS_NE ? relations ^ RELATIONS_NE : relations;
}

/* How much a form saves; negative if it does not fit. */
static i32 merit(const StepForm *form, const Step *step, const Reading *readings, bool is_swapped)
{
    enum { OF_LOADS = 1, OF_ARITHMETIC = 2, OF_A_STEP = 4 };
    i32 sum = (form->result == SHAPE_MASK ? OF_A_STEP : 0) + (form->k ? OF_ARITHMETIC : 0);

    if (form->k && form->k != (is_swapped ? mirrored(step->k) : step->k))
        return -1;
    for (u32 source = 0; source < STEP_SOURCES; source++) {
        const OperandShape wanted = form->operands[source];
        const Reading reading = readings[source < 2 ? source ^ is_swapped : source];
        if (wanted == SHAPE_ROW)
            continue;
        if (wanted != reading.shape && !(wanted == SHAPE_SCALAR && reading.shape == SHAPE_NONE))
            return -1;
        if (reading.spares_a_step)
            sum += OF_A_STEP;
        else
            sum += wanted == SHAPE_NONE ? OF_ARITHMETIC : OF_LOADS;
    }
    return sum;
}

static void swap_operands(Step *step, Reading *readings, Order order)
{
    const Step before = *step;
    const Reading first = readings[0];

    memcpy(step->src[0], before.src[1], sizeof step->src[0]);
    memcpy(step->src[1], before.src[0], sizeof step->src[1]);
    readings[0] = readings[1];
    readings[1] = first;
    if (order == ORDER_MIRRORED)
        step->k = mirrored(step->k);
}

static void choose_form(Binder *binder, u32 at)
{
    BoundStep *bound = &binder->executable->steps.at[at];
    Step *step = &bound->step;
    const u32 pack = lane_of(step->lane_function)->result == LANE_BOOL ? pack_of(binder, at) : 0;
    const StepForm *best = NULL;
    Reading readings[STEP_SOURCES];
    i32 most = -1;
    bool swaps = false;

    for (u32 source = 0; source < STEP_SOURCES; source++)
        readings[source] = reading_of(binder, at, step->src[source]);
    for (const StepForm *form = forms; form < forms + COUNT(forms); form++) {
        if (form->function != step->lane_function || (form->result == SHAPE_MASK && !pack))
            continue;
        for (u32 is_swapped = 0; is_swapped <= (form->order != ORDER_FIXED); is_swapped++) {
            if (merit(form, step, readings, is_swapped) > most) {
                most = merit(form, step, readings, is_swapped);
                best = form;
                swaps = is_swapped;
            }
        }
    }
    if (!best)
        return;
    if (swaps)
        swap_operands(step, readings, best->order);
    for (u32 source = 0; source < STEP_SOURCES; source++)
        if (best->operands[source] != SHAPE_ROW)
            memcpy(step->src[source], readings[source].slots, sizeof step->src[source]);
    if (best->result == SHAPE_MASK) {
        memcpy(step->dst, step_at(binder, pack)->dst, sizeof step->dst);
        step->mask = step_at(binder, pack)->src[1][0];
        binder->facts[pack].is_dead = true;
    }
    bound->run = binder->executable->rows->forms[best - forms];
}

/* gfx942 has no other way to add 64 bits. */
static void drop_empty_shift(Step *step)
{
    if (!step_applies(step, LANE_lshl_add_u64) || step->src[1][0] != SLOT_ZERO)
        return;
    step->lane_function = LANE_add_u64;
    memcpy(step->src[1], step->src[2], sizeof step->src[1]);
    memset(step->src[2], 0, sizeof step->src[2]);
}

static bool works_on_rows(const Binder *binder, u32 at)
{
    const Step *step = step_at(binder, at);
    return step->kind == STEP_LANES && !step->is_scalar && !binder->facts[at].is_dead;
}

void choose_forms(Binder *binder)
{
    const Executable *executable = binder->executable;

    EACH(preset, executable->program->presets) {
        BY_SLOT(binder->slots, preset->place.slot).is_uniform = !preset->by_lane;
        BY_SLOT(binder->slots, preset->place.slot).is_half_bits = !preset->by_lane && preset->value == HALF_BITS;
    }
    for (u32 at = 0; at < executable->steps.count; at++) {
        if (works_on_rows(binder, at)) {
            read_past_low_halves(binder, at);
            join_half_select(binder, at);
            drop_empty_shift(&executable->steps.at[at].step);
        }
    }
    for (u32 at = 0; at < executable->steps.count; at++)
        if (works_on_rows(binder, at))
            choose_form(binder, at);
}

static bool are_twins(const Step *first, const Step *second)
{
    for (u32 source = 0; source < STEP_SOURCES; source++)
        for (u32 word = 0; word < 2; word++)
            if (first->src[source][word] != second->src[source][word] ||
                (first->src[source][word] &&
                 (first->src[source][word] == first->dst[0] || first->src[source][word] == first->dst[1])))
                return false;
    return first->k == second->k && first->mask == second->mask && first->dst[0] - first->mask >= 2 &&
           first->dst[1] - first->mask >= 2;
}

/* The second of twins keeps its own handler, for a jump that lands on it. */
void finish_forms(Executable *executable)
{
    const RowHandlers *rows = executable->rows;

    EACH(bound, executable->steps) {
        for (u32 i = 0; bound->step.kind == STEP_BROADCAST && i < COUNT(forms); i++)
            if (forms[i].function == LANE_mov && forms[i].operands[0] == SHAPE_SCALAR)
                bound->run = rows->forms[i];
        for (const Twins *twins = rows->twins; twins->both && bound < &LAST(executable->steps); twins++)
            if (bound->run == twins->first && bound[1].run == twins->second && are_twins(&bound->step, &bound[1].step))
                bound->run = twins->both;
    }
}
