#include "sim/verify/side.h"

#include "isa/mir/convention.h"
#include "sim/exec/kernels.h"

enum {
    CALL_AREA = 1 << 16,       /* above a frame, for outgoing arguments and callees */
    FOREIGN_PRIVATE = 1 << 20, /* where private pointers from outside point */
    MOST_OBSERVED_WORDS = 1 << 16,
    LARGEST_KERNARGS = 1 << 16,
};

static Region new_region(Arena *arena, u32 size) { return (Region){NEW(arena, u8, size + REGION_PADDING), size}; }

void stage_init(Arena *arena, Stage *stage, const Program *changed)
{
    const Program *reference = stage->reference;
    const Function *original = stage->original;
    const bool is_kernel = stage->source.is_kernel;

    stage->arena = arena;
    stage->input_rows = NEW(arena, InputRow *, UNIT_COUNT);
    stage->frame_size =
        MAX(reference->frame_size, changed->frame_size) + (reference->has_calls || changed->has_calls ? CALL_AREA : 0);
    stage->frame_align = MAX(reference->frame_align, changed->frame_align);
    stage->foreign_lds =
        changed->lds_size > reference->lds_size ? (Extent){reference->lds_size, changed->lds_size} : (Extent){0};
    stage->source.runs_whole_group = is_kernel && (reference->has_barriers || changed->has_barriers);
    /* A callable function's registers stay plain inputs, unless the original asks for them by meaning. */
    for (u32 argument = 0; argument < ARG_COUNT; argument++)
        stage->bound_arguments |= (u32)(original->is_entry || reference->meanings[argument].is_used) << argument;

    const u32 explicit_bytes = !is_kernel                                      ? 0
                               : original->ir && original->ir->arguments.count ? original->ir->argument_bytes
                                                                               : original->explicit_kernarg_size;
    stage->explicit_bytes = MIN(explicit_bytes, LARGEST_KERNARGS);
    stage->layout = kernarg_layout(original, stage->explicit_bytes);
    if (stage->bound_arguments) {
        stage->dispatch[0] = new_region(arena, stage->layout.size);
        stage->dispatch[1] = new_region(arena, DISPATCH_BYTES);
        stage->dispatch[2] = new_region(arena, QUEUE_BYTES);
    }
}

static void shape_pointer(const Stage *stage, const IrArgument *argument, u32 index, u8 *bytes)
{
    const u32 align = MAX(MAX(argument->promise.align, stage->reference->largest_align), 1U);
    u64 pointer = 0;

    memcpy(&pointer, bytes, argument->size);
    pointer = (pointer + (argument->space == SPACE_PRIVATE ? FOREIGN_PRIVATE : 0)) & ~(u64)(align - 1);
    if (argument->noalias)
        pointer = argument->size == 8 ? (pointer & low_bits(40)) | (u64)(index + 1) << 52
                                      : (pointer & 0xffff) | (index + 1) << 24;
    memcpy(bytes, &pointer, argument->size);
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
        if (argument->is_pointer && argument->size <= 8 && argument->offset + argument->size <= stage->explicit_bytes)
            shape_pointer(stage, argument, i, bytes + argument->offset);
    }
    describe_dispatch(stage->original, &trial->geometry, stage->layout, stage->dispatch);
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
    if (stage->bound_arguments)
        fill_kernargs(stage);
}

static void map_symbols(Side *side)
{
    const Stage *stage = side->stage;
    const Module *module = side->program->function->module, *first = stage->original->module;
    Indexes wanted = {0};
    VEC(Region) regions = {0};

    while (regions.count < REGION_BUFFERS - REGION_FIRST)
        PUSH(&side->arena, regions,
             regions.count < COUNT(stage->dispatch) ? stage->dispatch[regions.count] : (Region){0});
    /* A test that declares no arguments may load them all the same, and should not get the hidden ones. */
    if (!stage->explicit_bytes && !stage->reference->meanings[ARG_IMPLICIT_PTR].is_used)
        regions.at[0].size = 0;
    EACH(number, side->program->symbols)
        PUSH(&side->arena, wanted, *number);
    while (wanted.count) {
        const u32 number = wanted.at[--wanted.count], index = REGION_SYMBOLS - REGION_FIRST + number;
        const IrSymbol *symbol = symbol_by_number(module, first, number);
        if (!symbol || !symbol->is_constant || (index < regions.count && regions.at[index].bytes))
            continue;
        while (regions.count <= index)
            PUSH(&side->arena, regions, {0});
        u8 *contents = symbol_contents(&side->arena, module, first, symbol);
        regions.at[index] = (Region){contents, contents ? symbol->size : 0};
        for (u32 i = 0; contents && i < symbol->relocations.count; i++)
            PUSH(&side->arena, wanted, symbol_number(module, first, symbol->relocations.at[i].symbol));
    }
    side->memory.regions = regions.at;
    side->memory.region_count = regions.count;
}

