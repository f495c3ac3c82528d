#include "sim/inputs/trial.h"

#include "isa/mir/query.h"
#include "sim/step/buffer_layout.h"

#include <stdlib.h>
#include <xxhash.h>

enum {
    MOST_CONSTANTS = 4096,
    LARGEST_TRIAL_GROUP = 256,
    POISON_CHECK_PERIOD = 8,
    TYPICAL_ROUNDS = 4, /* they have a full wave, because cycles are measured on them */
    UNALIGNED_UNDEF_PERIOD = 4,
    UNDEF_ALIGN = 256,
    FRAME_BASES = 15,
    HUGE_ID_PERIOD = 16,
    LDS_SIZES = 5,
    LDS_STEP = 8 << 10,
};

static const u32 boundaries[] = {0,          0,          1,          1,          2,          ~0U,        ~0U,
                                 ~1U,        0x7f,       0x80,       0xff,       0x100,      0x7fff,     0x8000,
                                 0xffff,     0x10000,    0x7fffff,   0x800000,   0xffffff,   0x1000000,  0x7fffffff,
                                 0x7fffffff, 0x80000000, 0x80000000, 0x80000000, 0x80000001, 0xffffff80, 0xffff8000,
                                 0xffff0000, 0xff800000, 15,         16,         31,         32,         33,
                                 63,         64,         0x80808080, 0x7f7f7f7f};
static const u32 singles[] = {0x80000000, 0x3f800000, 0xbf800000, 0x3f000000, 0x40000000, 0x7f800000, 0xff800000,
                              0x7fc00000, 0xffc00000, 0x7fa00000, 0xff800001, 0x00800000, 0x007fffff, 0x80000001,
                              0x7f7fffff, 0xff7fffff, 0x3f7fffff, 0x3f800001, 0x4b000000, 0x4f000000, 0xcf000000,
                              0x4f800000, 0x477fe000, 0x477ff000, 0x33800000, 0x3fc00000, 0x40200000};
static const u16 halves[] = {0,      0,      1,      0x7fff, 0x8000, 0xffff, 0x80,  0xff,   0x3c00, 0xbc00,
                             0x3800, 0x7c00, 0xfc00, 0x7e00, 0x7d00, 0x400,  0x3ff, 0x7bff, 0x4000};
static const u64 doubles[] = {1ULL << 63,      0x3ffULL << 52,  0xbffULL << 52, 0x7ffULL << 52,   0xfffULL << 52,
                              0x7ff8ULL << 48, 0x7ff4ULL << 48, 1ULL << 52,     (1ULL << 52) - 1, (0x7ffULL << 52) - 1,
                              0x433ULL << 52,  0x41eULL << 52,  0x43eULL << 52, INT64_MAX,        ~0ULL,
                              1ULL << 32};

static int compare_constants(const void *a, const void *b)
{
    return (*(const u64 *)a > *(const u64 *)b) - (*(const u64 *)a < *(const u64 *)b);
}

static void gather_bounds(Arena *arena, InputDomain *domain, const Promise *promise)
{
    for (u32 i = 0; i < promise->range_count && domain->constants.count < MOST_CONSTANTS; i++) {
        PUSH(arena, domain->constants, promise->ranges[i].low);
        PUSH(arena, domain->constants, promise->ranges[i].high - 1);
    }
}

static void gather_promised_bounds(Arena *arena, InputDomain *domain, const Function *function)
{
    EACH_INST(inst, function) {
        Promise promise = {0};
        if (inst->memory && inst->memory->range)
            ir_add_ranges(&function->module->ir, inst->memory->range - 1, &promise);
        gather_bounds(arena, domain, &promise);
    }
    if (!function->ir)
        return;
    EACH(argument, function->ir->arguments)
        gather_bounds(arena, domain, &argument->promise);
}

