/* Runs a side step by step, and keeps what is open of each slot. */
#include "sim/exec/rows.h"
#include "sim/verify/callees.h"
#include "sim/verify/shadow_step.h"

static bool leaves_something_open(const ShadowStep *shadowed)
{
    u32 any = 0;

    for (size_t lane = 0; lane < shadowed->count; lane++)
        any |= shadowed->undefined[0][lane] | shadowed->undefined[1][lane];
    return any || shadowed->poison;
}

static void store_mark(ShadowWave *own, u32 slot, Mark mark, bool replaces)
{
    own->marks[slot] = replaces ? mark : joined_marks(mark, own->marks[slot]);
}

static void store_result(const ShadowStep *shadowed, const Mark *marks, u64 started_lanes)
{
    const bool is_whole = shadowed->lanes == low_bits((u32)shadowed->count), is_open = leaves_something_open(shadowed);

    for (u32 half = 0; half < step_result_words(shadowed->step); half++) {
        const u32 slot = shadowed->step->dst[half];
        u32 *undefined = shadowed->shadow->undefined + slot;
        Mark mark = marks[half];
        if (is_whole)
            memcpy(undefined, shadowed->undefined[half], shadowed->count * sizeof(u32));
        else
            EACH_BIT(lane, shadowed->lanes)
                undefined[lane] = shadowed->undefined[half][lane];
        shadowed->shadow->is_open[slot] = is_open || (!is_whole && shadowed->shadow->is_open[slot]);
        shadowed->shadow->poison[slot] =
            (shadowed->shadow->poison[slot] & ~shadowed->lanes) | (shadowed->poison & shadowed->lanes);
        if (shadowed->has_nan)
            mark = joined_marks(mark, (Mark){0, EXCUSE_nan_payload});
        if (!is_open)
            mark = (Mark){mark.form & (u8)~FORM_FROZEN, mark.form & FORM_VARIES ? mark.cause : EXCUSE_none};
        store_mark(shadowed->shadow, slot, mark, is_whole || !(started_lanes & ~shadowed->lanes));
    }
}

/* The new code is blamed only for poison, which is followed exactly. */
static bool is_doubtful(const Shadow *shadow, const Wave *wave, u32 slot, u64 lanes)
{
    const ShadowWave *own = &shadow->waves[wave->index];
    u32 any = 0;

    if (own->is_open[slot] && shadow->side->is_original)
        EACH_BIT(lane, lanes)
            any |= own->undefined[slot + lane];
    return any || own->poison[slot] & lanes;
}

/* For a value that decides where control or an access goes. */
static bool steers_blindly(Shadow *shadow, const Wave *wave, u32 slot, u64 lanes)
{
    shadow->is_steered |= lanes && shadow->waves[wave->index].marks[slot].form & FORM_VARIES;
    return is_doubtful(shadow, wave, slot, lanes);
}

static bool mask_steers_blindly(Shadow *shadow, const Wave *wave, u32 slot)
{
    return steers_blindly(shadow, wave, slot, 1) || (wave->lanes == 64 && steers_blindly(shadow, wave, slot + 1, 1));
}

static u8 matrix_type(const MatrixProduct *product, u32 word)
{
    const ValueType type = product->row->result;

    if (!type_is_float(type))
        return TYPE_INTEGER;
    if (type_bits(type) == 64)
        return word % 2 ? TYPE_F64_HIGH : TYPE_F64_LOW;
    return type_bits(type) == 32 ? TYPE_F32 : TYPE_HALVES;
}

