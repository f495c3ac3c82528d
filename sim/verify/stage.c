#include "sim/verify/stage.h"

#include "sim/exec/rows.h"
#include "sim/inputs/given.h"
#include "sim/verify/sparse.h"

enum {
    CALL_AREA = 1 << 16,       /* above a frame, for outgoing arguments and callees */
    FOREIGN_PRIVATE = 1 << 20, /* at the least */
    LARGEST_KERNARGS = 1 << 16,
    /* Each noalias pointer gets a range of its own. They lie no round distance apart, which an index might cover. */
    NOALIAS_STEP = 0x53,
    NOALIAS_SEGMENT_STEP = 0x01130000,
    NOALIAS_RANGES = 100,
};

static Region new_region(Arena *arena, u32 size) { return (Region){NEW(arena, u8, size + REGION_PADDING), size}; }

static const char *object_key(Arena *arena, const StackObject *object)
{
    return arena_printf(arena, "%d %s", object->is_fixed, stack_object_key(arena, object));
}

static void pair_objects(Stage *stage)
{
    const Program *ours = stage->reference, *theirs = stage->program;
    Arena scratch = {0};
    Names by_key = {0};

    EACH(object, theirs->objects) {
        const char *key = object_key(&scratch, object->declared);
        names_add(&scratch, &by_key, key, strlen(key), object);
    }
    stage->twins = NEW(stage->arena, i32, ours->objects.count);
    stage->frames_agree = ours->own_align == theirs->own_align || stage->original->is_entry;
    for (u32 i = 0; i < ours->objects.count; i++) {
        const FrameObject *object = &ours->objects.at[i],
                          *twin = names_get(&by_key, object_key(&scratch, object->declared));
        stage->twins[i] = twin ? (i32)(twin - theirs->objects.at) : NO_TWIN;
        if (!object->declared->is_fixed && !object->declared->is_spill && object->extent.end > object->extent.start)
            stage->frames_agree &= twin && twin->extent.start == object->extent.start;
    }
    stage->frames_agree &= !ours->has_inside_calls && !ours->grows_stack;
    arena_free(&scratch);
}

static void note_arguments(Stage *stage)
{
    const Function *original = stage->original;
    const IrSymbol *ir = original->ir;
    u32 explicit_bytes = 0;

    if (stage->source.is_kernel)
        explicit_bytes = ir && ir->arguments.count ? ir->argument_bytes : original->explicit_kernarg_size;
    else if (ir)
        stage->arguments = place_arguments(original->target, ir->convention, ir->arguments);
    stage->explicit_bytes = MIN(explicit_bytes, LARGEST_KERNARGS);
    stage->layout = kernarg_layout(original, stage->explicit_bytes);
    for (u32 i = 0; ir && i < ir->arguments.count; i++)
        stage->has_noalias_segments |= ir->arguments.at[i].noalias && ir->arguments.at[i].size == sizeof(u32);
}

void stage_init(Arena *arena, Stage *stage)
{
    const Program *reference = stage->reference, *changed = stage->program;

    stage->arena = arena;
    stage->input_rows = NEW(arena, InputRow *, UNIT_COUNT);
    stage->starts_stack = stage->original->is_entry ||
                          (stage->original->ir && starts_with(stage->original->ir->convention, "amdgpu_cs_chain"));
    stage->frame_size = MAX(reference->frame_size, changed->frame_size);
    if (stage->frame_size && !stage->original->is_entry)
        stage->frame_size += MAX(reference->own_align, changed->own_align) - STACK_ALIGN;
    if (reference->has_calls || changed->has_calls)
        stage->frame_size += CALL_AREA + 2 * MAX(reference->frame_align, changed->frame_align);
    stage->foreign_private = FOREIGN_PRIVATE;
    /* llc scales the size of such an object by the lanes, and its address too. */
    if (reference->grows_stack) {
        stage->frame_size += LARGEST_STACK * MAX_LANES;
        stage->foreign_private += LARGEST_STACK * MAX_LANES;
    }
    pair_objects(stage);
    if (changed->lds_size > reference->lds_size)
        stage->foreign_lds = (Extent){reference->lds_size, changed->lds_size};
    stage->source.runs_whole_group = stage->source.is_kernel && (reference->has_barriers || changed->has_barriers);
    /* A callable function's registers stay plain inputs, unless the original asks for them by meaning. */
    for (u32 argument = 0; argument < ARG_COUNT; argument++)
        stage->bound_arguments |= (u32)(stage->original->is_entry || reference->meanings[argument].is_used) << argument;
    note_arguments(stage);
    if (stage->bound_arguments) {
        stage->dispatch[0] = new_region(arena, stage->layout.size);
        stage->dispatch[1] = new_region(arena, DISPATCH_BYTES);
        stage->dispatch[2] = new_region(arena, QUEUE_BYTES);
    }
}

