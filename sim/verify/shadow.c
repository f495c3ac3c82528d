#include "sim/verify/shadow.h"

#include "sim/exec/kernels.h"

/* A step's operands and result, as seen by the rules below. A scalar step has one lane. */
typedef struct {
    Wave *wave;
    ShadowWave *shadow;
    const Op *op;
    size_t count;
    u64 lanes;
    u32 undefined[2][MAX_LANES];
    u64 poison;
    ExcuseId cause;
} Step;

static const u32 *undefined_at(const Step *step, u32 source, u32 half)
{
    return step->shadow->undefined + step->op->src[source][half];
}
static const u32 *values_at(const Step *step, u32 source, u32 half)
{
    return step->wave->file + step->op->src[source][half];
}
static u64 poison_of(const Step *step, u32 source)
{
    return step->shadow->poison[step->op->src[source][0]] | step->shadow->poison[step->op->src[source][1]];
}

static bool is_tainted(const Step *step, u32 source)
{
    const u32 *low = undefined_at(step, source, 0), *high = undefined_at(step, source, 1);
    u32 any = 0;

    for (size_t lane = 0; lane < step->count; lane++)
        any |= low[lane] | high[lane];
    return any;
}

/* Whether a value that is only tested for zero could go either way. */
static bool is_uncertain(u32 value, u32 undefined) { return undefined && !(value & ~undefined); }

/* Marks all of the result wherever the operand has an undefined bit. A NaN is a NaN whatever its payload. */
static void spread_everywhere(Step *step, u32 source, LaneType type)
{
    const u32 bits = lane_type_bits(type), *low = undefined_at(step, source, 0), *high = undefined_at(step, source, 1);
    const u32 *value_low = values_at(step, source, 0), *value_high = values_at(step, source, 1);
    const Format format = format_of(bits);
    const bool is_class_test = step->op->lane == lane_for_size(LANE_class_f16, bits);

    for (size_t lane = 0; lane < step->count; lane++) {
        const u64 undefined = (low[lane] | (u64)high[lane] << 32) & low_bits(bits);
        const bool is_any_nan = lane_type_is_float(type) && !(undefined & infinity_bits(format)) &&
                                is_nan_bits(value_low[lane] | (u64)value_high[lane] << 32, format);
        const bool tells_nans_apart = is_class_test && values_at(step, 1, 0)[lane] % 4 % 3;
        const u32 all = undefined && (!is_any_nan || tells_nans_apart) ? ~0U : 0;
        step->undefined[0][lane] |= all;
        step->undefined[1][lane] |= all;
    }
}

static void spread_upwards(Step *step, u32 source)
{
    const u32 *low = undefined_at(step, source, 0), *high = undefined_at(step, source, 1);

    for (size_t lane = 0; lane < step->count; lane++) {
        step->undefined[0][lane] |= low[lane] | (0 - low[lane]);
        step->undefined[1][lane] |= low[lane] ? ~0U : high[lane] | (0 - high[lane]);
    }
}

/* Runs the step on spare rows with each tainted operand's undefined bits all clear and all set: what changes is
 * undefined. */
static void try_extremes(Step *step, u32 tainted)
{
    Wave *wave = step->wave;
    const u32 spare = wave->program->spare_rows, lanes = wave->lanes;
    const u32 *result[] = {wave->file + spare + (size_t)6 * lanes, wave->file + spare + (size_t)7 * lanes};
    u32 first[2][MAX_LANES];
    Op trial = *step->op;

    trial.dst[0] = spare + 6 * lanes;
    trial.dst[1] = spare + 7 * lanes;
    for (u32 set = 0; set <= tainted; set++) {
        for (u32 i = 0; i < 6 && !(set & ~tainted); i++) {
            const u32 *values = values_at(step, i / 2, i % 2), *undefined = undefined_at(step, i / 2, i % 2),
                      fill = set >> i / 2 & 1 ? ~0U : 0;
            if (!(tainted >> i / 2 & 1) || step->op->src[i / 2][i % 2] == SLOT_ZERO)
                continue;
            u32 *restrict row = wave->file + (trial.src[i / 2][i % 2] = spare + i * lanes);
            for (size_t lane = 0; lane < step->count; lane++)
                row[lane] = (values[lane] & ~undefined[lane]) | (undefined[lane] & fill);
        }
        if (set & ~tainted)
            continue;
        trial.run(wave, &trial);
        for (u32 half = 0; half < (step->op->dst[1] ? 2U : 1U); half++) {
            if (!set)
                memcpy(first[half], result[half], step->count * sizeof(u32));
            for (size_t lane = 0; lane < step->count; lane++)
                /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): set 0 filled `first` */
                step->undefined[half][lane] |= first[half][lane] ^ result[half][lane];
        }
    }
}

