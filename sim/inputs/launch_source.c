/* Launches that make sense: distinct buffers that hold what the code reads them as, sizes and strides that agree, and
 * full workgroups. It learns the first from traced trials, and how large and how round sizes must be from outcomes. */
#include "sim/inputs/source.h"

enum {
    MOST_RETRIES = 3,
    TRACED_ROUNDS = 16,
    TRACE_PERIOD = 4, /* within those, after the first ones */

    FIRST_LARGEST_SIZE = 256,
    SMALLEST_SIZE = 4,
    EDGE_SIZE = 32, /* so small that the first workgroups meet the edges */
    LARGEST_SIZE = 1 << 16,
    SIZE_GROWTH = 4,
    ROUND_SIZE = 16,      /* a kernel may have been specialised for sizes that are multiples of this */
    ROUNDER_SIZE = 256,   /* or failing that, of this */
    AFFORDED_TRIALS = 48, /* the work of one is kept to so small a part of the budget */
    STEP_LIMIT = 1 << 17,

    BUFFER_ALIGN = 256,
    USUAL_BLOCK = 256,
    NARROWEST_BLOCK = 4,
    DYNAMIC_LDS = 32 << 10,
};

typedef struct {
    TrialSource source;
    const Setup *setup;
    const InputFlow *flow;
    Trial trial;
    Random random;

    /* Of this round. */
    u32 retries, size, granule;
    bool is_modest, is_retrying;

    /* Of all so far. */
    u32 rounds, usable, largest_size, ceiling, least_granule;
} LaunchSource;

/* The format that fits all the ways in which the input's bits were read. */
static Element element_for(u32 uses)
{
    const u32 floats = uses & USE_ELEMENTS & ~(1U << ELEMENT_INTEGER);

    if (!floats)
        return ELEMENT_INTEGER;
    if (floats == (1U << ELEMENT_BF16 | 1U << ELEMENT_F32))
        return ELEMENT_BF16;
    return floats & (floats - 1) ? ELEMENT_ANY_FLOAT : (Element)__builtin_ctz(floats);
}

/* A narrow float may be put together from a narrower one, and what looks like an integer may be a float that is taken
 * apart or only copied. So some trials give those what suits any format. */
static Fill buffer_fill(LaunchSource *launch, u32 uses, FillStyle style)
{
    enum { ANY_FLOAT_PERIOD = 4 };
    Element element = element_for(uses);
    const bool is_unsure = element != ELEMENT_F32 && element != ELEMENT_F64 && !(uses & USE_ADDRESS);

    if (!uses || (is_unsure && one_in(&launch->random, ANY_FLOAT_PERIOD)))
        element = ELEMENT_ANY_FLOAT;
    return random_fill(&launch->random, element, style);
}

static bool is_pointer(const LaunchSource *launch, u32 word)
{
    const Setup *setup = launch->setup;
    const IrSymbol *ir = setup->original->ir;

    if (word % 2 || (word + 2) * sizeof(u32) > setup->explicit_bytes)
        return false;
    if (ir) {
        EACH(argument, ir->arguments)
            if (argument->offset == word * sizeof(u32) && argument->size <= sizeof(u64))
                return argument->is_pointer && argument->size == sizeof(u64);
    }
    return flow_uses(launch->flow, FROM_KERNARG, word) & USE_ADDRESS &&
           flow_uses(launch->flow, FROM_KERNARG, word + 1) & USE_HIGH_ADDRESS;
}

static bool starts_wide_integer(const LaunchSource *launch, u32 word)
{
    const IrSymbol *ir = launch->setup->original->ir;

    if (ir)
        EACH(argument, ir->arguments)
            if (argument->offset == word * sizeof(u32))
                return argument->promise.bits == 64 && !argument->is_pointer;
    return false;
}

static void set_argument(Trial *trial, u32 word, u32 value) { trial_override(trial, NAME_KERNARG + word, value); }

/* Half of them lie just below a multiple of 4 GiB, where a dropped carry shows. */
static void add_buffer(LaunchSource *launch, u32 word, FillStyle style)
{
    enum { NEAR_BLOCKS = 16 };
    Generator *generator = &launch->trial.generator;
    const u32 index = generator->fill_count++;
    const u32 blocks =
        one_in(&launch->random, 2) ? 1 + random_below(&launch->random, NEAR_BLOCKS) : (u32)random_bits(&launch->random);

    generator->fills[index] = buffer_fill(launch, flow_uses(launch->flow, FROM_BUFFER, index), style);
    /* Pointers in it get the generator's own values. */
    generator->fills[index].is_set = !(flow_uses(launch->flow, FROM_BUFFER, index) & USE_HIGH_ADDRESS) ||
                                     !launch->setup->origins->loads_pointers || one_in(&launch->random, 2);
    set_argument(&launch->trial, word, 0 - blocks * BUFFER_ALIGN);
    set_argument(&launch->trial, word + 1, filled_high_word(index));
    launch->trial.fill_owners[index] = (u16)(NAME_KERNARG + word + 1);
}