static void list_preserved(Side *side)
{
    const Program *program = side->program, *reference = side->stage->reference;
    const Function *function = program->function;

    if (!function_saves_registers(function))
        return;
    /* An earlier pass saves SGPRs, so the original may already have overwritten one for good. */
    EACH(input, program->inputs) {
        const bool is_scalar = input->unit < SGPR_COUNT,
                   was_lost = is_scalar && bit_test(reference->written_units, input->unit) && program != reference;
        if ((is_scalar || input->unit >= UNIT_VGPR) && !was_lost && function_preserves(function, input->unit) &&
            bit_test(program->written_units, input->unit))
            PUSH(&side->arena, side->preserved, *input);
    }
    side->entry_values.at = NEW(&side->arena, u32, side->preserved.count * MAX_LANES);
}

Side *side_new(const Stage *stage, Program *program, bool is_original)
{
    Arena arena = {0};
    Side *side = NEW(&arena, Side, 1);

    side->arena = arena;
    side->stage = stage;
    side->program = program;
    side->bindings =
        bind_arguments(&side->arena, program, is_original ? stage->changed : stage->original, stage->bound_arguments);
    sparse_init(&side->memory);
    side->memory.checks_accesses = is_original;
    side->memory.foreign_lds = stage->foreign_lds;
    if (is_original && !function_frame_is_lowered(program->function)) {
        if (program->has_calls)
            PUSH(&program->arena, program->objects, {program->frame_size, stage->frame_size});
        PUSH(&program->arena, program->objects, {0, 0});
        side->memory.objects = program->objects.at;
        side->memory.object_count = program->objects.count;
    }
    if (program != stage->reference)
        program_share_alignment(program, stage->reference);
    EACH(input, program->inputs)
        if (input->place.is_row && !stage->input_rows[input->unit])
            stage->input_rows[input->unit] = arena_alloc_aligned(stage->arena, sizeof(InputRow), _Alignof(InputRow));
    map_symbols(side);
    list_preserved(side);
    return side;
}

void side_free(Side *side)
{
    if (!side)
        return;
    for (u32 i = 0; i < MOST_WAVES; i++)
        wave_free(side->waves[i]);
    sparse_free(&side->memory);
    program_free(side->program);
    Arena arena = side->arena;
    arena_free(&arena);
}

static void record(void *context, Wave *wave, const Op *op)
{
    Side *side = context;
    Outcome *outcome = &side->outcomes[wave->index];
    const Event *event = op->data;
    const u32 first = outcome->values.count, size = event->words.count * MAX_LANES;

    if (!wave_exec(wave) && event->kind != EVENT_EXIT)
        return;
    if (first > MOST_OBSERVED_WORDS * MAX_LANES || outcome->records[event->kind].count > MOST_OBSERVED_WORDS) {
        wave_stop(wave, op, WAVE_OUT_OF_STEPS, "the limit on observed values is reached", wave_exec(wave));
        return;
    }
    while (first + size > outcome->values.capacity)
        outcome->values.at = arena_grow(&side->arena, outcome->values.at, &outcome->values.capacity, sizeof(u32));
    outcome->values.count += size;
    PUSH(&side->arena, outcome->records[event->kind], {op, wave_exec(wave), first});
    for (u32 i = 0; i < event->words.count; i++) {
        const Place place = event->words.at[i].place;
        u32 *values = outcome->values.at + first + (size_t)i * MAX_LANES;
        if (place.is_row)
            memcpy(values, wave->file + place.slot, wave->lanes * sizeof *values);
        for (u32 lane = 0, value = wave->file[place.slot]; !place.is_row && lane < MAX_LANES; lane++)
            values[lane] = value;
    }
    if (side->hooks.event)
        side->hooks.event(side->hooks.context, wave, op);
}