static void follow_marker(Step *step, Flow flow)
{
    const u32 *condition = values_at(step, 1, 0), *doubt = undefined_at(step, 1, 0);

    memcpy(step->undefined[0], undefined_at(step, 0, 0), step->count * sizeof(u32));
    step->poison = flow == FLOW_FREEZE ? 0 : poison_of(step, 0) | poison_of(step, 1);
    for (size_t lane = 0; lane < step->count; lane++) {
        const bool holds = flow == FLOW_FREEZE ? poison_of(step, 0) >> lane & 1
                                               : flow != FLOW_INHERIT && (condition[lane] || doubt[lane]);
        if (holds && step->op->data && step->lanes >> lane & 1)
            step->cause = ((const Excuse *)step->op->data)->id;
        step->poison |= (u64)(holds && flow == FLOW_POISON_IF) << lane;
        step->undefined[0][lane] |= !holds ? 0 : flow == FLOW_UNDEFINE_IF ? step->op->k : ~0U;
    }
}

static void follow_choice(Step *step)
{
    const u32 *condition = values_at(step, 2, 0), *doubt = undefined_at(step, 2, 0),
              if_true = step->op->lane == LANE_select;

    step->poison = poison_of(step, 2);
    for (size_t lane = 0; lane < step->count; lane++) {
        const u32 taken = condition[lane] ? if_true : !if_true;
        const bool either = is_uncertain(condition[lane], doubt[lane]);
        step->poison |= (poison_of(step, taken) | (either ? poison_of(step, !taken) : 0)) & 1ULL << lane;
        for (u32 half = 0; half < 2; half++)
            step->undefined[half][lane] =
                undefined_at(step, taken, half)[lane] |
                (either ? undefined_at(step, !taken, half)[lane] |
                              (values_at(step, 0, half)[lane] ^ values_at(step, 1, half)[lane])
                        : 0);
    }
}

static void follow_lanes(Step *step)
{
    static const u32 steering[] = {[FLOW_ANY] = 7, [FLOW_BY_B] = 2, [FLOW_BY_C] = 4, [FLOW_BY_BC] = 6};
    const Lane *function = lane_of(step->op->lane);
    const Flow flow = function->flow == FLOW_CARRY && step->op->k & K_CLAMP ? FLOW_ANY : function->flow;
    u32 tainted = 0;

    for (u32 source = 0; source < 3 && function->operands[source]; source++) {
        tainted |= (u32)is_tainted(step, source) << source;
        step->poison |= poison_of(step, source);
    }
    if (flow > FLOW_SELECT) {
        follow_marker(step, flow);
    } else if (flow == FLOW_SELECT && (tainted || step->poison)) {
        follow_choice(step);
    } else if (step->op->lane == LANE_mov) {
        memcpy(step->undefined[0], undefined_at(step, 0, 0), step->count * sizeof(u32));
    } else if (tainted) {
        EACH_BIT(source, tainted & steering[flow])
            spread_everywhere(step, (u32)source, function->operands[source]);
        EACH_BIT(source, flow == FLOW_CARRY ? tainted : 0)
            spread_upwards(step, (u32)source);
        if (flow != FLOW_CARRY && tainted & ~steering[flow])
            try_extremes(step, tainted & ~steering[flow]);
        for (size_t lane = 0, bits = lane_type_bits(function->result); bits < 32 && lane < step->count; lane++)
            step->undefined[0][lane] &= (u32)low_bits((u32)bits);
    }
}

/* After the step has run: which NaN it gave is the hardware's choice. */
static void free_nan_payloads(Step *step)
{
    const LaneType type = lane_of(step->op->lane)->result;
    const Format format = format_of(lane_type_bits(type));
    const u32 *low = step->wave->file + step->op->dst[0], *high = step->wave->file + step->op->dst[1];

    for (size_t lane = 0; lane_type_is_float(type) && lane < step->count; lane++) {
        const u64 free =
            is_nan_bits(low[lane] | (u64)high[lane] << 32, format) ? low_bits(format.bits) & ~infinity_bits(format) : 0;
        step->cause = free && !step->cause ? EXCUSE_nan_payload : step->cause;
        step->undefined[0][lane] |= (u32)free;
        step->undefined[1][lane] |= (u32)(free >> 32);
    }
}

