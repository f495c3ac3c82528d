/* 16-bit code keeps two values in a register. These spare a launch the steps that take them out and put them back. */
#include "sim/exec/simplify.h"

static u32 field_offset(const Step *step) { return step->k & UINT8_MAX; }
static u32 field_bits(const Step *step) { return step->k >> 8; }

static bool step_keeps_low_half(const Step *step)
{
    return step_applies(step, LANE_zext16) ||
           (step_applies(step, LANE_extract) && !field_offset(step) && field_bits(step) >= HALF_BITS);
}

static bool step_takes_high_half(const Binder *binder, const Step *step)
{
    return step_applies(step, LANE_lshr) && BY_SLOT(binder->slots, step->src[1][0]).is_half_bits;
}

static bool step_inserts_half(const Step *step)
{
    return step_applies(step, LANE_insert) && field_bits(step) == HALF_BITS && field_offset(step) % HALF_BITS == 0;
}

static bool step_inserts_high_half(const Step *step) { return field_offset(step) == HALF_BITS; }

bool reads_high_half(const Step *step, u32 source, bool needs_high_half)
{
    switch (step->lane_function) {
    case LANE_select:
        return source == 2 || needs_high_half;
    case LANE_extract:
        return field_offset(step) + field_bits(step) > HALF_BITS;
    case LANE_insert:
        return source != 1 || field_bits(step) > HALF_BITS;
    default:
        return lane_type_bits(lane_of(step->lane_function)->operands[source]) != HALF_BITS;
    }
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

/* A select in place inserts its result into one of its sources. */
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
        if (step_writes(binder, between, kept) || step_writes(binder, between, other) ||
            step_writes(binder, between, select->src[2][0]))
            return;
    insert->lane_function = LANE_select_half;
    insert->k = (u32)is_to_high | (u32)is_from_high << 1;
    insert->src[1][0] = other;
    insert->src[2][0] = select->src[2][0];
}

void simplify_halves(Binder *binder, u32 at)
{
    read_past_low_halves(binder, at);
    join_half_select(binder, at);
}