static void read_group_limits(InputDomain *domain, const Function *function)
{
    char *end;
    const char *at = ir_attribute(function->ir, "amdgpu-max-num-workgroups");

    for (u32 axis = 0; axis < 3; axis++) {
        const u64 limit = at ? strtoull(at, &end, 10) : 0;
        domain->most_groups[axis] = limit && limit < UINT32_MAX ? (u32)limit : UINT32_MAX;
        at = at && *end == ',' ? end + 1 : NULL;
    }
}

static void gather_constants(Arena *arena, InputDomain *domain, const Function *function)
{
    EACH_INST(inst, function) {
        for (u32 i = 0;
             i < inst->explicit_count && domain->constants.count < MOST_CONSTANTS && !(inst->opcode->traits & META);
             i++) {
            const Operand *operand = &inst->operands[i];
            if ((operand->kind == OPERAND_IMMEDIATE || operand->kind == OPERAND_TYPED_CONSTANT) &&
                (u64)operand->value + 1 > 2)
                PUSH(arena, domain->constants, (u64)operand->value);
        }
    }
}

void domain_init(Arena *arena, InputDomain *domain, const Function *original, const Function *changed, u64 seed)
{
    u32 distinct = 0;

    /* The name keeps the functions of one file from all missing the same inputs. */
    *domain = (InputDomain){XXH3_64bits_withSeed(original->name, strlen(original->name), seed), original->target.lanes,
                            .is_kernel = function_is_kernel(original)};
    function_block_sizes(original, &domain->least_block, &domain->most_block);
    const u32 *required = original->ir ? original->ir->required_block : NULL;
    domain->required_block =
        required && (u64)required[0] * required[1] * required[2] == domain->most_block ? required : NULL;
    for (u32 axis = 0; axis < 3; axis++)
        domain->most_items[axis] = required && required[axis] ? required[axis] : UINT32_MAX;
    read_group_limits(domain, original);
    gather_promised_bounds(arena, domain, original);
    gather_constants(arena, domain, original);
    if (changed)
        gather_constants(arena, domain, changed);
    if (domain->constants.count)
        qsort(domain->constants.at, domain->constants.count, sizeof(u64), compare_constants);
    EACH(constant, domain->constants)
        if (!distinct || *constant != domain->constants.at[distinct - 1])
            domain->constants.at[distinct++] = *constant;
    domain->constants.count = distinct;
}

/* 32 bits of the draw decide among the cases, and the other 32 serve as random bits. */
typedef struct {
    u32 choices, bits;
} Draw;

static u32 decide(Draw *draw, u32 cases)
{
    const u64 scaled = (u64)draw->choices * cases;
    draw->choices = (u32)scaled;
    return (u32)(scaled >> 32);
}

#define DECIDE_AMONG(draw, array) ((array)[decide(draw, COUNT(array))])

static u64 in_pair(Draw *draw, u32 word)
{
    const u32 others[] = {word, word, word, 0, (u32)((i32)word >> 31), DECIDE_AMONG(draw, boundaries)};
    return word | (u64)DECIDE_AMONG(draw, others) << 32;
}

static u64 from_code(Draw *draw, const InputDomain *domain)
{
    const u64 constant = domain->constants.at[decide(draw, domain->constants.count)];
    const u64 near[] = {constant,
                        constant,
                        constant,
                        constant + 1,
                        constant - 1,
                        0 - constant,
                        ~constant,
                        1ULL << constant % 64,
                        (1ULL << constant % 64) - 1,
                        0 - constant - draw->bits % 64,
                        constant << 16 | (constant & 0xffff)};
    const u64 value = DECIDE_AMONG(draw, near);

    return decide(draw, 2) || value + (1ULL << 32) > 1ULL << 33 ? value : in_pair(draw, (u32)value);
}

typedef enum {
    BOUNDARY,
    SINGLE,
    ORDINARY_FLOAT,
    HALVES,
    TIE,
    NEIGHBOUR,
    DOUBLE,
    POWER,
    POINTER,
    SHARED_POINTER,
    FROM_CODE,
    KINDS
} Kind;

