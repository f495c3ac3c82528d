#include "sim/inputs/flow.h"

enum { MOST_REGISTER_INPUTS = 40, MOST_SITES = 1 << 14, BUCKET_BYTES = 4, LDS_BUCKET_BYTES = 1024 };

typedef struct {
    u64 key;
    u32 index;
} SiteNumber;

void flow_free(InputFlow *flow)
{
    arena_free(&flow->site_numbers.arena);
    arena_free(&flow->arena);
}

static u32 find_input(const InputFlow *flow, InputKind kind, u32 number)
{
    u32 index = 0;

    while (index < flow->input_count && (flow->inputs[index].kind != kind || flow->inputs[index].number != number))
        index++;
    return index;
}

u32 flow_uses(const InputFlow *flow, InputKind kind, u32 number)
{
    const u32 index = find_input(flow, kind, number);
    return index < flow->input_count ? flow->inputs[index].uses : 0;
}

static Taint taint_of_input(InputFlow *flow, InputKind kind, u32 number, u32 value)
{
    const u32 index = find_input(flow, kind, number);

    if (index == MOST_FLOW_INPUTS ||
        (index == flow->input_count && kind == FROM_REGISTER && index >= MOST_REGISTER_INPUTS))
        return (Taint){0};
    if (index == flow->input_count)
        flow->inputs[flow->input_count++] = (FlowInput){kind, number};
    const u64 bit = 1ULL << index;
    if (!(flow->has_value & bit))
        flow->values[index] = value;
    flow->has_value |= bit;
    return (Taint){bit, bit};
}

static Taint joined(Taint a, Taint b)
{
    return (Taint){a.depends | b.depends, a.carries | b.carries, a.shifted | b.shifted, a.changes | b.changes};
}

typedef SLOT_TABLE(Taint) Taints;

static Taints taints_of(const InputFlow *flow, const Wave *wave)
{
    const SlotNumbers *numbers = &wave->program->slot_numbers;
    return (Taints){flow->taints.at + (size_t)wave->index * numbers->count, numbers->of_blocks.at};
}

static void add_use(InputFlow *flow, u64 inputs, u32 use)
{
    EACH_BIT(index, inputs)
        flow->inputs[index].uses |= use;
}

void flow_begin_trial(InputFlow *flow)
{
    flow->has_value = 0;
    flow->focused.is_seen = false;
    EACH(site, flow->sites) {
        site->runs = 0;
        site->closest.is_seen = false;
    }
}

static Taint taint_of_binding(InputFlow *flow, const Binding *binding, u32 value)
{
    if (binding->argument == ARG_PRELOAD)
        return taint_of_input(flow, FROM_KERNARG, binding->word, value);
    if (binding->argument >= ARG_GROUP_X && binding->argument <= ARG_GROUP_Z)
        return taint_of_input(flow, FROM_GROUP_ID, binding->argument - (u32)ARG_GROUP_X, value);
    return (Taint){0};
}

static void taint_registers(InputFlow *flow, const Wave *wave, const Bindings *bindings)
{
    const u64 lanes = flow->setup->lanes[wave->index], lane = lanes ? (u64)__builtin_ctzll(lanes) : 0;
    const Taints taints = taints_of(flow, wave);

    EACH(input, wave->program->inputs)
        if (input_is_free(wave->program, bindings, input))
            BY_SLOT(taints, input->place.slot) =
                taint_of_input(flow, FROM_REGISTER, input->unit, wave_word(wave, input->place, lane));
    EACH(binding, *bindings)
        BY_SLOT(taints, binding->place.slot) = taint_of_binding(flow, binding, wave->file[binding->place.slot]);
}

void flow_begin_run(InputFlow *flow, Wave *const *waves, const Bindings *bindings, bool is_original)
{
    const u32 count = flow->setup->wave_count * waves[0]->program->slot_numbers.count;

    flow->is_original = is_original;
    flow->site_numbers.line_size = sizeof(SiteNumber);
    if (count > flow->taints.capacity) {
        flow->taints.capacity = count;
        flow->taints.at = arena_reserve(&flow->arena, count * sizeof(Taint));
    }
    memset(flow->taints.at, 0, count * sizeof(Taint));
    memset(flow->stored, 0, sizeof flow->stored);
    for (u32 i = 0; i < flow->setup->wave_count; i++)
        taint_registers(flow, waves[i], bindings);
}

typedef enum { COMPUTES, MOVES, SHIFTS } Handling;