i32 stage_object_at(const Stage *stage, u32 address)
{
    i32 found = -1;

    for (u32 i = 0; i < stage->reference->objects.count; i++) {
        const Extent object = stage_object(stage, stage->reference, i);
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

/* Makes an address of it that only this argument can be, if it is noalias. */
static u64 shaped_pointer(const Stage *stage, const IrArgument *argument, u64 pointer)
{
    const u32 range = (u32)(argument - stage->original->ir->arguments.at) % NOALIAS_RANGES + 1;

    if (argument->size == sizeof(u32) && argument->noalias)
        return (u16)pointer + range * NOALIAS_SEGMENT_STEP;
    if (argument->size == sizeof(u32))
        return pointer +
               (argument->space == SPACE_PRIVATE && pointer < stage->foreign_private ? stage->foreign_private : 0);
    if (argument->noalias)
        return (u32)pointer | (u64)(NOALIAS_FIRST + range * NOALIAS_STEP) << 32;
    return pointer & low_bits(ADDRESS_BITS) & ~((u64)NOALIAS_FIRST << 32);
}

static void shape_kernel_argument(const Stage *stage, const IrArgument *argument, u8 *bytes)
{
    const u32 size = (argument->promise.bits + 7) / 8;

    if (!size || size > sizeof(u64) || (argument->elements > 1 && argument->promise.bits % 8))
        return;
    for (u32 at = 0; at < argument->elements * size && at + size <= argument->size; at += size) {
        u64 value = 0;
        memcpy(&value, bytes + at, size);
        if (argument->is_pointer)
            value = shaped_pointer(stage, argument, value) & ~(u64)(MAX(stage->reference->largest_align, 1U) - 1);
        value = promise_fit(&argument->promise, value);
        memcpy(bytes + at, &value, size);
    }
}

static void fill_kernargs(Stage *stage)
{
    const Trial *trial = stage->trial;
    const IrSymbol *ir = stage->original->ir;
    u8 *bytes = stage->dispatch[0].bytes + stage->layout.explicit_start;

    for (u32 at = 0; at < stage->explicit_bytes; at += 4) {
        const u32 *fixed = trial_overridden(trial, NAME_KERNARG + at / 4);
        const u32 word = fixed ? *fixed : mix_scalar(&trial->mix, NAME_KERNARG + at / 4) & trial->register_mask;
        memcpy(bytes + at, &word, sizeof word);
    }
    for (u32 i = 0; ir && i < ir->arguments.count; i++) {
        const IrArgument *argument = &ir->arguments.at[i];
        if (is_shaped(argument) && argument->offset + argument->size <= stage->explicit_bytes)
            shape_kernel_argument(stage, argument, bytes + argument->offset);
    }
    for (u32 at = 0, word; trial->mix.given && at < stage->explicit_bytes; at += 4) {
        memcpy(&word, bytes + at, sizeof word);
        word = given_value(trial->mix.given, GIVEN_ARGUMENT, at, word);
        memcpy(bytes + at, &word, sizeof word);
    }
    describe_dispatch(stage->original, &trial->geometry, stage->layout, stage->dispatch);
}

/* The first that is on, going round from the trial's choice. */
static u32 lane_to_follow(u64 lanes, u32 choice)
{
    const u64 above = lanes & ~low_bits(choice % MAX_LANES);
    return lanes ? (u32)__builtin_ctzll(above ? above : lanes) : 0;
}

void stage_set_trial(Stage *stage, const Trial *trial)
{
    const u32 lanes = stage->source.lanes;

    stage->trial = trial;
    stage->serial++;
    stage->wave_count = stage->source.runs_whole_group ? (block_items(&trial->geometry) - 1) / lanes + 1 : 1;
    for (u32 i = 0; i < stage->wave_count; i++) {
        const u64 existing =
            stage->bound_arguments ? wave_item_ids(&trial->geometry, trial->wave + i, lanes, stage->item_ids[i]) : 0;
        stage->lanes[i] = trial->exec & (stage->source.is_kernel ? existing : low_bits(lanes));
    }
    stage->followed_lane = lane_to_follow(stage->lanes[0], trial->lane_choice % lanes);
    if (stage->bound_arguments)
        fill_kernargs(stage);
}

static u32 lanes_of_unit(const Wave *wave, u32 unit) { return unit >= UNIT_VGPR ? wave->lanes : 1; }

static void draw_input(const Stage *stage, const Wave *wave, u32 unit, u32 *values)
{
    const Trial *trial = stage->trial;
    const PointerUse use = stage->reference->pointer_uses[unit];
    const u32 keep = trial->register_mask & ~(MAX(use.align, 1U) - 1), name = input_name(wave->index, unit),
              *fixed = trial->override_count ? trial_overridden(trial, unit) : NULL, count = lanes_of_unit(wave, unit);

    if (fixed)
        for (u32 lane = 0; lane < count; lane++)
            values[lane] = *fixed;
    else if (unit >= UNIT_VGPR)
        wave->program->kernels->mix_row(&trial->mix, name, keep, count, values);
    else
        *values = unit == UNIT_SCC ? hash_words(name, trial->mix.key) >> 31 : mix_scalar(&trial->mix, name) & keep;
    if (!use.is_private || !stage->frame_size)
        return;
    for (u32 lane = 0; lane < count; lane++)
        values[lane] += values[lane] < stage->foreign_private ? stage->foreign_private : 0;
}

/* A 64-bit element is shaped whole, whichever of its registers is wanted. */
static void shape_input(const Stage *stage, const Wave *wave, const ArgumentRegister *reg, u32 *values)
{
    const IrArgument *argument = reg->argument;
    const u32 words = argument->promise.bits > 32 ? 2 : 1, own = reg->word % words;
    const ArgumentRegister *partner = own ? reg - 1 : reg + 1;
    u32 others[MAX_LANES] = {0};

    if (words == 2 && (partner == stage->arguments.at + stage->arguments.count || partner->argument != argument ||
                       unit_file(partner->unit) != unit_file(reg->unit)))
        return;
    if (words == 2)
        draw_input(stage, wave, partner->unit, others);
    for (u32 lane = 0; lane < lanes_of_unit(wave, reg->unit); lane++) {
        u64 value = own ? others[lane] | (u64)values[lane] << 32 : values[lane] | (u64)others[lane] << 32;
        if (argument->is_pointer)
            value = shaped_pointer(stage, argument, value);
        u32 element[] = {(u32)value, (u32)(value >> 32)};
        if (promise_says_something(&argument->promise))
            fit_registers(argument, element, words);
        values[lane] = element[own];
    }
}

static void make_input(const Stage *stage, const Wave *wave, u32 unit, u32 *values)
{
    const i32 index = find_argument_register(&stage->arguments, unit);

    draw_input(stage, wave, unit, values);
    if (index >= 0 && is_shaped(stage->arguments.at[index].argument))
        shape_input(stage, wave, &stage->arguments.at[index], values);
    given_row(stage->trial->mix.given, GIVEN_REGISTER, input_name(wave->index, unit), values,
              lanes_of_unit(wave, unit));
}

void stage_set_input(const Stage *stage, Wave *wave, const Input *input)
{
    u32 *slots = wave->file + input->place.slot;

    if (!input->place.is_row || wave->index) {
        make_input(stage, wave, input->unit, slots);
        return;
    }
    /* Made once in a trial, for both sides. */
    InputRow **row = &stage->input_rows[input->unit];
    if (!*row)
        *row = arena_alloc_aligned(stage->arena, sizeof(InputRow), _Alignof(InputRow));
    if ((*row)->serial != stage->serial)
        make_input(stage, wave, input->unit, (*row)->values);
    (*row)->serial = stage->serial;
    memcpy(slots, (*row)->values, wave->lanes * sizeof *slots);
}
