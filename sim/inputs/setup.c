#include "sim/inputs/setup.h"

#include "sim/inputs/given.h"

enum {
    CALL_AREA = 1 << 16,       /* above a frame, for outgoing arguments and callees */
    FOREIGN_PRIVATE = 1 << 20, /* at the least */
    LARGEST_KERNARGS = 1 << 16,
    /* Each noalias pointer gets a range of its own. They lie no round distance apart, which an index might cover. */
    NOALIAS_STEP = 0x53,
    NOALIAS_SEGMENT_STEP = 0x01130000,
    NOALIAS_RANGES = 100,
    CACHED_STEP_ROWS = 1021, /* a prime, since keys are far apart */
};

static const char *object_key(Arena *arena, const StackObject *object)
{
    return arena_printf(arena, "%d %s", object->is_fixed, stack_object_key(arena, object));
}

static void pair_objects(Setup *setup)
{
    const Program *ours = setup->reference, *theirs = setup->program;
    Arena scratch = {0};
    Names by_key = {0};

    EACH(object, theirs->objects) {
        const char *key = object_key(&scratch, object->declared);
        names_add(&scratch, &by_key, key, strlen(key), object);
    }
    setup->twins = NEW(setup->arena, i32, ours->objects.count);
    setup->frames_agree = ours->own_align == theirs->own_align || setup->original->is_entry;
    for (u32 i = 0; i < ours->objects.count; i++) {
        const FrameObject *object = &ours->objects.at[i],
                          *twin = names_get(&by_key, object_key(&scratch, object->declared));
        setup->twins[i] = twin ? (i32)(twin - theirs->objects.at) : NO_TWIN;
        if (!object->declared->is_fixed && !object->declared->is_spill && object->extent.end > object->extent.start)
            setup->frames_agree &= twin && twin->extent.start == object->extent.start;
    }
    setup->frames_agree &= !ours->has_inside_calls && !ours->grows_stack;
    arena_free(&scratch);
}

static void note_arguments(Setup *setup)
{
    const Function *original = setup->original;
    const IrSymbol *ir = original->ir;
    u32 explicit_bytes = 0;

    if (setup->domain.is_kernel)
        explicit_bytes = ir && ir->arguments.count ? ir->argument_bytes : original->explicit_kernarg_size;
    else if (ir)
        setup->arguments = place_arguments(original->target, ir->convention, ir->arguments);
    setup->explicit_bytes = MIN(explicit_bytes, LARGEST_KERNARGS);
    setup->layout = kernarg_layout(original, setup->explicit_bytes);
    if (ir)
        EACH(argument, ir->arguments)
            setup->has_noalias_segments |= argument->noalias && argument->size == sizeof(u32);
}

static bool stores_to_global_memory(const Program *program)
{
    EACH_STEP(step, program->steps)
        if (step->kind == STEP_MEMORY && step->access->stores && step->access->space <= MEMORY_FLAT)
            return true;
    return false;
}

/* A kernel's LDS ends with it. It is compared all the same where that is all that a test shows, or where the waves that
 * might read it are not run. */
static void pair_lds(Setup *setup)
{
    const Program *reference = setup->reference, *changed = setup->program;
    const bool sizes_differ = reference->lds_size && changed->lds_size && reference->lds_size != changed->lds_size;

    if (changed->lds_size > reference->lds_size)
        setup->foreign_lds = (Extent){reference->lds_size, changed->lds_size};
    setup->lds_is_private = setup->domain.is_kernel && !reference->has_outside_calls &&
                            (setup->domain.runs_whole_group || sizes_differ) && stores_to_global_memory(reference);
    setup->lds_is_moved = setup->lds_is_private && sizes_differ;
}

