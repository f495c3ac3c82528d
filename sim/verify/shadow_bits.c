/* Which bits of a step's result are undefined, and in which lanes it is poison. */
#include "sim/exec/rows.h"
#include "sim/verify/shadow_step.h"

enum { MOST_ENUMERATED_BITS = 3 };

static bool is_tainted(const ShadowStep *shadowed, u32 source)
{
    const u32 *low = undefined_at(shadowed, source, 0), *high = undefined_at(shadowed, source, 1);
    const u32 *slots = shadowed->step->src[source];
    u32 any = 0;

    if (!shadowed->shadow->is_open[slots[0]] && !shadowed->shadow->is_open[slots[1]])
        return false;
    for (size_t lane = 0; lane < shadowed->count; lane++)
        any |= low[lane] | high[lane];
    return any;
}

/* Whether a value that is only tested for zero could go either way. */
static bool is_uncertain(u32 value, u32 undefined) { return undefined && !(value & ~undefined); }

static bool is_of_family(const ShadowStep *shadowed, LaneId first, LaneId last)
{
    return shadowed->step->lane_function >= first && shadowed->step->lane_function <= last;
}

/* Whether the lane's result depends on the quiet bit of an operand that is a NaN. */
static bool tells_nans_apart(const ShadowStep *shadowed, size_t lane)
{
    /* The two lowest bits of a class mask ask for signalling and for quiet NaNs. */
    const u32 classes = values_at(shadowed, 1, 0)[lane];

    if (is_of_family(shadowed, LANE_class_f16, LANE_class_f64))
        return (classes ^ classes >> 1) & 1;
    return is_of_family(shadowed, LANE_min_f16, LANE_med3_f64) && shadowed->step->k & SIGNALLING_NAN_WINS;
}

static bool passes_nans_on(const ShadowStep *shadowed)
{
    return is_of_family(shadowed, LANE_flush_f16, LANE_flush_f64) ||
           is_of_family(shadowed, LANE_perturb_f16, LANE_open_flush_f64);
}

/* Marks all of the result wherever the operand has an undefined bit. A NaN is a NaN whatever its payload. */
static void spread_everywhere(ShadowStep *shadowed, u32 source, LaneType type)
{
    const u32 bits = lane_type_bits(type);
    const Format format = format_of(bits);

    for (size_t lane = 0; lane < shadowed->count; lane++) {
        const u64 undefined = operand_undefined(shadowed, source, lane) & low_bits(bits);
        u64 reached = undefined ? ~0ULL : 0;
        if (undefined && lane_type_is_float(type) && !(undefined & infinity_bits(format)) &&
            is_nan_bits(operand_value(shadowed, source, lane), format) &&
            !(undefined & quiet_bit(format) && tells_nans_apart(shadowed, lane)))
            reached = passes_nans_on(shadowed) ? undefined : 0;
        shadowed->undefined[0][lane] |= (u32)reached;
        shadowed->undefined[1][lane] |= (u32)(reached >> 32);
    }
}

static void spread_upwards(ShadowStep *shadowed, u32 source)
{
    const u32 *low = undefined_at(shadowed, source, 0), *high = undefined_at(shadowed, source, 1);

    for (size_t lane = 0; lane < shadowed->count; lane++) {
        shadowed->undefined[0][lane] |= low[lane] | (0 - low[lane]);
        shadowed->undefined[1][lane] |= low[lane] ? ~0U : high[lane] | (0 - high[lane]);
    }
}

static void set_undefined(ShadowStep *shadowed, size_t lane, u64 undefined)
{
    shadowed->undefined[0][lane] = (u32)undefined;
    shadowed->undefined[1][lane] = (u32)(undefined >> 32);
}