/* What steers addresses and is never compared is a stride, and so at least as large as every size. */
static u32 integer_argument(LaunchSource *launch, u32 uses, bool are_all_equal)
{
    enum { MOST_PADDING = 3, SHORT_PERIOD = 8 };
    Random *random = &launch->random;
    const u32 size = launch->size, granule = launch->granule;

    if (are_all_equal)
        return size;
    if (uses & USE_ADDRESS && !(uses & USE_COMPARED))
        return size + granule * random_below(random, MOST_PADDING);
    const u32 least = one_in(random, SHORT_PERIOD) ? 1 : size / 2;
    return round_up(least + random_below(random, size - least + 1), granule);
}

static void choose_arguments(LaunchSource *launch)
{
    enum { EQUAL_PERIOD = 4, EXACT_PERIOD = 3, FREE_PERIOD = 2, ZERO_PERIOD = 4 };
    Trial *trial = &launch->trial;
    Random *random = &launch->random;
    const bool is_exact = one_in(random, EXACT_PERIOD);
    const FillStyle style = {is_exact, is_exact && one_in(random, 2), launch->is_modest};
    const bool are_all_equal = one_in(random, EQUAL_PERIOD);
    const u32 words = MIN(words_for(launch->setup->explicit_bytes * 8), MOST_OVERRIDES);

    for (u32 word = 0; word < words; word++) {
        const u32 uses = flow_uses(launch->flow, FROM_KERNARG, word);
        const Element element = element_for(uses);
        const bool is_free = uses && !(uses & (USE_ADDRESS | USE_COMPARED)) && one_in(random, FREE_PERIOD);
        if (is_pointer(launch, word) && trial->generator.fill_count < MOST_FILLS) {
            add_buffer(launch, word++, style);
        } else if (element != ELEMENT_INTEGER && !(uses & USE_ADDRESS)) {
            const Fill fill = random_fill(random, element, style);
            const bool is_zero = style.is_bare && one_in(random, ZERO_PERIOD);
            const u32 value =
                fill_word(&fill, trial->generator.key, zone_seed(&trial->generator, 0), word * sizeof(u32));
            set_argument(trial, word, is_zero ? 0 : value);
        } else if (is_free) {
            set_argument(trial, word, (u32)random_bits(random));
        } else {
            set_argument(trial, word, integer_argument(launch, uses, are_all_equal));
            if (starts_wide_integer(launch, word) &&
                element_for(flow_uses(launch->flow, FROM_KERNARG, word + 1)) == ELEMENT_INTEGER)
                set_argument(trial, ++word, uses & (USE_ADDRESS | USE_COMPARED) ? 0 : (u32)random_bits(random));
        }
    }
    if (!launch->setup->origins->loads_pointers)
        trial->generator.other_fill = random_fill(random, ELEMENT_ANY_FLOAT, style);
}

static u32 random_divisor(Random *random, u32 number, u32 least, u32 most)
{
    u32 chosen = number, found = 0;

    for (u32 divisor = least; divisor <= MIN(most, number); divisor++)
        if (number % divisor == 0 && one_in(random, ++found))
            chosen = divisor;
    return chosen;
}

static bool uses_item_id(const Setup *setup, Argument axis)
{
    return setup->original->arguments[axis].reg.bits || setup->reference->launch_values[axis].is_used;
}

static void choose_block(LaunchSource *launch)
{
    const Setup *setup = launch->setup;
    const InputDomain *domain = &setup->domain;
    Random *random = &launch->random;
    const u32 sizes[] = {USUAL_BLOCK, USUAL_BLOCK, USUAL_BLOCK, domain->most_block, USUAL_BLOCK / 2, MAX_LANES};
    const u32 wanted = PICK(random, sizes), items = MIN(MAX(wanted, domain->least_block), domain->most_block);
    const bool has_z = uses_item_id(setup, ARG_ITEM_Z), has_y = has_z || uses_item_id(setup, ARG_ITEM_Y);
    u32 *block = launch->trial.geometry.block;

    block[0] = has_y ? random_divisor(random, items, NARROWEST_BLOCK, items / 2) : items;
    const u32 rest = items / MAX(block[0], 1U);
    block[1] = has_z ? random_divisor(random, rest, 2, rest / 2) : rest;
    block[2] = rest / MAX(block[1], 1U);
    trial_fit_block(&launch->trial, domain);
    const u32 waves = (block_items(&launch->trial.geometry) - 1) / domain->lanes + 1;
    launch->trial.wave = domain->runs_whole_group || one_in(random, 2) ? 0 : random_below(random, waves);
}

