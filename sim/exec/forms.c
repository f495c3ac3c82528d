/* Gives steps on rows the handlers of forms.def, and has them read past the steps that those make needless. */
#include "sim/exec/rows.h"
#include "sim/exec/simplify.h"

#include <wchar.h>

static const StepForm forms[] = {
#define FORM(name, R, A, B, C, order, ...) \
    {SHAPE_##R, {SHAPE_##A, SHAPE_##B, SHAPE_##C}, ORDER_##order, FORM_K(__VA_ARGS__)},
#include "sim/exec/forms.def"
#undef FORM
};

/* The C library searches wide characters many at a time. */
static const wchar_t functions_of_forms[] = {
#define FORM(name, ...) LANE_##name,
#include "sim/exec/forms.def"
#undef FORM
};

/* The first from `from` on; NULL if there is none. */
static const StepForm *next_form(LaneId function, const StepForm *from)
{
    const size_t skipped = (size_t)(from - forms);
    const wchar_t *found = wmemchr(functions_of_forms + skipped, (wchar_t)function, COUNT(forms) - skipped);

    return found ? &forms[found - functions_of_forms] : NULL;
}
#define EACH_FORM(form, function) \
    for (const StepForm *form = next_form(function, forms); form; form = next_form(function, form + 1))

/* What an operand can be read as, other than a row. */
typedef struct {
    OperandShape shape;
    u32 slots[2];
    bool spares_a_step;
} Reading;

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
        if (step_at(binder, between)->serial != pack->serial || step_writes(binder, between, row) ||
            step_writes(binder, between, pack->src[1][0]) || step_writes(binder, between, pack->src[1][1]))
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
    EACH_FORM(form, step->lane_function) {
        if (form->result == SHAPE_MASK && !pack)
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
    return step_computes_row(step) && !binder->facts[at].is_dead;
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
            simplify_halves(binder, at);
            drop_empty_shift(&executable->steps.at[at].step);
        }
    }
    for (u32 at = 0; at < executable->steps.count; at++)
        if (works_on_rows(binder, at))
            choose_form(binder, at);
}

void take_shortcuts(Executable *executable)
{
    EACH(bound, executable->steps)
        for (const Shortcut *shortcut = executable->rows->shortcuts; bound->run && shortcut->form; shortcut++)
            if (bound->run == shortcut->form)
                bound->run = shortcut->quick;
}

const StepForm *form_of(const Binder *binder, const BoundStep *bound)
{
    EACH_FORM(form, bound->step.lane_function)
        if (bound->step.kind == STEP_LANES && binder->executable->rows->forms[form - forms] == bound->run)
            return form;
    return NULL;
}

u32 form_number(const StepForm *form) { return (u32)(form - forms); }

Handler *form_handler(const Binder *binder, LaneId function, OperandShape first)
{
    EACH_FORM(form, function)
        if (form->operands[0] == first)
            return binder->executable->rows->forms[form - forms];
    return NULL;
}