/* Exactly between two values of a narrower format, or between two whole numbers. */
static u64 halfway_value(Draw *draw)
{
    enum { F32_NEAR_ONE = 0x3e000000, F32_KEPT = 0x83ffffff, TO_F16 = 13, TO_BF16 = 16, TO_F32 = 29, SPREAD = 6 };
    const u32 single = (draw->bits & F32_KEPT) + F32_NEAR_ONE;
    const u32 dropped[] = {TO_F16, TO_BF16}, width = DECIDE_AMONG(draw, dropped);
    const double half = (double)((i32)draw->bits >> (31 - decide(draw, SPREAD))) + 0.5;
    const u32 integer = (draw->bits >> 8 | 1U << 23) * 2 + 1;

    switch (decide(draw, 6)) {
    case 0:
        return in_pair(draw, f32_bits((float)half));
    case 1:
        return f64_bits(half);
    case 2:
        return f64_bits((double)f32_value(single)) | 1ULL << (TO_F32 - 1);
    case 3:
        return in_pair(draw, integer << decide(draw, 8));
    default:
        return in_pair(draw, (single & ~mask32(width)) | 1U << (width - 1));
    }
}

static Kind choose_kind(Draw *draw, Kind favourite)
{
    static const u8 usual[] = {BOUNDARY, BOUNDARY, BOUNDARY,       SINGLE,    ORDINARY_FLOAT, HALVES, DOUBLE,
                               POWER,    POINTER,  SHARED_POINTER, FROM_CODE, FROM_CODE,      TIE,    NEIGHBOUR};
    const u32 is_favourite = -(u32)(favourite < KINDS && decide(draw, 4));
    Draw further = *draw;
    const u32 other = DECIDE_AMONG(&further, usual);

    /* Masks, since the host could not predict a branch. */
    draw->choices = (draw->choices & is_favourite) | (further.choices & ~is_favourite);
    return (favourite & is_favourite) | (other & ~is_favourite);
}

static u64 special_value(Draw draw, const InputDomain *domain, Kind kind, u64 shared_pointer)
{
    const u32 bits = draw.bits;

    switch (kind) {
    case SINGLE:
        return in_pair(&draw, DECIDE_AMONG(&draw, singles));
    case ORDINARY_FLOAT:
        /* Near 1 as an f32, as an f64, and mostly as an f16 in the low half. */
        return ((bits & 0x83ff87ff) + 0x3e003800) | (u64)((bits * 0x9e3779b1 & 0x807fffff) + 0x3fc00000) << 32;
    case HALVES: {
        const u32 upper = DECIDE_AMONG(&draw, halves);
        return in_pair(&draw, DECIDE_AMONG(&draw, halves) | upper << 16);
    }
    case TIE:
        return halfway_value(&draw);
    case NEIGHBOUR: {
        /* Quotients just off a whole number, and differences that cancel. */
        const u32 centre = shared_pointer >> 32 & 1 ? ~0U : (u32)(shared_pointer >> 8) | 1U << 23;
        return (centre - bits % 2) | (u64)(centre - ~bits % 2) << 32;
    }
    case DOUBLE:
        return DECIDE_AMONG(&draw, doubles);
    case POWER: {
        const u64 power = (1ULL << bits % 64) + bits / 64 % 3 - 1;
        return decide(&draw, 4) ? power : 0 - power;
    }
    case POINTER:
        /* Just under a 4 GiB boundary, where a dropped carry shows. */
        return (u64)(bits >> 20) << 32 | (0 - ((bits & 0xffff) >> decide(&draw, 12)));
    case SHARED_POINTER:
        return shared_pointer + (bits % 8 * 4ULL << decide(&draw, 3));
    default:
        return kind == FROM_CODE && domain->constants.count ? from_code(&draw, domain)
                                                            : in_pair(&draw, DECIDE_AMONG(&draw, boundaries));
    }
}