/* Most are among the first, which have work whatever the sizes. */
static void choose_group(LaunchSource *launch)
{
    static const u32 bounds[] = {1, 1, 1, 1, 2, 2, 3, 4, 4, 64};
    const u32 bound = PICK(&launch->random, bounds);

    for (u32 axis = 0; axis < 3; axis++)
        trial_set_group(&launch->trial, &launch->setup->domain, axis, random_below(&launch->random, bound),
                        random_below(&launch->random, bound + 1));
}

static void make_trial(LaunchSource *launch)
{
    Trial *trial = &launch->trial;
    const u32 round = launch->rounds - 1;

    trial_generate(trial, &launch->setup->domain, ~round);
    trial_align(trial, launch->setup->origins->largest_align, ALIGNS_MEMORY);
    trial->step_limit = STEP_LIMIT + (u64)launch->setup->reference->sources.count;
    trial->avoids_traps = true;
    trial->is_traced = round < TRACE_PERIOD || (round < TRACED_ROUNDS && round % TRACE_PERIOD == 0);
    trial->dynamic_lds = DYNAMIC_LDS;
    choose_block(launch);
    choose_group(launch);
    choose_arguments(launch);
}

/* Each power of two is about as likely as the next, but the larger of two draws is taken. */
static u32 random_size(Random *random, u32 largest)
{
    const u32 powers = 32 - (u32)__builtin_clz(MAX(largest / SMALLEST_SIZE, 1U));
    const u32 first = random_below(random, powers), second = random_below(random, powers);
    const u32 top = MAX(largest >> MIN(first, second), 2U);

    return top - random_below(random, top / 2);
}

static const Trial *next(TrialSource *source)
{
    enum { HOPELESS_AFTER = 8, ROUND_PERIOD = 4, SMALL_PERIOD = 4 };
    LaunchSource *launch = (LaunchSource *)source;

    if (!launch->is_retrying) {
        if (!launch->usable && launch->rounds == HOPELESS_AFTER)
            return NULL;
        launch->rounds++;
        launch->retries = 0;
        launch->is_modest = false;
        const bool is_small = one_in(&launch->random, SMALL_PERIOD);
        launch->size =
            random_size(&launch->random, is_small ? MIN(launch->largest_size, EDGE_SIZE) : launch->largest_size);
        launch->granule = one_in(&launch->random, ROUND_PERIOD) ? ROUND_SIZE : 1;
    }
    launch->granule = MAX(launch->granule, launch->least_granule);
    launch->size = round_up(launch->size, launch->granule);
    make_trial(launch);
    return &launch->trial;
}

static void learn_cost(LaunchSource *launch, const Outcome *outcome)
{
    const u64 afforded = outcome->budget / AFFORDED_TRIALS;

    if (outcome->stop == WAVE_OUT_OF_STEPS || outcome->work > afforded) {
        launch->ceiling = MAX(launch->size / 2, SMALLEST_SIZE);
        launch->largest_size = MIN(launch->largest_size, launch->ceiling);
    } else if (outcome_counts(outcome) && launch->size > launch->largest_size / 2 &&
               outcome->work * SIZE_GROWTH < afforded) {
        launch->largest_size = MIN(launch->largest_size * SIZE_GROWTH, launch->ceiling);
    }
}

/* A retry also draws another shape of workgroup, which is the likeliest cause of a race. */
static bool learn(TrialSource *source, const Outcome *outcome)
{
    LaunchSource *launch = (LaunchSource *)source;

    learn_cost(launch, outcome);
    launch->usable += outcome_counts(outcome);
    launch->is_retrying = !outcome_counts(outcome) && launch->retries++ < MOST_RETRIES;
    if (outcome->excuse == EXCUSE_misaligned_access && !outcome_counts(outcome))
        launch->least_granule = launch->granule < ROUND_SIZE || launch->usable ? ROUND_SIZE : ROUNDER_SIZE;
    else if (outcome->stop == WAVE_OUT_OF_STEPS)
        launch->size = MAX(launch->size / ROUND_SIZE, 1U);
    if (outcome->stop != WAVE_ENDED && outcome->excuse != EXCUSE_misaligned_access)
        launch->is_modest = true;
    return launch->is_retrying;
}

TrialSource *launch_source(Arena *arena, const Setup *setup, const InputFlow *flow)
{
    LaunchSource *launch = NEW(arena, LaunchSource, 1);

    launch->source = (TrialSource){next, learn};
    launch->setup = setup;
    launch->flow = flow;
    launch->random.state = ~setup->domain.seed;
    launch->largest_size = FIRST_LARGEST_SIZE;
    launch->ceiling = LARGEST_SIZE;
    launch->least_granule = 1;
    return &launch->source;
}