static void follow_matrix(Shadow *shadow, const Wave *wave, const MatrixProduct *product)
{
    ShadowWave *own = &shadow->waves[wave->index];
    const u32 partner = type_bits(product->row->result) == 64;
    bool factors_doubtful = false;
    Mark factors = {0};

    for (u32 i = 0; i < COUNT(product->steering); i++) {
        factors_doubtful |= is_doubtful(shadow, wave, product->steering[i], wave->all_lanes);
        factors = joined_marks(factors, own->marks[product->steering[i]]);
    }
    for (u32 i = 0; i < COUNT(product->a); i++) {
        factors_doubtful |= is_doubtful(shadow, wave, product->a[i], wave->all_lanes) ||
                            is_doubtful(shadow, wave, product->b[i], wave->all_lanes);
        factors = joined_marks(factors, joined_marks(own->marks[product->a[i]], own->marks[product->b[i]]));
    }
    for (u32 i = 0; i < product->sum_words; i++) {
        Mark mark = joined_marks(factors, own->marks[product->c[i]]);
        mark.form &= FORM_VARIES | FORM_SPREADS;
        mark.form |= mark.form ? matrix_type(product, i) : 0;
        own->marks[product->result[i]] = mark;
        own->is_open[product->result[i]] = true;
        own->poison[product->result[i]] = own->poison[product->c[i]];
        for (u32 lane = 0; lane < wave->lanes; lane++) {
            const u32 sum = own->undefined[product->c[i] + lane] | own->undefined[product->c[i ^ partner] + lane];
            own->undefined[product->result[i] + lane] = factors_doubtful || sum ? ~0U : 0;
        }
    }
}

static void check_address(Shadow *shadow, const Wave *wave, const Step *step)
{
    const Access *access = step->kind == STEP_MEMORY ? step->access : NULL;
    const u64 lanes = wave_mask(wave, step);
    bool doubtful = !step->is_scalar && mask_steers_blindly(shadow, wave, step->mask);

    for (u32 half = 0; half < 2; half++) {
        if (access) {
            doubtful |= steers_blindly(shadow, wave, access->base[half], lanes != 0);
            doubtful |= steers_blindly(shadow, wave, access->address[half], lanes);
            continue;
        }
        for (u32 source = 0; source < 3; source++)
            if (source != 1 || !step->move->is_fill)
                doubtful |= steers_blindly(shadow, wave, step->src[source][half], lanes);
    }
    if (doubtful)
        shadow_void(shadow, EXCUSE_undefined_address, step);
}

static void check_condition(Shadow *shadow, const Wave *wave, const Step *step)
{
    const ShadowWave *own = &shadow->waves[wave->index];
    const u32 *slots = step->src[0];
    const bool is_settled =
        (wave->file[slots[0]] & ~own->undefined[slots[0]]) | (wave->file[slots[1]] & ~own->undefined[slots[1]]);
    const bool is_open = steers_blindly(shadow, wave, slots[0], 1) | steers_blindly(shadow, wave, slots[1], 1);

    if (step->kind == STEP_FAULT && is_open)
        faults_add(wave->faults, step->fault, step, 1);
    else if ((own->poison[slots[0]] | own->poison[slots[1]]) & 1 || (is_open && !is_settled))
        shadow_void(shadow, EXCUSE_undefined_control, step);
}

static bool is_open_row(const Shadow *shadow, const ShadowWave *own, u32 row, u32 valid, u64 lanes)
{
    const u8 form = own->rows.at[row].mark.form;
    u32 any = 0;

    EACH_BIT(lane, lanes)
        any |= own->observed.at[(size_t)row * MAX_LANES + lane] & valid;
    return any || form & FORM_VARIES || (form & FORM_ADDRESS && !shadow->side->setup->frames_agree);
}