static Handling handling_of(const Step *step)
{
    static const u8 handlings[LANE_COUNT] = {
        [LANE_mov] = MOVES,      [LANE_mov_b64] = MOVES,  [LANE_select] = MOVES,    [LANE_select_first] = MOVES,
        [LANE_and] = MOVES,      [LANE_andn2] = MOVES,    [LANE_or] = MOVES,        [LANE_xor] = MOVES,
        [LANE_bfi] = MOVES,      [LANE_and_or] = MOVES,   [LANE_or3] = MOVES,       [LANE_select_first_b64] = MOVES,
        [LANE_zext16] = SHIFTS,  [LANE_extract] = SHIFTS, [LANE_insert] = SHIFTS,   [LANE_pack] = SHIFTS,
        [LANE_shl] = SHIFTS,     [LANE_lshr] = SHIFTS,    [LANE_lshl_or] = SHIFTS,  [LANE_perm] = SHIFTS,
        [LANE_bfe_u32] = SHIFTS, [LANE_shl_b16] = SHIFTS, [LANE_lshr_b16] = SHIFTS, [LANE_alignbit] = SHIFTS};

    if (step->kind == STEP_LANES)
        return handlings[step->lane_function];
    return step->kind == STEP_PACK || step->kind == STEP_UNPACK ? COMPUTES : MOVES;
}

static Element element_of_operand(LaneId function, u32 source)
{
    const LaneType type = lane_of(function)->operands[source];

    if (function == LANE_f32_from_fp8 || function == LANE_pk_f32_from_fp8)
        return ELEMENT_FP8;
    if (function == LANE_f32_from_bf16 || (function == LANE_dot2_f32_bf16 && source < 2))
        return ELEMENT_BF16;
    if (function == LANE_dot2_f32_f16 && source < 2)
        return ELEMENT_F16;
    if (!lane_type_is_float(type))
        return ELEMENT_INTEGER;
    if (lane_type_bits(type) == 16)
        return ELEMENT_F16;
    return lane_type_bits(type) == 32 ? ELEMENT_F32 : ELEMENT_F64;
}

static Element element_of_type(ValueType type)
{
    static const u8 elements[] = {
        [T_F16] = ELEMENT_F16, [T_BF16] = ELEMENT_BF16, [T_F32] = ELEMENT_F32, [T_XF32] = ELEMENT_F32,
        [T_F64] = ELEMENT_F64, [T_FP8] = ELEMENT_FP8,   [T_BF8] = ELEMENT_FP8};
    return type < COUNT(elements) ? elements[type] : ELEMENT_INTEGER;
}

/* Half a word that is moved to the top and then read as an f32 is a bf16. */
static void read_as(InputFlow *flow, Taint taint, Element element)
{
    const u64 as_bf16 = element == ELEMENT_F32 ? taint.shifted : 0;

    add_use(flow, taint.carries & ~as_bf16, 1U << element);
    add_use(flow, as_bf16, 1U << ELEMENT_BF16);
}

static bool compares(const Step *step)
{
    static const bool comparisons[LANE_COUNT] = {
        [LANE_compare_u16] = true, [LANE_compare_i16] = true, [LANE_compare_f16] = true,
        [LANE_compare_u32] = true, [LANE_compare_i32] = true, [LANE_compare_f32] = true,
        [LANE_compare_u64] = true, [LANE_compare_i64] = true, [LANE_compare_f64] = true};

    return step->kind == STEP_LANES && comparisons[step->lane_function];
}

static u64 distance_from_zero(u64 gap, u32 bits)
{
    const i64 signed_gap = sign_extend(gap, bits);
    return signed_gap < 0 ? 0 - (u64)signed_gap : (u64)signed_gap;
}

static ComparisonSite *site_of(InputFlow *flow, const Wave *wave, const Step *step, u32 bits)
{
    const u64 key = (u64)flow->is_original << 32 | step_number(wave, step);
    SiteNumber *number = line_find(&flow->site_numbers, key);

    if (!number && flow->sites.count < MOST_SITES) {
        number = line_get(&flow->site_numbers, key, sizeof *number);
        number->index = flow->sites.count;
        PUSH(&flow->arena, flow->sites, {step->serial, bits, flow->is_original});
    }
    return number ? &flow->sites.at[number->index] : NULL;
}

static void note_comparison(InputFlow *flow, const Wave *wave, const Step *step, u64 inputs)
{
    const Inst *inst = program_source(wave->program, step).inst;
    const u32 bits = lane_type_bits(lane_of(step->lane_function)->operands[0]);
    const u64 lanes = step->is_scalar ? 1 : wave_exec(wave);

    /* The bounds of a buffer are no choice of the code's. */
    ComparisonSite *site =
        inputs && inst && !inst->memory && !opcode_is_memory(inst->opcode) ? site_of(flow, wave, step, bits) : NULL;
    if (!site)
        return;
    add_use(flow, inputs, USE_COMPARED);
    site->inputs |= inputs;
    EACH_BIT(lane, lanes) {
        const u64 gap = (wave_value(wave, step->src[0], lane) - wave_value(wave, step->src[1], lane)) & low_bits(bits);
        const Instance instance = {site->runs, (u32)lane, gap, true};
        site->was_equal |= !gap;
        site->was_unequal |= gap != 0;
        if (!site->closest.is_seen || distance_from_zero(gap, bits) < distance_from_zero(site->closest.gap, bits))
            site->closest = instance;
        if (site == flow->sites.at + flow->focus - 1 && site->runs == flow->focused.occurrence &&
            lane == flow->focused.lane)
            flow->focused = instance;
    }
    site->runs++;
    site->most_runs = MAX(site->most_runs, site->runs);
}