/* Sums and differences, with the sign of each operand, and whether the result is only their carry. */
static const struct Sum {
    u16 lane;
    i8 signs[3];
    bool is_carry;
} sums[] = {{LANE_add, {1, 1}},
            {LANE_add3, {1, 1, 1}},
            {LANE_add_u64, {1, 1}},
            {LANE_add_u16, {1, 1}},
            {LANE_add_carry, {1, 1, 1}, true},
            {LANE_sub, {1, -1}},
            {LANE_sub3, {1, -1, -1}},
            {LANE_sub_u64, {1, -1}},
            {LANE_sub_u16, {1, -1}},
            {LANE_sub_borrow, {1, -1, -1}, true}};

/* A carry is open only where the least and the greatest sum disagree on it. With three terms, where the operands'
 * own bits do not tell which carry a bit got, that holds from the highest such bit down. */
static bool follow_sum(ShadowStep *shadowed)
{
    const struct Sum *sum = sums;

    while (sum < sums + COUNT(sums) && sum->lane != shadowed->step->lane_function)
        sum++;
    if (sum == sums + COUNT(sums) || shadowed->step->k & K_CLAMP)
        return false;
    const u64 width = low_bits(lane_type_bits(lane_of(sum->lane)->operands[0]));
    for (size_t lane = 0; lane < shadowed->count; lane++) {
        u64 least = 0, greatest = 0, own = 0;
        for (u32 source = 0; source < 3 && sum->signs[source]; source++) {
            const u64 value = operand_value(shadowed, source, lane) & width,
                      undefined = operand_undefined(shadowed, source, lane) & width;
            const u64 low = value & ~undefined, high = value | undefined;
            least += sum->signs[source] > 0 ? low : 0 - high;
            greatest += sum->signs[source] > 0 ? high : 0 - low;
            own |= undefined;
        }
        u64 reached = own | (least ^ greatest);
        if (sum->signs[2] && reached)
            reached = low_bits(64 - (u32)__builtin_clzll(reached)) & (own | (0 - own));
        set_undefined(shadowed, lane, sum->is_carry ? least >> 32 != greatest >> 32 : reached & width);
    }
    return true;
}

/* Integers whose defined bits decide their order. One with none may stand for poison, and decides nothing. */
static bool follow_comparison(ShadowStep *shadowed)
{
    enum { LESS = 1, EQUAL = 2, GREATER = 4 };
    const LaneId id = shadowed->step->lane_function;
    const Lane *function = lane_of(id);
    const LaneType type = function->operands[0];
    const bool tests_zero = id == LANE_nonzero || id == LANE_nonzero_b64;
    const bool compares = id == LANE_compare_u16 || id == LANE_compare_i16 || id == LANE_compare_u32 ||
                          id == LANE_compare_i32 || id == LANE_compare_u64 || id == LANE_compare_i64;

    if (!tests_zero && !compares)
        return false;
    const u64 width = low_bits(lane_type_bits(type));
    const u64 bias = type == LANE_I16 || type == LANE_I32 || type == LANE_I64 ? width / 2 + 1 : 0;
    const u32 wanted = tests_zero ? LESS | GREATER : shadowed->step->k;
    for (size_t lane = 0; lane < shadowed->count; lane++) {
        const u64 a = (operand_value(shadowed, 0, lane) ^ bias) & width,
                  open_a = operand_undefined(shadowed, 0, lane) & width;
        const u64 b = (operand_value(shadowed, 1, lane) ^ bias) & width,
                  open_b = operand_undefined(shadowed, 1, lane) & width;
        const u32 possible = ((a & ~open_a) < (b | open_b) ? LESS : 0) | ((a | open_a) > (b & ~open_b) ? GREATER : 0) |
                             ((a ^ b) & ~open_a & ~open_b ? 0 : EQUAL);
        set_undefined(shadowed, lane, open_a == width || open_b == width || (possible & wanted && possible & ~wanted));
    }
    return true;
}