static void take_from_lane(Step *step, size_t lane, u64 from, bool is_lost)
{
    step->undefined[0][lane] = is_lost ? ~0U : undefined_at(step, 0, 0)[from];
    step->poison |= (poison_of(step, 0) >> from & 1) << lane;
}

static void follow_movement(Step *step)
{
    const Wave *wave = step->wave;
    const Op *op = step->op;
    const u32 *index = values_at(step, 1, 0), *doubt = undefined_at(step, 1, 0);
    const u64 active = wave_pair(wave, op->kind == STEP_PACK      ? op->src[1][0]
                                       : op->kind == STEP_SCATTER ? op->src[2][0]
                                                                  : op->mask) &
                       wave->all_lanes;

    switch (op->kind) {
    case STEP_PACK:
        EACH_BIT(lane, active)
            step->undefined[lane / 32][0] |=
                (u32)(is_uncertain(values_at(step, 0, 0)[lane], undefined_at(step, 0, 0)[lane]) ||
                      poison_of(step, 0) >> lane & 1)
                << lane % 32;
        break;
    case STEP_UNPACK:
        for (size_t lane = 0; lane < step->count; lane++)
            step->undefined[0][lane] = *undefined_at(step, 0, (u32)lane / 32) >> lane % 32 & 1;
        step->poison = poison_of(step, 0) & 1 ? ~0ULL : 0;
        break;
    case STEP_SCATTER:
        EACH_BIT(lane, active)
            take_from_lane(step, index[lane] % wave->lanes, lane, false);
        step->poison |= is_tainted(step, 1) ? ~0ULL : 0;
        break;
    case STEP_FIRST_LANE:
        take_from_lane(step, 0, active ? (u64)__builtin_ctzll(active) : 0, false);
        break;
    case STEP_BROADCAST:
        for (size_t lane = 0, undefined = *undefined_at(step, 0, 0); lane < step->count; lane++)
            step->undefined[0][lane] = (u32)undefined;
        step->poison = poison_of(step, 0) & 1 ? ~0ULL : 0;
        break;
    default:
        for (size_t lane = 0; lane < step->count; lane++)
            take_from_lane(step, lane, index[lane] % wave->lanes,
                           doubt[lane] % wave->lanes || poison_of(step, 1) >> lane & 1);
    }
}

/* The first excuse among the operands'. That of a NaN's payload gives way to any other, since it seldom spreads. */
static ExcuseId inherited_cause(const ShadowWave *shadow, const Op *op)
{
    ExcuseId cause = op->kind == STEP_PLACEHOLDER ? EXCUSE_undefined_value : EXCUSE_none;

    for (u32 i = 0; i < 6 && (!cause || cause == EXCUSE_nan_payload); i++)
        cause = shadow->causes[op->src[i / 2][i % 2]] ?: cause;
    return cause;
}

static bool leaves_something_open(const Step *step)
{
    u32 any = 0;

    for (size_t lane = 0; lane < step->count; lane++)
        any |= step->undefined[0][lane] | step->undefined[1][lane];
    return any || step->poison;
}

static void store_result(const Step *step)
{
    for (u32 half = 0; half < 2 && step->op->dst[half]; half++) {
        u32 *undefined = step->shadow->undefined + step->op->dst[half];
        u64 *poison = &step->shadow->poison[step->op->dst[half]];
        if (step->lanes == low_bits((u32)step->count))
            memcpy(undefined, step->undefined[half], step->count * sizeof(u32));
        else
            EACH_BIT(lane, step->lanes)
                undefined[lane] = step->undefined[half][lane];
        if (step->cause || step->lanes == low_bits((u32)step->count))
            step->shadow->causes[step->op->dst[half]] = (u8)step->cause;
        *poison = (*poison & ~step->lanes) | (step->poison & step->lanes);
    }
}