/* Of a value that the step may pass on, and not one that only chooses. */
static bool passes_on(const Step *step, u32 source)
{
    if (step->kind != STEP_LANES)
        return !source;
    switch (lane_of(step->lane_function)->flow) {
    case FLOW_BY_B:
        return source != 1;
    case FLOW_BY_C:
    case FLOW_SELECT:
        return source != 2;
    case FLOW_BY_BC:
        return !source;
    default:
        return true;
    }
}

static Taint follow_pure(InputFlow *flow, const Wave *wave, const Step *step)
{
    const Taints taints = taints_of(flow, wave);
    const Handling handling = handling_of(step);
    Taint result = {0};

    for (u32 source = 0; source < STEP_SOURCES; source++) {
        Taint operand = joined(BY_SLOT(taints, step->src[source][0]), BY_SLOT(taints, step->src[source][1]));
        if (handling == COMPUTES && step->kind == STEP_LANES && operand.carries)
            read_as(flow, operand, element_of_operand(step->lane_function, source));
        if (handling == COMPUTES || !passes_on(step, source))
            operand.carries = operand.shifted = 0;
        result = joined(result, operand);
    }
    result.shifted |= handling == SHIFTS ? result.carries : 0;
    if (compares(step))
        note_comparison(flow, wave, step, result.depends);
    return result;
}

static void follow_product(InputFlow *flow, const Wave *wave, const MatrixProduct *product)
{
    const Taints taints = taints_of(flow, wave);

    for (u32 i = 0; i < COUNT(product->a); i++) {
        read_as(flow, (Taint){.carries = BY_SLOT(taints, product->a[i]).carries}, element_of_type(product->types[0]));
        read_as(flow, (Taint){.carries = BY_SLOT(taints, product->b[i]).carries}, element_of_type(product->types[1]));
    }
    for (u32 i = 0; i < product->sum_words; i++)
        read_as(flow, (Taint){.carries = BY_SLOT(taints, product->c[i]).carries},
                element_of_type(product->row->result));
}

/* NULL for global memory, where what is stored is not followed. */
static Taint *bucket_of(InputFlow *flow, MemorySpace space, u64 address)
{
    if (space == MEMORY_GLOBAL)
        return NULL;
    if (space == MEMORY_PRIVATE)
        return &flow->stored[0][address / BUCKET_BYTES % TAINT_BUCKETS];
    return &flow->stored[1][address / LDS_BUCKET_BYTES % TAINT_BUCKETS];
}

static Taint taint_of_load(InputFlow *flow, MemorySpace space, u64 address, u32 value)
{
    const Setup *setup = flow->setup;
    const Taint *stored = bucket_of(flow, space, address);
    const u32 high = (u32)(address >> 32), argument_offset = (u32)address - setup->layout.explicit_start;

    if (stored && stored->depends)
        return *stored;
    if (high == REGION_KERNARG && argument_offset < setup->explicit_bytes)
        return taint_of_input(flow, FROM_KERNARG, argument_offset / sizeof(u32), value);
    if (fill_index(high) < setup->trial->generator.fill_count)
        return taint_of_input(flow, FROM_BUFFER, fill_index(high), value);
    return high >= REGION_FIRST && high < REGION_BUFFERS ? (Taint){0}
                                                         : taint_of_input(flow, FROM_OTHER_MEMORY, 0, value);
}

static u64 own_change(const InputFlow *flow, const Wave *wave, const Step *step)
{
    const bool is_marked =
        !flow->is_original && step->serial < wave->program->own_sources && flow->change_bits[step->serial];
    return is_marked ? 1ULL << (flow->change_bits[step->serial] - 1) : 0;
}