/* A callee without effects gives results that follow from what it is shown, and so are as open as that. */
static void follow_call(Shadow *shadow, const Wave *wave, const Event *event, u32 first_row)
{
    ShadowWave *own = &shadow->waves[wave->index];
    const OutsideCall *call = event->call;
    bool is_shown_something_open = false;
    Mark shown = {0};

    for (u32 row = first_row; row < own->rows.count; row++) {
        const ObservedWord *word = row - first_row < event->words.count ? &event->words.at[row - first_row] : NULL;
        if ((word && word->is_ambient) ||
            !is_open_row(shadow, own, row, word ? meant_bits(word) : ~0U, wave_exec(wave)))
            continue;
        is_shown_something_open = true;
        shown = joined_marks(shown, own->rows.at[row].mark);
    }
    /* What the callee reads and writes may then differ between the sides. */
    if ((is_shown_something_open && shadow->side->memory.zones.count) ||
        (shadow->has_open_memory && !has_effects(call)))
        shadow->wishes |= TAME_CALLEES;
    const bool is_open = is_shown_something_open && !has_effects(call);
    const u8 cause = shown.cause ? shown.cause : EXCUSE_stack_placement;
    EACH(result, call->results) {
        memset(own->undefined + result->place.slot, is_open ? 0xff : 0,
               (result->place.is_row ? wave->lanes : 1) * sizeof(u32));
        own->is_open[result->place.slot] = is_open;
        own->poison[result->place.slot] = 0;
        own->marks[result->place.slot] = (Mark){0, is_open ? cause : EXCUSE_none};
    }
}

static void note_open_value(Shadow *shadow, const Wave *wave, const Step *step)
{
    const ShadowWave *own = &shadow->waves[wave->index];
    const Access *access = step->access;
    const u64 lane = step->is_scalar ? 1 : 1ULL << shadow->side->log.lane;

    for (u32 i = 0; i * 4 < access->bytes; i++) {
        const u32 slot = access->data[i], bits = (u32)low_bits((access->bytes - i * 4) * 8);
        LAST(shadow->side->log.touches).has_open_value |= own->undefined[slot + (u32)__builtin_ctzll(lane)] & bits ||
                                                          own->poison[slot] & lane ||
                                                          own->marks[slot].form & (FORM_VARIES | FORM_ADDRESS);
    }
}

static const Step *step_with_effects(Shadow *shadow, Wave *wave, const Step *step)
{
    const u32 rows = shadow->waves[wave->index].rows.count, touches = shadow->side->log.touches.count;

    if (step->kind == STEP_MEMORY || step->kind == STEP_BLOCK_MOVE)
        check_address(shadow, wave, step);
    else if (step_has(step, STEP_TESTS))
        check_condition(shadow, wave, step);
    else if (step->kind == STEP_MATRIX)
        follow_matrix(shadow, wave, step->product);
    shadow->epoch += step->kind == STEP_FENCE || step->kind == STEP_BARRIER;

    const Step *next = step_run(wave, step);
    if (step->kind == STEP_EVENT && step->event->call)
        follow_call(shadow, wave, step->event, rows);
    if (step->kind == STEP_MEMORY && shadow->side->log.touches.count > touches && step->access->stores)
        note_open_value(shadow, wave, step);
    return next;
}

/* All zeros, all ones, and then random bits. */
static void thaw(const Shadow *shadow, const ShadowStep *shadowed)
{
    u32 *values = shadowed->wave->file + shadowed->step->dst[0];

    EACH_BIT(lane, shadowed->lanes) {
        const u64 occasion = (u64)step_number(shadowed->wave, shadowed->step) << 32 | shadowed->wave->steps;
        const u32 drawn =
            shadow->thaw <= 2 ? 1 - shadow->thaw : (u32)scramble(scramble(occasion) + shadow->thaw * MAX_LANES + lane);
        values[lane] ^= (values[lane] ^ drawn) & shadowed->undefined[0][lane];
    }
}

static bool reads_nothing_open(const ShadowWave *own, const Step *step)
{
    u64 any = 0;

    for (u32 source = 0; source < STEP_SOURCES; source++) {
        for (u32 half = 0; half < 2; half++) {
            const u32 slot = step->src[source][half];
            any |= own->is_open[slot] | own->poison[slot] | own->marks[slot].form | own->marks[slot].cause;
        }
    }
    return !any;
}