/* With few undefined bits, such as the sign of a zero, the function is tried on every value that they give. */
static bool enumerate(ShadowStep *shadowed)
{
    const Lane *function = lane_of(shadowed->step->lane_function);
    u64 open[3] = {0};
    struct {
        u32 source;
        u64 bit;
    } bits[MOST_ENUMERATED_BITS];
    u32 count = 0;

    EACH_BIT(source, shadowed->tainted) {
        EACH_BIT(lane, shadowed->lanes)
            open[source] |= operand_undefined(shadowed, (u32)source, lane);
        EACH_BIT(bit, open[source] & low_bits(lane_type_bits(function->operands[source]))) {
            if (count == MOST_ENUMERATED_BITS)
                return false;
            bits[count].source = (u32)source;
            bits[count++].bit = 1ULL << bit;
        }
    }
    EACH_BIT(lane, shadowed->lanes) {
        u64 first = 0, changed = 0;
        if (!(operand_undefined(shadowed, 0, lane) | operand_undefined(shadowed, 1, lane) |
              operand_undefined(shadowed, 2, lane)))
            continue;
        for (u32 flips = 0; flips < 1U << count; flips++) {
            u64 operands[] = {operand_value(shadowed, 0, lane), operand_value(shadowed, 1, lane),
                              operand_value(shadowed, 2, lane)};
            EACH_BIT(i, flips)
                operands[bits[i].source] ^= bits[i].bit & operand_undefined(shadowed, bits[i].source, lane);
            const u64 result = function->compute(operands[0], operands[1], operands[2], shadowed->step->k);
            first = flips ? first : result;
            changed |= first ^ result;
        }
        set_undefined(shadowed, lane, changed);
    }
    return true;
}

static u32 spare_row(const Wave *wave, u32 number) { return wave->program->spare_rows + number * wave->lanes; }

/* Has the copy read this operand from spare rows. */
static void fill_undefined_bits(const ShadowStep *shadowed, Step *copy, u32 source, u32 fill)
{
    for (u32 half = 0; half < 2; half++) {
        const u32 *values = values_at(shadowed, source, half), *undefined = undefined_at(shadowed, source, half);
        if (shadowed->step->src[source][half] == SLOT_ZERO)
            continue;
        copy->src[source][half] = spare_row(shadowed->wave, 2 * source + half);
        u32 *restrict row = shadowed->wave->file + copy->src[source][half];
        for (size_t lane = 0; lane < shadowed->count; lane++)
            row[lane] = (values[lane] & ~undefined[lane]) | (undefined[lane] & fill);
    }
}

/* Runs the step on spare rows with each tainted operand's undefined bits all clear and all set: what changes is
 * undefined. */
static void try_extremes(ShadowStep *shadowed, u32 tainted)
{
    enum { FIRST_RESULT_ROW = 2 * STEP_SOURCES };
    Wave *wave = shadowed->wave;
    BoundStep copy = *(const BoundStep *)shadowed->step;
    u32 first[2][MAX_LANES];

    for (u32 half = 0; half < 2; half++)
        copy.step.dst[half] = spare_row(wave, FIRST_RESULT_ROW + half);
    for (u32 set = 0; set <= tainted; set++) {
        if (set & ~tainted)
            continue;
        EACH_BIT(source, tainted)
            fill_undefined_bits(shadowed, &copy.step, (u32)source, set >> source & 1 ? ~0U : 0);
        copy.run(wave, &copy.step);
        for (u32 half = 0; half < step_result_words(shadowed->step); half++) {
            const u32 *result = wave->file + copy.step.dst[half];
            if (!set)
                memcpy(first[half], result, shadowed->count * sizeof(u32));
            for (size_t lane = 0; lane < shadowed->count; lane++)
                /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): set 0 filled `first` */
                shadowed->undefined[half][lane] |= first[half][lane] ^ result[lane];
        }
    }
}