static bool is_doubtful(const ShadowWave *shadow, u32 slot, u64 lanes)
{
    u32 any = 0;

    EACH_BIT(lane, slot ? lanes : 0)
        any |= shadow->undefined[slot + lane];
    return any || shadow->poison[slot] & lanes;
}

static void follow_matrix(const Wave *wave, ShadowWave *shadow, const MatrixProduct *product)
{
    const Format format = format_of(type_bits(product->row->result));
    bool factors_doubtful = is_doubtful(shadow, product->index, wave->all_lanes);

    for (u32 i = 0; i < COUNT(product->a); i++)
        factors_doubtful |=
            is_doubtful(shadow, product->a[i], wave->all_lanes) || is_doubtful(shadow, product->b[i], wave->all_lanes);
    for (u32 i = 0; i < product->sum_words; i++) {
        shadow->poison[product->result[i]] = shadow->poison[product->c[i]];
        for (u32 lane = 0; lane < wave->lanes; lane++)
            shadow->undefined[product->result[i] + lane] =
                factors_doubtful || shadow->undefined[product->c[i] + lane] ||
                        (format.bits == 64 && shadow->undefined[product->c[i ^ 1] + lane])
                    ? ~0U
                    : 0;
    }
}

static void check_address(Shadow *shadow, const Wave *wave, const Op *op)
{
    const ShadowWave *own = &shadow->waves[wave->index];
    const Access *access = op->data;
    const u64 lanes = wave_mask(wave, op);
    bool doubtful =
        !op->is_scalar && (is_doubtful(own, op->mask, 1) || (wave->lanes == 64 && is_doubtful(own, op->mask + 1, 1)));

    for (u32 half = 0; half < 2; half++) {
        if (op->kind == STEP_MEMORY)
            doubtful |=
                is_doubtful(own, access->base[half], lanes != 0) || is_doubtful(own, access->address[half], lanes);
        else
            doubtful |= is_doubtful(own, op->src[0][half], lanes) || is_doubtful(own, op->src[2][half], lanes) ||
                        (!((const BlockMove *)op->data)->is_fill && is_doubtful(own, op->src[1][half], lanes));
    }
    if (doubtful)
        shadow_void(shadow, EXCUSE_pending); /* "an address is undefined" */
}

static void check_condition(Shadow *shadow, const Wave *wave, const Op *op)
{
    const ShadowWave *own = &shadow->waves[wave->index];
    const u32 *slots = op->src[0];
    const bool is_settled =
        (wave->file[slots[0]] & ~own->undefined[slots[0]]) | (wave->file[slots[1]] & ~own->undefined[slots[1]]);

    if ((own->poison[slots[0]] | own->poison[slots[1]]) & 1 ||
        (!is_settled && (own->undefined[slots[0]] | own->undefined[slots[1]])))
        shadow_void(shadow, EXCUSE_pending); /* "control depends on an undefined value" */
}

static void check_exec(Shadow *shadow, const Wave *wave)
{
    const ShadowWave *own = &shadow->waves[wave->index];

    if (is_doubtful(own, SLOT_EXEC, 1) || (wave->lanes == 64 && is_doubtful(own, SLOT_EXEC + 1, 1)))
        shadow_void(shadow, EXCUSE_pending); /* "EXEC depends on an undefined value" */
}

static const Op *step_with_shadow(void *context, Wave *wave, const Op *op)
{
    Shadow *shadow = context;
    Step step;

    if (op->kind >= STEP_MEMORY) {
        if (op->kind == STEP_MEMORY || op->kind == STEP_BLOCK_MOVE)
            check_address(shadow, wave, op);
        else if (op->kind >= STEP_CHECK && op->kind <= STEP_JUMP_UNLESS_ZERO)
            check_condition(shadow, wave, op);
        else if (op->kind == STEP_MATRIX)
            follow_matrix(wave, &shadow->waves[wave->index], op->data);
        shadow->epoch += op->kind == STEP_FENCE || op->kind == STEP_BARRIER;
        return op->run(wave, op);
    }
    step.wave = wave;
    step.shadow = &shadow->waves[wave->index];
    step.op = op;
    step.count = op->is_scalar ? 1 : wave->lanes;
    step.lanes = wave_mask(wave, op);
    step.poison = 0;
    step.cause = inherited_cause(step.shadow, op);
    memset(step.undefined[0], op->kind == STEP_PLACEHOLDER && !shadow->placeholders_are_inputs ? 0xff : 0,
           step.count * sizeof(u32));
    memset(step.undefined[1], 0, step.count * sizeof(u32));
    if (op->kind == STEP_LANES)
        follow_lanes(&step);
    else if (op->kind < STEP_INPUT)
        follow_movement(&step);

    const Op *next = op->run(wave, op);
    if (op->kind == STEP_LANES)
        free_nan_payloads(&step);
    if (step.cause && !leaves_something_open(&step))
        step.cause = EXCUSE_none;
    store_result(&step);
    if (op->dst[0] - SLOT_EXEC < 2 || op->dst[1] - SLOT_EXEC < 2)
        check_exec(shadow, wave);
    return next;
}