/* Whether its result is as plain as its operands. A float may be a NaN, whose payload is open. */
static bool opens_nothing(const Step *step)
{
    if (step->kind != STEP_LANES)
        return step->kind != STEP_PLACEHOLDER;
    return !step_is_marker(step) && step->lane_function != LANE_frame_address &&
           !lane_type_is_float(lane_of(step->lane_function)->result) &&
           (step->lane_function < LANE_perturb_f16 || step->lane_function > LANE_open_flush_f64);
}

/* Most steps are of this kind, and need no look at their lanes. */
static const Step *step_plainly(Shadow *shadow, Wave *wave, const Step *step)
{
    ShadowWave *own = &shadow->waves[wave->index];
    const u32 count = step->is_scalar ? 1 : wave->lanes;
    const u64 lanes = wave_mask(wave, step);
    const bool is_whole = lanes == low_bits(count);

    for (u32 half = 0; half < step_result_words(step); half++) {
        const u32 slot = step->dst[half];
        if (own->is_open[slot] && is_whole)
            memset(own->undefined + slot, 0, count * sizeof(u32));
        else if (own->is_open[slot])
            EACH_BIT(lane, lanes)
                own->undefined[slot + lane] = 0;
        own->is_open[slot] &= !is_whole;
        own->poison[slot] &= ~lanes;
        store_mark(own, slot, (Mark){0}, is_whole || !(shadow->side->setup->lanes[wave->index] & ~lanes));
    }
    return step_run(wave, step);
}

static const Step *step_by_rule(Shadow *shadow, Wave *wave, const Step *step)
{
    ShadowStep shadowed;
    Mark marks[2];

    const bool is_undefined = step->kind == STEP_PLACEHOLDER && !shadow->placeholders_are_inputs;
    shadowed.wave = wave;
    shadowed.shadow = &shadow->waves[wave->index];
    shadowed.step = step;
    shadowed.count = step->is_scalar ? 1 : wave->lanes;
    shadowed.lanes = wave_mask(wave, step);
    shadowed.is_of_new_code = !shadow->side->is_original;
    shadowed.has_nan = false;
    shadowed.poison = shadowed.tainted = 0;
    shadowed.own_cause = is_undefined ? EXCUSE_undefined_value : EXCUSE_none;
    memset(shadowed.undefined[0], is_undefined ? 0xff : 0, shadowed.count * sizeof(u32));
    memset(shadowed.undefined[1], 0, shadowed.count * sizeof(u32));
    if (step->kind == STEP_LANES)
        follow_lanes(&shadowed);
    else if (!step_is_input(step))
        follow_movement(&shadowed);
    follow_forms(&shadowed, marks);

    const Step *next = step_run(wave, step);
    if (step->kind == STEP_LANES)
        free_nan_payloads(&shadowed);
    if (shadow->thaw && step->kind == STEP_LANES && step->lane_function == LANE_freeze)
        thaw(shadow, &shadowed);
    store_result(&shadowed, marks, shadow->side->setup->lanes[wave->index]);
    return next;
}

static const Step *step_with_shadow(void *context, Wave *wave, const Step *step)
{
    Shadow *shadow = context;

    if (step_has(step, STEP_JUMPS) && shadow_is_spent(shadow, wave, step))
        return NULL;
    if (!step_has(step, STEP_IS_PURE))
        return step_with_effects(shadow, wave, step);
    const bool is_plain = reads_nothing_open(&shadow->waves[wave->index], step) && opens_nothing(step);
    const Step *next = is_plain ? step_plainly(shadow, wave, step) : step_by_rule(shadow, wave, step);
    if ((step->dst[0] - SLOT_EXEC < 2 || step->dst[1] - SLOT_EXEC < 2) && mask_steers_blindly(shadow, wave, SLOT_EXEC))
        shadow_void(shadow, EXCUSE_undefined_control, step);
    return next;
}