static void follow_marker(ShadowStep *shadowed, Flow flow)
{
    const u32 *condition = values_at(shadowed, 1, 0), *doubt = undefined_at(shadowed, 1, 0);

    memcpy(shadowed->undefined[0], undefined_at(shadowed, 0, 0), shadowed->count * sizeof(u32));
    shadowed->poison = flow == FLOW_FREEZE ? 0 : poison_of(shadowed, 0) | poison_of(shadowed, 1);
    u32 any = 0;
    for (size_t lane = 0; lane < shadowed->count; lane++)
        any |= condition[lane] | doubt[lane];
    if (flow == FLOW_FREEZE ? !poison_of(shadowed, 0) : flow == FLOW_INHERIT || !any)
        return;
    for (size_t lane = 0; lane < shadowed->count; lane++) {
        const bool holds = flow == FLOW_FREEZE ? poison_of(shadowed, 0) >> lane & 1 : condition[lane] || doubt[lane];
        if (holds && shadowed->step->excuse && shadowed->lanes >> lane & 1)
            shadowed->own_cause = shadowed->step->excuse->id;
        shadowed->poison |= (u64)(holds && flow == FLOW_POISON_IF) << lane;
        if (holds)
            shadowed->undefined[0][lane] |= flow == FLOW_UNDEFINE_IF ? shadowed->step->k : ~0U;
    }
}

static void follow_choice(ShadowStep *shadowed)
{
    const u32 *condition = values_at(shadowed, 2, 0), *doubt = undefined_at(shadowed, 2, 0),
              if_true = shadowed->step->lane_function == LANE_select;

    shadowed->poison = poison_of(shadowed, 2);
    for (size_t lane = 0; lane < shadowed->count; lane++) {
        const u32 taken = condition[lane] ? if_true : !if_true;
        const bool either = is_uncertain(condition[lane], doubt[lane]);
        shadowed->poison |= (poison_of(shadowed, taken) | (either ? poison_of(shadowed, !taken) : 0)) & 1ULL << lane;
        for (u32 half = 0; half < 2; half++)
            shadowed->undefined[half][lane] =
                undefined_at(shadowed, taken, half)[lane] |
                (either ? undefined_at(shadowed, !taken, half)[lane] |
                              (values_at(shadowed, 0, half)[lane] ^ values_at(shadowed, 1, half)[lane])
                        : 0);
    }
}

static void follow_undefined_bits(ShadowStep *shadowed, const Lane *function, Flow flow)
{
    static const u32 steering[] = {[FLOW_ANY] = 7, [FLOW_BY_B] = 2, [FLOW_BY_C] = 4, [FLOW_BY_BC] = 6};
    const u32 tainted = shadowed->tainted, bits = lane_type_bits(function->result);

    if (follow_sum(shadowed) || follow_comparison(shadowed) ||
        ((flow == FLOW_CARRY || tainted & steering[flow]) && enumerate(shadowed)))
        return;
    EACH_BIT(source, tainted & steering[flow])
        spread_everywhere(shadowed, (u32)source, function->operands[source]);
    if (flow == FLOW_CARRY)
        EACH_BIT(source, tainted)
            spread_upwards(shadowed, (u32)source);
    else if (tainted & ~steering[flow])
        try_extremes(shadowed, tainted & ~steering[flow]);
    if (bits < 32)
        for (size_t lane = 0; lane < shadowed->count; lane++)
            shadowed->undefined[0][lane] &= (u32)low_bits(bits);
}

void follow_lanes(ShadowStep *shadowed)
{
    const Lane *function = lane_of(shadowed->step->lane_function);
    const Flow flow = function->flow == FLOW_CARRY && shadowed->step->k & K_CLAMP ? FLOW_ANY : function->flow;

    for (u32 source = 0; source < 3 && function->operands[source]; source++) {
        shadowed->tainted |= (u32)is_tainted(shadowed, source) << source;
        shadowed->poison |= poison_of(shadowed, source);
    }
    /* Poison is followed by the word. That is generous to the original, and must not be held against the new code. */
    if (shadowed->is_of_new_code &&
        (shadowed->step->lane_function == LANE_insert || shadowed->step->lane_function == LANE_pack))
        shadowed->poison = poison_of(shadowed, 0) & poison_of(shadowed, 1);
    if (flow > FLOW_SELECT)
        follow_marker(shadowed, flow);
    else if (flow == FLOW_SELECT && (shadowed->tainted || shadowed->poison))
        follow_choice(shadowed);
    else if (shadowed->step->lane_function == LANE_mov)
        memcpy(shadowed->undefined[0], undefined_at(shadowed, 0, 0), shadowed->count * sizeof(u32));
    else if (shadowed->tainted)
        follow_undefined_bits(shadowed, function, flow);
}