static void forward_watch(void *context, Wave *wave, const Op *op)
{
    const Side *side = context;
    side->hooks.watch(side->hooks.context, wave, op);
}

static const Op *forward_step(void *context, Wave *wave, const Op *op)
{
    const Side *side = context;
    return side->hooks.step(side->hooks.context, wave, op);
}

/* Made once in a trial, for both sides. */
static const u32 *first_wave_row(const Stage *stage, const Wave *wave, u32 unit, u32 keep)
{
    InputRow *row = stage->input_rows[unit];

    if (row->serial != stage->serial)
        wave->program->kernels->mix_row(&stage->trial->mix, unit, keep, wave->lanes, row->values);
    row->serial = stage->serial;
    return row->values;
}

static void set_input(const Stage *stage, Wave *wave, const Input *input)
{
    const Trial *trial = stage->trial;
    const PointerUse use = stage->reference->pointer_uses[input->unit];
    const u32 keep = trial->register_mask & ~(MAX(use.align, 1U) - 1),
              *fixed = trial->override_count ? trial_overridden(trial, input->unit) : NULL;
    /* The waves of a workgroup get values of their own. */
    const u32 name = input->unit + wave->index * 4 * UNIT_COUNT;
    u32 *slots = wave->file + input->place.slot;

    if (fixed)
        wave_fill(wave, input->place, *fixed);
    else if (input->place.is_row && !wave->index)
        memcpy(slots, first_wave_row(stage, wave, input->unit, keep), wave->lanes * sizeof *slots);
    else if (input->place.is_row)
        wave->program->kernels->mix_row(&trial->mix, name, keep, wave->lanes, slots);
    else
        *slots =
            input->unit == UNIT_SCC ? hash_words(name, trial->mix.key) >> 31 : mix_scalar(&trial->mix, name) & keep;
    for (u32 lane = 0; use.is_private && stage->frame_size && lane < (input->place.is_row ? wave->lanes : 1); lane++)
        slots[lane] += slots[lane] < FOREIGN_PRIVATE ? FOREIGN_PRIVATE : 0;
}

static void start_one(Side *side, u32 index)
{
    const Stage *stage = side->stage;
    const Trial *trial = stage->trial;
    const Program *program = side->program;
    Wave *wave = side->waves[index] = side->waves[index] ? side->waves[index] : wave_new(program);
    const WaveStart start = {{trial->group[0], trial->group[1], trial->group[2]},
                             {stage->item_ids[index][0], stage->item_ids[index][1], stage->item_ids[index][2]},
                             stage->lanes[index],
                             stage->layout,
                             stage->dispatch[0].bytes,
                             stage_frame_base(stage)};

    wave->index = index;
    wave->memory = side->memory_override ? side->memory_override : &side->memory.memory;
    wave->mix = &trial->mix;
    wave->hooks =
        (Hooks){record, side->hooks.watch ? forward_watch : NULL, side->hooks.step ? forward_step : NULL, side, side};
    wave->reached = side->reached;
    wave->step_limit = side->step_limit;
    wave->file[SLOT_JUNK] = trial->junk;
    EACH(place, program->junk)
        wave_fill(wave, *place, trial->junk);
    EACH(input, program->inputs)
        set_input(stage, wave, input);
    start_wave(wave, &side->bindings, &start);
    side->outcomes[index].values.count = 0;
    for (u32 kind = 0; kind < EVENT_KINDS; kind++)
        side->outcomes[index].records[kind].count = 0;
}

void side_start(Side *side)
{
    const Stage *stage = side->stage;

    sparse_reset(&side->memory);
    side->memory.mix = &stage->trial->mix;
    side->memory.frame = (Extent){stage_frame_base(stage), stage_frame_base(stage) + stage->frame_size};
    for (u32 i = 0; i < stage->wave_count; i++)
        start_one(side, i);
    for (u32 i = 0; i < side->preserved.count; i++) {
        const Place place = side->preserved.at[i].place;
        memcpy(side->entry_values.at + (size_t)i * MAX_LANES, side->waves[0]->file + place.slot,
               (place.is_row ? side->program->lanes : 1) * sizeof(u32));
    }
}

void side_finish(Side *side)
{
    side->stopped = workgroup_run(side->waves, side->stage->wave_count);
    side->steps = 0;
    for (u32 i = 0; i < side->stage->wave_count; i++)
        side->steps = MAX(side->steps, side->waves[i]->steps);
}