void setup_init(Arena *arena, Setup *setup)
{
    const Program *reference = setup->reference, *changed = setup->program;

    setup->arena = arena;
    setup->input_rows = NEW(arena, InputRow *, UNIT_COUNT + CACHED_STEP_ROWS);
    setup->starts_stack =
        setup->original->is_entry || convention_row(ir_convention(setup->original->ir))->start == STARTED_BY_CHAIN;
    setup->frame_size = MAX(reference->frame_size, changed->frame_size);
    if (setup->frame_size && !setup->original->is_entry)
        setup->frame_size += MAX(reference->own_align, changed->own_align) - STACK_ALIGN;
    if (reference->has_calls || changed->has_calls)
        setup->frame_size += CALL_AREA + 2 * MAX(reference->frame_align, changed->frame_align);
    setup->foreign_private = FOREIGN_PRIVATE;
    /* llc scales the size of a variable object by the lanes, and its address too. Callees' frames pile up. */
    if (reference->grows_stack || reference->has_inside_calls) {
        setup->frame_size += LARGEST_STACK * MAX_LANES;
        setup->foreign_private += LARGEST_STACK * MAX_LANES;
    }
    pair_objects(setup);
    setup->domain.runs_whole_group = setup->domain.is_kernel && (reference->has_barriers || changed->has_barriers);
    pair_lds(setup);
    /* A callable function's registers stay plain inputs, unless the original asks for them by meaning. */
    for (u32 argument = 0; argument < ARG_COUNT; argument++)
        setup->bound_arguments |= (u32)(setup->original->is_entry || reference->launch_values[argument].is_used)
                                  << argument;
    note_arguments(setup);
    if (setup->bound_arguments) {
        setup->dispatch[0] = new_region(arena, setup->layout.size);
        setup->dispatch[1] = new_region(arena, DISPATCH_BYTES);
        setup->dispatch[2] = new_region(arena, QUEUE_BYTES);
    }
}

i32 setup_object_at(const Setup *setup, u32 address)
{
    i32 found = -1;

    for (u32 i = 0; i < setup->reference->objects.count; i++) {
        const Extent object = setup_object(setup, setup->reference, i);
        if (address >= object.start && address < object.end)
            return (i32)i;
        if (address == object.end && object.end > object.start)
            found = (i32)i;
    }
    return found;
}

static bool is_shaped(const IrArgument *argument)
{
    return (argument->is_pointer && argument->size <= sizeof(u64)) || promise_says_something(&argument->promise);
}

/* Whether it points into a fill that no other argument does. */
static bool is_own_buffer(const Setup *setup, const IrArgument *argument, u64 pointer)
{
    const Trial *trial = setup->trial;
    const u32 index = fill_index((u32)(pointer >> 32)), name = NAME_KERNARG + argument->offset / sizeof(u32) + 1;

    return index < trial->generator.fill_count && pointer >> 32 == filled_high_word(index) &&
           trial->fill_owners[index] == name;
}

/* Makes an address of it that only this argument can be, if it is noalias. */
static u64 shaped_pointer(const Setup *setup, const IrArgument *argument, u64 pointer)
{
    const u32 range = (u32)(argument - setup->original->ir->arguments.at) % NOALIAS_RANGES + 1;

    if (argument->size == sizeof(u32) && argument->noalias)
        return (u16)pointer + range * NOALIAS_SEGMENT_STEP;
    if (argument->size == sizeof(u32))
        return pointer +
               (argument->space == SPACE_PRIVATE && pointer < setup->foreign_private ? setup->foreign_private : 0);
    if (argument->noalias && is_own_buffer(setup, argument, pointer))
        return pointer | (u64)NOALIAS_FIRST << 32;
    if (argument->noalias)
        return (u32)pointer | (u64)(NOALIAS_FIRST + range * NOALIAS_STEP) << 32;
    return pointer & low_bits(ADDRESS_BITS) & ~((u64)NOALIAS_FIRST << 32);
}

static void shape_kernel_argument(const Setup *setup, const IrArgument *argument, u8 *bytes)
{
    const u32 size = (argument->promise.bits + 7) / 8;

    if (!size || size > sizeof(u64) || (argument->elements > 1 && argument->promise.bits % 8))
        return;
    for (u32 at = 0; at < argument->elements * size && at + size <= argument->size; at += size) {
        u64 value = 0;
        memcpy(&value, bytes + at, size);
        if (argument->is_pointer)
            value = shaped_pointer(setup, argument, value) & ~(u64)(MAX(setup->origins->largest_align, 1U) - 1);
        value = promise_fit(&argument->promise, value);
        memcpy(bytes + at, &value, size);
    }
}