static const Step *follow_access(InputFlow *flow, Wave *wave, const Step *step)
{
    const Access *access = step->access;
    const Taints taints = taints_of(flow, wave);
    const Taint low = joined(BY_SLOT(taints, access->base[0]), BY_SLOT(taints, access->address[0]));
    const Taint high = joined(BY_SLOT(taints, access->base[1]), BY_SLOT(taints, access->address[1]));
    const u64 lanes = wave_mask(wave, step), lane = lanes ? (u64)__builtin_ctzll(lanes) : 0;
    const u64 changes = low.changes | high.changes | BY_SLOT(taints, step->mask).changes | own_change(flow, wave, step);
    u64 address = (access_sum(wave, access, lane) + (u64)access->offset);
    const MemorySpace space = resolve_space(access->space, &address);

    address &= space == MEMORY_GLOBAL ? low_bits(ADDRESS_BITS) : UINT32_MAX;
    add_use(flow, low.depends, USE_ADDRESS);
    add_use(flow, high.depends, USE_HIGH_ADDRESS);
    const Step *next = step_run(wave, step);
    if (!lanes)
        return next;
    for (u32 word = 0; word < words_for(access->bytes * 8); word++) {
        const u64 at = address + word * sizeof(u32);
        const Taint data = BY_SLOT(taints, access->data[word]);
        Taint *bucket = bucket_of(flow, space, at);
        if (access->stores) {
            flow->changes_observed |=
                changes | data.changes |
                BY_SLOT(taints, access->data[word + 1 < MAX_ACCESS_WORDS ? word + 1 : word]).changes;
            if (bucket)
                *bucket = joined(*bucket, data);
        }
        if (!access->loads)
            continue;
        Taint loaded = taint_of_load(flow, space, at, wave->file[access->result[word] + lane]);
        if (access->atomic)
            read_as(flow, joined(loaded, data), element_of_operand(access->atomic, 0));
        loaded.changes |= changes;
        loaded.shifted |= access->bytes < sizeof(u32) ? loaded.carries : 0;
        BY_SLOT(taints, access->result[word]) = lanes == wave_exec(wave) || step->is_scalar
                                                    ? loaded
                                                    : joined(loaded, BY_SLOT(taints, access->result[word]));
    }
    return next;
}

static Taint follow_other(InputFlow *flow, const Wave *wave, const Step *step)
{
    const Taints taints = taints_of(flow, wave);
    Taint read = {0};

    step_list_reads(&flow->arena, step, wave->lanes, &flow->reads);
    EACH(slot, flow->reads)
        read = joined(read, (Taint){BY_SLOT(taints, *slot).depends, .changes = BY_SLOT(taints, *slot).changes});
    if (step->kind == STEP_MATRIX)
        follow_product(flow, wave, step->product);
    else if (step->kind != STEP_NEW_EXEC)
        flow->changes_observed |= read.changes | own_change(flow, wave, step);
    return read;
}

const Step *flow_step(void *context, Wave *wave, const Step *step)
{
    InputFlow *flow = context;
    const Taints taints = taints_of(flow, wave);
    const u64 own = own_change(flow, wave, step);

    flow->changes_run |= step->is_scalar || wave_exec(wave) ? own : 0;
    if (step->kind == STEP_MEMORY)
        return follow_access(flow, wave, step);

    Taint result = step_has(step, STEP_IS_PURE) ? follow_pure(flow, wave, step) : follow_other(flow, wave, step);
    const bool keeps_lanes =
        !step->is_scalar && wave_mask(wave, step) != flow->setup->lanes[wave->index] && step->mask != SLOT_ALL;
    result.changes |= own;
    step_list_writes(&flow->arena, step, &flow->writes);
    EACH(slot, flow->writes) {
        BY_SLOT(taints, *slot) =
            keeps_lanes
                ? joined(result, (Taint){BY_SLOT(taints, *slot).depends, .changes = BY_SLOT(taints, *slot).changes})
                : result;
        /* Which lanes are on shows in all that follows, and would make everything depend on everything. */
        if (*slot == SLOT_EXEC || *slot == SLOT_EXEC + 1) {
            flow->changes_observed |= result.changes;
            BY_SLOT(taints, *slot) = (Taint){0};
        }
    }
    return step_run(wave, step);
}

const Seed *seed_of(Arena *arena, const Trial *trial, const InputFlow *flow)
{
    Seed *seed = NEW(arena, Seed, 1);

    seed->trial = *trial;
    memcpy(seed->values, flow->values, sizeof seed->values);
    return seed;
}

void trial_set_input(Trial *trial, const InputDomain *domain, FlowInput input, u32 value)
{
    /* The value may undo what taming did. */
    trial->tamed &= (u8) ~(TAME_DESCRIPTORS | TAME_ALIGNMENT);
    switch (input.kind) {
    case FROM_REGISTER:
        trial_override(trial, input.number, input.number == UNIT_SCC ? value & 1 : value);
        break;
    case FROM_KERNARG:
        trial_override(trial, NAME_KERNARG + input.number, value);
        break;
    case FROM_GROUP_ID:
        trial_set_group(trial, domain, input.number, value, 0);
        break;
    case FROM_BUFFER:
        trial->generator.fills[input.number] = constant_fill(value);
        break;
    default:
        trial->generator.other_fill = constant_fill(value);
    }
}