static void record_undefined(void *context, Wave *wave, const Op *op)
{
    Shadow *shadow = context;
    ShadowWave *own = &shadow->waves[wave->index];
    const Event *event = op->data;

    while (own->observed.capacity < shadow->side->outcomes[wave->index].values.count)
        own->observed.at = arena_grow(&shadow->side->arena, own->observed.at, &own->observed.capacity, sizeof(u32));
    EACH(word, event->words) {
        const Place place = word->place;
        u32 *restrict undefined = own->observed.at + own->observed.count;
        for (size_t lane = 0; lane < wave->lanes; lane++)
            undefined[lane] = own->undefined[place.slot + (place.is_row ? lane : 0)];
        EACH_BIT(lane, (place.is_row ? own->poison[place.slot] : 0 - (own->poison[place.slot] & 1)) & wave->all_lanes)
            undefined[lane] = ~0U;
        own->observed.count += MAX_LANES;
        PUSH(&shadow->side->arena, own->observed_causes, own->causes[place.slot]);
    }
}

Shadow *shadow_new(Side *side, bool placeholders_are_inputs)
{
    Shadow *shadow = NEW(&side->arena, Shadow, 1);

    shadow->side = side;
    shadow->placeholders_are_inputs = placeholders_are_inputs;
    shadow_memory_init(shadow);
    side->hooks = (Hooks){.event = record_undefined, .step = step_with_shadow, .context = shadow};
    side->memory_override = &shadow->memory;
    return shadow;
}

void shadow_free(Shadow *shadow)
{
    if (!shadow)
        return;
    arena_free(&shadow->lines.arena);
    side_free(shadow->side);
}

static void reset_wave(Shadow *shadow, ShadowWave *own)
{
    const Program *program = shadow->side->program;

    if (!own->undefined) {
        own->undefined = NEW(&shadow->side->arena, u32, program->slot_count + MAX_LANES);
        own->poison = NEW(&shadow->side->arena, u64, program->slot_count);
        own->causes = NEW(&shadow->side->arena, u8, program->slot_count);
    }
    /* Everything else is written before it is read. */
    for (u32 unit = 0; unit < UNIT_COUNT; unit += 64) {
        EACH_BIT(bit, program->written_units[unit / 64] | (unit == UNIT_EXEC / 64 * 64 ? 3ULL << UNIT_EXEC % 64 : 0)) {
            const Place place = program->units[unit + bit];
            memset(own->undefined + place.slot, 0, (place.is_row ? program->lanes : 1) * sizeof(u32));
            own->poison[place.slot] = 0;
        }
    }
    memset(own->causes, EXCUSE_none, program->slot_count);
    EACH(place, program->junk) {
        own->causes[place->slot] = EXCUSE_undefined_value;
        memset(own->undefined + place->slot, 0xff, (place->is_row ? program->lanes : 1) * sizeof(u32));
        own->poison[place->slot] = 0;
    }
    own->undefined[SLOT_JUNK] = ~0U;
    own->causes[SLOT_JUNK] = EXCUSE_undefined_value;
    own->observed.count = own->observed_causes.count = own->spreads.count = 0;
}

void shadow_run(Shadow *shadow)
{
    shadow->voided = EXCUSE_none;
    shadow->has_race = false;
    lines_clear(&shadow->lines);
    side_start(shadow->side);
    for (u32 i = 0; i < shadow->side->stage->wave_count; i++)
        reset_wave(shadow, &shadow->waves[i]);
    side_finish(shadow->side);
    if (shadow->side->stopped)
        shadow_void(shadow, shadow->side->stopped->excuse ?: EXCUSE_pending);
}