static void choose_palette(Generator *generator, Random *random, const InputDomain *domain, Kind favourite,
                           u64 shared_pointer)
{
    const u32 used = generator->small_below < ALL_KINDS ? generator->palette_mask + 1 : 0;
    Draw draws[PALETTE_SIZE];
    Kind kinds[PALETTE_SIZE];

    memset(generator->palette[0], 0, sizeof *generator->palette);
    memset(generator->palette[1], 0, sizeof *generator->palette);
    for (u32 i = 0; i < used; i++) {
        const u64 entropy = random_bits(random);
        draws[i] = (Draw){(u32)entropy, (u32)(entropy >> 32)};
        kinds[i] = choose_kind(&draws[i], favourite);
    }
    random_skip(random, PALETTE_SIZE - used);
    for (u32 i = 0; i < used; i++) {
        const u64 value = special_value(draws[i], domain, kinds[i], shared_pointer);
        generator->palette[0][i] = (u32)value;
        generator->palette[1][i] = (u32)(value >> (generator->independent_halves & i ? 0 : 32));
    }
}

static void choose_lane_keys(Generator *generator, u32 distinct_lanes)
{
    enum { KEY_STEP = 0x61c88647 };

    for (u32 lane = 0, key = 0; lane < MAX_LANES; lane++, key += KEY_STEP)
        generator->lane_keys[lane] = key;
    for (u32 lane = distinct_lanes + 1; lane < MAX_LANES; lane++)
        generator->lane_keys[lane] = generator->lane_keys[lane & distinct_lanes];
}

static void choose_values(Generator *generator, Random *random, const InputDomain *domain, u32 index)
{
    static const struct {
        u16 random_below, small_below;
    } styles[] = {{96, 160},  {256, 256}, {0, 0},   {0, 256},   {32, 64}, {0, 64},
                  {128, 128}, {16, 16},   {0, 128}, {192, 224}, {0, 0}};
    static const u32 small_masks[] = {1, 3, 7, 15, 31, 63, 63, 127, 255, 1023, 0xffff, 0xffffff, 3 | WRAPPING_BITS};
    static const u32 palette_masks[] = {0, 1, 3, 3, 7, 15, 15, 15, 15, 15};
    const u64 bits = random_bits(random), shared_pointer = random_bits(random) >> 17 << 6;
    Draw draw = {(u32)bits, (u32)(bits >> 32)};
    const Kind favourite = decide(&draw, 2 * KINDS);

    generator->key = draw.bits;
    generator->given = NULL;
    generator->fill_count = 0;
    generator->other_fill.is_set = false;
    generator->random_below = styles[index % COUNT(styles)].random_below;
    generator->small_below = styles[index % COUNT(styles)].small_below;
    generator->small_mask = DECIDE_AMONG(&draw, small_masks);
    generator->palette_mask = DECIDE_AMONG(&draw, palette_masks);
    generator->independent_halves = decide(&draw, 2);
    generator->pair_parity = !decide(&draw, 4);
    generator->memory_masks[0] = generator->memory_masks[1] = generator->step_mask = generator->fill_mask = ~0U;
    choose_palette(generator, random, domain, favourite, shared_pointer);
    choose_lane_keys(generator, index >= TYPICAL_ROUNDS && !decide(&draw, 8) ? decide(&draw, 2) : MAX_LANES - 1);
}

/* A function that is told of small workgroups has no lanes past those. */
static u32 most_lanes(const InputDomain *domain) { return MAX(MIN(domain->lanes, domain->most_block), 1U); }

static u64 choose_exec(Random *random, u32 lanes)
{
    const u64 all = low_bits(lanes), bits = random_bits(random), one = 1ULL << random_below(random, lanes);
    const u64 masks[] = {
        all, all, all, all, all, bits, bits & bits >> 7, one, one - 1, ~(one - 1), all << lanes / 2, all & ~1ULL};
    const u64 mask = PICK(random, masks) & all;

    return mask ? mask : one;
}