static void record_row_shadow(void *context, const Wave *wave, Place place)
{
    Shadow *shadow = context;
    ShadowWave *own = &shadow->waves[wave->index];
    const u64 poison = (place.is_row ? own->poison[place.slot] : 0 - (own->poison[place.slot] & 1)) & wave->all_lanes;

    u32 *restrict undefined = side_add_row(shadow->side, &own->observed);
    if (place.is_row)
        memcpy(undefined, own->undefined + place.slot, wave->lanes * sizeof *undefined);
    else
        for (u32 lane = 0, bits = own->undefined[place.slot]; lane < MAX_LANES; lane++)
            undefined[lane] = bits;
    EACH_BIT(lane, poison)
        undefined[lane] = ~0U;
    shadow->has_poison |= poison != 0;
    PUSH(&shadow->side->arena, own->rows, {poison, own->marks[place.slot]});
}

Shadow *shadow_new(Side *side, bool placeholders_are_inputs)
{
    Shadow *shadow = NEW(&side->arena, Shadow, 1);

    shadow->side = side;
    shadow->placeholders_are_inputs = placeholders_are_inputs;
    shadow_memory_init(shadow);
    /* Without poison, all that new code can be blamed for stops its run. */
    if (!side->is_original && !side->executable->can_make_poison)
        return shadow;
    side->follower = (Follower){shadow, step_with_shadow, .row = record_row_shadow};
    side->memory_override = &shadow->memory;
    side->log.keeps_all_pages = side->is_original;
    return shadow;
}

void shadow_free(Shadow *shadow)
{
    if (!shadow)
        return;
    arena_free(&shadow->lines.arena);
    side_free(shadow->side);
}

static void set_undefined(ShadowWave *own, const Program *program, Place place, u8 each_byte)
{
    memset(own->undefined + place.slot, each_byte, (place.is_row ? program->lanes : 1) * sizeof(u32));
    own->is_open[place.slot] = each_byte;
    own->poison[place.slot] = 0;
}

static void reset_wave(Shadow *shadow, ShadowWave *own)
{
    const Program *program = shadow->side->program;

    if (!own->undefined) {
        own->undefined = NEW(&shadow->side->arena, u32, program->slot_count + MAX_LANES);
        own->is_open = NEW(&shadow->side->arena, bool, program->slot_count);
        own->poison = NEW(&shadow->side->arena, u64, program->slot_count);
        own->marks = NEW(&shadow->side->arena, Mark, program->slot_count);
    }
    /* Everything else is written before it is read. */
    for (u32 unit = 0; unit < UNIT_COUNT; unit += 64)
        EACH_BIT(bit, program->written_units[unit / 64])
            set_undefined(own, program, program->units[unit + bit], 0);
    set_undefined(own, program, program->units[UNIT_EXEC], 0);
    set_undefined(own, program, program->units[UNIT_EXEC + 1], 0);
    memset(own->marks, 0, program->slot_count * sizeof(Mark));
    EACH(place, program->undefined_places) {
        own->marks[place->slot].cause = EXCUSE_undefined_value;
        set_undefined(own, program, *place, UINT8_MAX);
    }
    set_undefined(own, program, (Place){SLOT_UNDEF}, UINT8_MAX);
    own->marks[SLOT_UNDEF].cause = EXCUSE_undefined_value;
    if (program->units[program->stack_unit].slot && !program->function->is_entry)
        own->marks[program->units[program->stack_unit].slot].form = FORM_ADDRESS;
    own->observed.count = own->rows.count = 0;
}

void shadow_run(Shadow *shadow)
{
    shadow->voided = EXCUSE_none;
    shadow->wishes = 0;
    shadow->is_steered = shadow->has_open_memory = shadow->has_poison = false;
    shadow->stored_forms = 0;
    lines_clear(&shadow->lines);
    side_start(shadow->side);
    for (u32 i = 0; i < shadow->side->setup->wave_count && shadow->side->follower.step; i++)
        reset_wave(shadow, &shadow->waves[i]);
    side_finish(shadow->side);
    const Wave *stopped = shadow->side->stopped;
    if (stopped)
        shadow_void(shadow, stopped->excuse, stopped->at);
}