static void take_given_kernargs(Given *given, u8 *bytes, u32 size)
{
    for (u32 at = 0; at < size; at += sizeof(u32)) {
        u32 word;
        memcpy(&word, bytes + at, sizeof word);
        word = given_value(given, GIVEN_ARGUMENT, at, word);
        memcpy(bytes + at, &word, sizeof word);
    }
}

static void fill_kernargs(Setup *setup)
{
    const Trial *trial = setup->trial;
    const IrSymbol *ir = setup->original->ir;
    u8 *bytes = setup->dispatch[0].bytes + setup->layout.explicit_start;

    for (u32 at = 0; at < setup->explicit_bytes; at += 4) {
        const u32 *fixed = trial_overridden(trial, NAME_KERNARG + at / 4);
        const u32 word =
            fixed ? *fixed : generate_scalar(&trial->generator, NAME_KERNARG + at / 4) & trial->register_mask;
        memcpy(bytes + at, &word, sizeof word);
    }
    if (ir)
        EACH(argument, ir->arguments)
            if (is_shaped(argument) && argument->offset + argument->size <= setup->explicit_bytes)
                shape_kernel_argument(setup, argument, bytes + argument->offset);
    if (trial->generator.given)
        take_given_kernargs(trial->generator.given, bytes, setup->explicit_bytes);
    describe_dispatch(setup->original, &trial->geometry, setup->layout, setup->dispatch);
    describe_lds(setup->reference, trial->dynamic_lds, setup->layout, setup->dispatch);
}

/* The first that is on, going round from the trial's choice. */
static u32 lane_to_follow(u64 lanes, u32 choice)
{
    const u64 above = lanes & ~low_bits(choice % MAX_LANES);
    return lanes ? (u32)__builtin_ctzll(above ? above : lanes) : 0;
}

void setup_set_trial(Setup *setup, const Trial *trial)
{
    const u32 lanes = setup->domain.lanes;

    setup->trial = trial;
    setup->serial++;
    setup->wave_count = setup->domain.runs_whole_group ? (block_items(&trial->geometry) - 1) / lanes + 1 : 1;
    for (u32 i = 0; i < setup->wave_count; i++) {
        const u64 existing =
            setup->bound_arguments ? wave_item_ids(&trial->geometry, trial->wave + i, lanes, setup->item_ids[i]) : 0;
        setup->lanes[i] = trial->exec & (setup->domain.is_kernel ? existing : low_bits(lanes));
    }
    setup->followed_lane = lane_to_follow(setup->lanes[0], trial->lane_choice % lanes);
    if (setup->bound_arguments)
        fill_kernargs(setup);
}

static u32 lanes_of_unit(const Wave *wave, u32 unit) { return unit >= UNIT_VGPR ? wave->lanes : 1; }

static void draw_input(const Setup *setup, const Wave *wave, u32 unit, u32 *values)
{
    const Trial *trial = setup->trial;
    const PointerUse use = setup->origins->pointer_uses[unit];
    const u32 keep = trial->register_mask & ~(MAX(use.align, 1U) - 1), name = input_name(wave->index, unit),
              *fixed = trial->override_count ? trial_overridden(trial, unit) : NULL, count = lanes_of_unit(wave, unit);

    if (fixed)
        for (u32 lane = 0; lane < count; lane++)
            values[lane] = *fixed;
    else if (unit >= UNIT_VGPR)
        generator_rows(wave)->row(&trial->generator, name, keep, count, values);
    else
        *values = unit == UNIT_SCC ? hash_words(name, trial->generator.key) >> 31
                                   : generate_scalar(&trial->generator, name) & keep;
    if (use.residue && !fixed)
        for (u32 lane = 0; lane < count; lane++)
            values[lane] |= use.residue;
    if (!use.is_private || !setup->frame_size)
        return;
    for (u32 lane = 0; lane < count; lane++)
        values[lane] += values[lane] < setup->foreign_private ? setup->foreign_private : 0;
}