/* Zero half of the time, and else mostly small. */
static u32 group_id(u32 draw)
{
    enum { LARGE_PERIOD = 8, SMALL_IDS = 4 };

    if (draw % 2)
        return 0;
    return draw % LARGE_PERIOD ? draw / LARGE_PERIOD % SMALL_IDS : draw;
}

void trial_fit_block(Trial *trial, const InputDomain *domain)
{
    u32 *block = trial->geometry.block;

    for (u32 axis = 0; axis < 3; axis++)
        block[axis] =
            domain->required_block ? domain->required_block[axis] : MIN(block[axis], domain->most_items[axis]);
}

/* A dispatch counts work-items in 32 bits. The ids of the other axes may share one register. */
void trial_set_group(Trial *trial, const InputDomain *domain, u32 axis, u32 id, u32 spare)
{
    const u32 by_launch = axis ? UINT16_MAX + 1 : UINT32_MAX / trial->geometry.block[0];
    const u32 most = MIN(domain->most_groups[axis], by_launch);

    trial->group[axis] = MIN(id, most - 1);
    trial->geometry.grid[axis] = (u32)MIN((u64)trial->group[axis] + 1 + spare, most);
}

static void choose_geometry(Trial *trial, Random *random, const InputDomain *domain, bool is_typical)
{
    const u32 most = domain->runs_whole_group ? MAX(domain->least_block, MIN(domain->most_block, LARGEST_TRIAL_GROUP))
                                              : domain->most_block;
    const u32 sizes[] = {
        domain->lanes, domain->lanes, most, most, 1, 2 * domain->lanes, 1 + random_below(random, most)};
    const u32 wanted = is_typical ? domain->lanes : PICK(random, sizes),
              items = MIN(MAX(wanted, domain->least_block), most);
    const u64 bits = random_bits(random);
    u32 *block = trial->geometry.block;

    block[2] = items % 8 == 0 && bits % 8 == 1 ? 2 : 1;
    block[1] = items % 8 == 0 && bits % 4 == 1 ? 4 : 1;
    block[0] = items / block[1] / block[2];
    trial_fit_block(trial, domain);
    for (u32 axis = 0; axis < 3; axis++) {
        const u32 draw = (u16)(bits >> (16 + axis * 16));
        const bool is_huge = !axis && !is_typical && (bits >> 9) % HUGE_ID_PERIOD == 0;
        trial_set_group(trial, domain, axis, is_huge ? draw << (1 + draw % 15) | draw : group_id(draw), draw / 64 % 4);
    }
    const u32 waves = (block_items(&trial->geometry) - 1) / domain->lanes + 1;
    trial->wave = domain->runs_whole_group || bits & 256 ? 0 : random_below(random, waves);
}

void trial_generate(Trial *trial, const InputDomain *domain, u32 round)
{
    Random random = {scramble(domain->seed + round)};
    const u64 bits = random_bits(&random);
    const bool is_typical = round < TYPICAL_ROUNDS;

    trial->round = round;
    choose_values(&trial->generator, &random, domain, round);
    /* Undefined pointers are common in tests, and need to be aligned to be of any use. */
    trial->undef = (u32)bits & ((round + 1) % UNALIGNED_UNDEF_PERIOD ? 0U - UNDEF_ALIGN : ~0U);
    trial->exec = domain->is_kernel || is_typical ? ~0ULL : choose_exec(&random, most_lanes(domain));
    trial->exec &= low_bits(most_lanes(domain));
    trial->frame_step = 1 + (u32)(bits >> 32) % FRAME_BASES;
    trial->lane_choice = (u8)(bits >> 40);
    trial->window_choice = (u16)(bits >> 48);
    trial->callees = domain->runs_whole_group ? CALLEES_IDLE : CALLEES_REWRITE;
    trial->tamed = 0;
    trial->is_traced = false;
    trial->dynamic_lds = round % LDS_SIZES * LDS_STEP;
    trial->checks_poison = round % POISON_CHECK_PERIOD == 0;
    trial->register_mask = ~0U;
    trial->override_count = 0;
    choose_geometry(trial, &random, domain, is_typical);
    if (!domain->is_kernel)
        trial->wave = block_items(&trial->geometry) >= (trial->wave + 1) * domain->lanes ? trial->wave : 0;
}