/* Which quiet NaN the step gave is the hardware's choice. */
void free_nan_payloads(ShadowStep *shadowed)
{
    const LaneType type = lane_of(shadowed->step->lane_function)->result;
    const Format format = format_of(lane_type_bits(type));
    const u32 *low = shadowed->wave->file + shadowed->step->dst[0],
              *high = shadowed->wave->file + shadowed->step->dst[1];

    if (!lane_type_is_float(type) || passes_nans_on(shadowed))
        return;
    for (size_t lane = 0; lane < shadowed->count; lane++) {
        const u64 free =
            is_nan_bits(low[lane] | (u64)high[lane] << 32, format) ? low_bits(format.bits) & ~default_nan(format) : 0;
        shadowed->has_nan |= free != 0;
        shadowed->undefined[0][lane] |= (u32)free;
        shadowed->undefined[1][lane] |= (u32)(free >> 32);
    }
}

static void take_from_lane(ShadowStep *shadowed, size_t lane, u64 from, bool is_lost)
{
    shadowed->undefined[0][lane] = is_lost ? ~0U : undefined_at(shadowed, 0, 0)[from];
    shadowed->poison |= (poison_of(shadowed, 0) >> from & 1) << lane;
}

/* The slot of that mask. */
static u32 lanes_read_by(const Step *step)
{
    for (u32 source = 1; source < STEP_SOURCES; source++)
        if (step_specs[step->kind].src[source] == SHAPE_MASK)
            return step->src[source][0];
    return step->mask;
}

void follow_movement(ShadowStep *shadowed)
{
    const Wave *wave = shadowed->wave;
    const Step *step = shadowed->step;
    const u32 *index = values_at(shadowed, 1, 0), *doubt = undefined_at(shadowed, 1, 0);
    const u64 active = wave_pair(wave, lanes_read_by(step)) & wave->all_lanes;

    if (step->kind == STEP_PERMUTE || step->kind == STEP_SCATTER || step->kind == STEP_READ_LANE)
        shadowed->tainted = (u32)is_tainted(shadowed, 1) << 1;
    switch (step->kind) {
    case STEP_PACK:
        EACH_BIT(lane, active)
            shadowed->undefined[lane / 32][0] |=
                (u32)(is_uncertain(values_at(shadowed, 0, 0)[lane], undefined_at(shadowed, 0, 0)[lane]) ||
                      poison_of(shadowed, 0) >> lane & 1)
                << lane % 32;
        break;
    case STEP_UNPACK:
        for (size_t lane = 0; lane < shadowed->count; lane++)
            shadowed->undefined[0][lane] = *undefined_at(shadowed, 0, (u32)lane / 32) >> lane % 32 & 1;
        shadowed->poison = poison_of(shadowed, 0) & 1 ? ~0ULL : 0;
        break;
    case STEP_SCATTER:
        EACH_BIT(lane, active)
            take_from_lane(shadowed, index[lane] % wave->lanes, lane, false);
        shadowed->poison |= is_tainted(shadowed, 1) && !shadowed->is_of_new_code ? ~0ULL : 0;
        break;
    case STEP_FIRST_LANE:
        take_from_lane(shadowed, 0, active ? (u64)__builtin_ctzll(active) : 0, false);
        break;
    case STEP_BROADCAST:
        for (size_t lane = 0, undefined = *undefined_at(shadowed, 0, 0); lane < shadowed->count; lane++)
            shadowed->undefined[0][lane] = (u32)undefined;
        shadowed->poison = poison_of(shadowed, 0) & 1 ? ~0ULL : 0;
        break;
    default:
        for (size_t lane = 0; lane < shadowed->count; lane++)
            take_from_lane(shadowed, lane, index[lane] % wave->lanes,
                           doubt[lane] % wave->lanes || poison_of(shadowed, 1) >> lane & 1);
    }
}