/* A 64-bit element is shaped whole, whichever of its registers is wanted. */
static void shape_input(const Setup *setup, const Wave *wave, const ArgumentRegister *reg, u32 *values)
{
    const IrArgument *argument = reg->argument;
    const u32 words = argument->promise.bits > 32 ? 2 : 1, own = reg->word % words;
    const ArgumentRegister *partner = own ? reg - 1 : reg + 1;
    u32 others[MAX_LANES] = {0};

    if (words == 2 && (partner == setup->arguments.at + setup->arguments.count || partner->argument != argument ||
                       unit_file(partner->unit) != unit_file(reg->unit)))
        return;
    if (words == 2)
        draw_input(setup, wave, partner->unit, others);
    for (u32 lane = 0; lane < lanes_of_unit(wave, reg->unit); lane++) {
        u64 value = own ? others[lane] | (u64)values[lane] << 32 : values[lane] | (u64)others[lane] << 32;
        if (argument->is_pointer)
            value = shaped_pointer(setup, argument, value);
        u32 element[] = {(u32)value, (u32)(value >> 32)};
        if (promise_says_something(&argument->promise))
            fit_registers(argument, element, words);
        values[lane] = element[own];
    }
}

static void make_input(const Setup *setup, const Wave *wave, u32 unit, u32 *values)
{
    const i32 index = find_argument_register(&setup->arguments, unit);

    draw_input(setup, wave, unit, values);
    if (index >= 0 && is_shaped(setup->arguments.at[index].argument))
        shape_input(setup, wave, &setup->arguments.at[index], values);
    given_row(setup->trial->generator.given, GIVEN_REGISTER, input_name(wave->index, unit), values,
              lanes_of_unit(wave, unit));
    /* LLVM takes `inreg` for uniform (isArgPassedInSGPR), even where the SGPRs have run out. */
    if (index >= 0 && setup->arguments.at[index].argument->is_scalar)
        for (u32 lane = 1; lane < lanes_of_unit(wave, unit); lane++)
            values[lane] = values[0];
}

static InputRow *cached_row(const Setup *setup, u32 index)
{
    if (!setup->input_rows[index])
        setup->input_rows[index] = arena_alloc_aligned(setup->arena, sizeof(InputRow), _Alignof(InputRow));
    return setup->input_rows[index];
}

/* A step in a loop asks again and again, and so does the other side. */
const u32 *setup_step_values(const Setup *setup, const Wave *wave, const Step *step)
{
    const Generator *generator = &setup->trial->generator;
    const u32 name = step->key | (step->is_scalar ? SCALAR_STEP : 0), keep = ~step->cleared_bits & generator->step_mask;
    InputRow *row = cached_row(setup, UNIT_COUNT + name % CACHED_STEP_ROWS);

    if (row->serial == setup->serial && row->name == name && row->keep == keep)
        return row->values;
    if (step->is_scalar)
        *row->values = generate_scalar(generator, step->key) & keep;
    else
        generator_rows(wave)->row(generator, step->key, keep, wave->lanes, row->values);
    given_row(generator->given, GIVEN_STEP, name, row->values, step->is_scalar ? 1 : wave->lanes);
    row->serial = setup->serial;
    row->name = name;
    row->keep = keep;
    return row->values;
}

void setup_set_input(const Setup *setup, Wave *wave, const Input *input)
{
    u32 *slots = wave->file + input->place.slot;

    if (!input->place.is_row || wave->index) {
        make_input(setup, wave, input->unit, slots);
        return;
    }
    /* Made once in a trial, for both sides. */
    InputRow *row = cached_row(setup, input->unit);
    if (row->serial != setup->serial)
        make_input(setup, wave, input->unit, row->values);
    row->serial = setup->serial;
    memcpy(slots, row->values, wave->lanes * sizeof *slots);
}

bool input_is_free(const Program *program, const Bindings *bindings, const Input *input)
{
    EACH(binding, *bindings)
        if (binding->place.slot == input->place.slot)
            return false;
    return input->unit != UNIT_MODE && (input->unit != program->stack_unit || program->function->is_entry);
}