void trial_copy(Trial *to, const Trial *from)
{
    memcpy(to, from, offsetof(Trial, generator.fills) + from->generator.fill_count * sizeof(Fill));
    memcpy(to->overrides, from->overrides, from->override_count * sizeof *to->overrides);
}

void trial_make_small(Trial *trial)
{
    Generator *generator = &trial->generator;

    generator->random_below = 0;
    generator->small_below = ALL_KINDS;
    generator->small_mask = MIN(generator->small_mask, 3U << generator->key % 4 | 3);
    generator->independent_halves &= generator->key >> 8 & generator->key >> 9;
    memset(trial->group, 0, sizeof trial->group);
    trial->wave = 0;
}

void trial_align(Trial *trial, u32 align, Alignment alignment)
{
    const u32 mask = ~(MAX(align, 4U) - 1);

    trial->undef &= mask;
    trial->generator.memory_masks[0] &= mask;
    if (alignment == ALIGNS_ALL || trial->generator.key & 1)
        trial->generator.memory_masks[1] &= mask;
    if (alignment == ALIGNS_ALL)
        trial->register_mask &= mask;
}

void trial_tame(Trial *trial, u32 ways, u32 align)
{
    const u32 plain = ~(3U << DESCRIPTOR_SWIZZLE | 1U << DESCRIPTOR_ADD_TID);

    trial->tamed |= (u8)ways;
    if (ways & TAME_DESCRIPTORS) {
        trial->undef &= plain;
        trial->register_mask &= plain;
        trial->generator.memory_masks[0] &= plain;
        trial->generator.memory_masks[1] &= plain;
        trial->generator.step_mask &= plain;
        trial->generator.fill_mask &= plain;
    }
    if (ways & TAME_ALIGNMENT) {
        trial_align(trial, align, ALIGNS_ALL);
        trial->generator.fill_mask &= trial->register_mask;
    }
    if (ways & (TAME_DESCRIPTORS | TAME_ALIGNMENT))
        for (u32 i = 0; i < trial->override_count; i++)
            trial->overrides[i].value &= trial->register_mask;
    if (ways & TAME_CONSTANTS && trial->callees == CALLEES_REWRITE)
        trial->callees = CALLEES_RESTORE;
    if (ways & TAME_CALLEES)
        trial->callees = CALLEES_IDLE;
}

bool trial_keep_one_lane(Trial *trial, const InputDomain *domain, u32 lane)
{
    if (!domain->is_kernel) {
        const u64 one = 1ULL << lane % most_lanes(domain);
        const bool narrows = trial->exec != one;
        trial->exec = one;
        return narrows;
    }
    if (domain->least_block > 1 || block_items(&trial->geometry) == 1)
        return false;
    trial->geometry.block[0] = trial->geometry.block[1] = trial->geometry.block[2] = 1;
    trial->wave = 0;
    return true;
}

const u32 *trial_overridden(const Trial *trial, u32 name)
{
    for (u32 i = 0; i < trial->override_count; i++)
        if (trial->overrides[i].name == name)
            return &trial->overrides[i].value;
    return NULL;
}

bool trial_override(Trial *trial, u32 name, u32 value)
{
    u32 i = 0;

    while (i < trial->override_count && trial->overrides[i].name != name)
        i++;
    if (i == MOST_OVERRIDES)
        return false;
    trial->overrides[i].name = name;
    trial->overrides[i].value = value;
    trial->override_count = MAX(trial->override_count, i + 1);
    return true;
}
