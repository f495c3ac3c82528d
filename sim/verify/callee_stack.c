/* What a function outside the file reads and writes of its caller's stack. */
#include "sim/exec/handlers.h"
#include "sim/verify/callees.h"

enum {
    WINDOW_WORDS = 16, /* of a larger object, each trial takes another part */
    MOST_STACK_WORDS = 256,
    CLOBBERED_WORDS = 256,
    /* Names for callee_value, after the units. */
    NAME_ABOVE_STACK = UNIT_COUNT,
    NAME_OBJECTS = NAME_ABOVE_STACK + CLOBBERED_WORDS,
};

static Place spare_row(const Wave *wave) { return (Place){wave->program->callee_row, true}; }

static void fill_spare_row(Wave *wave, const Step *call, u32 scalar)
{
    const Step step = {.dst = {spare_row(wave).slot},
                       .src = {{scalar}},
                       .mask = SLOT_ALL,
                       .serial = call->serial,
                       .kind = STEP_BROADCAST};

    wave_run_step(wave, &(BoundStep){step, wave->executable->rows->steps[STEP_BROADCAST]});
}

/* Between the spare row and the stack. The callee's own accesses break no rule, and are not observed. */
static void transfer(Side *side, Wave *wave, const Step *call, u64 lanes, u32 address, u32 bytes, bool stores)
{
    const u32 mask = wave->program->callee_mask, row = spare_row(wave).slot;
    const Access access = {.offset = address,
                           .bytes = bytes,
                           .align = 1,
                           .data = {row},
                           .result = {row},
                           .space = MEMORY_PRIVATE,
                           .loads = !stores,
                           .stores = stores};
    const Step step = {.mask = mask, .access = &access, .serial = call->serial, .kind = STEP_MEMORY};

    wave->file[mask] = (u32)lanes;
    wave->file[mask + 1] = (u32)(lanes >> 32);
    side->memory.is_lent = true;
    wave_run_step(wave, &(BoundStep){step, run_access});
    side->memory.is_lent = false;
}

static void read_bytes(Side *side, Wave *wave, Record *record, u64 lanes, u32 address, u32 bytes)
{
    for (u32 at = 0; at < bytes; at += 4) {
        fill_spare_row(wave, record->step, SLOT_ZERO);
        transfer(side, wave, record->step, lanes, address + at, MIN(bytes - at, 4U), false);
        side_record_row(side, wave, spare_row(wave));
        record->rows++;
    }
}

static void write_bytes(Callees *callees, Wave *wave, const Step *call, u64 lanes, Extent extent, u32 name)
{
    for (u32 at = extent.start; at < extent.end; at += 4, name++) {
        fill_spare_row(wave, call, SLOT_ZERO);
        EACH_BIT(lane, lanes)
            wave->file[spare_row(wave).slot + lane] = callee_value(callees, wave, lane, name);
        transfer(callees->side, wave, call, lanes, at, MIN(extent.end - at, 4U), true);
    }
}

/* From the object's start. */
static Extent window_of(const Setup *setup, u32 object)
{
    const Extent whole = setup->reference->objects.at[object].extent;
    const u32 size = whole.end - whole.start, bytes = WINDOW_WORDS * 4;
    const u32 choice = setup->trial->window_choice,
              start = choice % 4 ? choice / 4 % ((size - 1) / bytes + 1) * bytes : 0;

    return (Extent){start, MIN(start + bytes, size)};
}

static i32 escaping_object(const Setup *setup, u32 address)
{
    const i32 object = setup_object_at(setup, address);
    return object < MOST_ESCAPING_OBJECTS ? object : -1;
}

/* A kernel's frame starts at 0, so once it is laid out only the signature tells its addresses from other numbers. */
static bool points_to_frame(const Side *side, const Record *record, u32 wave, u32 row, const IrArgument *argument,
                            u64 lane)
{
    const Event *event = record_event(record);
    const bool is_flat = argument && argument->is_pointer && argument->space == SPACE_FLAT;

    if (is_flat && (row + 1 == event->words.count || record_row(side, wave, record, row + 1)[lane] != APERTURE_PRIVATE))
        return false;
    if (side->memory.keeps_to_objects || !side->program->function->is_entry)
        return event->words.at[row].is_frame_address;
    return is_flat || (argument && argument->is_pointer && argument->space == SPACE_PRIVATE);
}

static Window *window_for(Callees *callees, const CallPlan *plan, u32 object)
{
    for (u32 i = plan->first_window; i < callees->windows.count; i++)
        if (callees->windows.at[i].object == object)
            return &callees->windows.at[i];
    PUSH(&callees->side->arena, callees->windows, {object});
    return &LAST(callees->windows);
}

static void plan_argument(Callees *callees, const Wave *wave, const Record *record, u32 row, const CallPlan *plan)
{
    const Side *side = callees->side;
    const Event *event = record_event(record);
    const ObservedWord *word = &event->words.at[row];
    const i32 index = find_argument_register(event->call->arguments, word->unit - 1U);
    const IrArgument *argument = index < 0 ? NULL : event->call->arguments->at[index].argument;
    const u8 effects = event->call->promises->effects & (argument ? argument->effects : UINT8_MAX);

    EACH_BIT(lane, record->lanes) {
        const u32 address = record_row(side, wave->index, record, row)[lane];
        const i32 object = points_to_frame(side, record, wave->index, row, argument, lane)
                               ? escaping_object(side->setup, address)
                               : -1;
        if (object < 0)
            continue;
        Window *window = window_for(callees, plan, (u32)object);
        if (!window->unit) {
            window->unit = word->unit;
            window->lane = (u32)lane;
            window->offset = address - setup_object(side->setup, side->program, (u32)object).start;
        }
        window->lanes |= 1ULL << lane;
        window->is_read |= (effects & READS_ARGUMENT_MEMORY) != 0;
        window->is_written |= (effects & WRITES_ARGUMENT_MEMORY) != 0;
        callees->is_placed |= 1ULL << object;
        if (has_effects(event->call) && (!argument || argument->is_captured))
            callees->escaped[object] |= 1ULL << lane;
    }
}

/* An address escapes when it is stored anywhere but in a stack object that has not. */
static void follow_stored_addresses(Callees *callees)
{
    const Setup *setup = callees->side->setup;
    SparseMemory *memory = &callees->side->memory;

    EACH(stored, memory->stored_addresses) {
        const i32 object = stored->lanes ? escaping_object(setup, stored->address) : -1;
        const i32 holder = object < 0 || stored->holder == UINT32_MAX ? -1 : setup_object_at(setup, stored->holder);
        if (object < 0 || holder >= MOST_ESCAPING_OBJECTS)
            continue;
        const u64 lanes = stored->lanes & (holder < 0 ? ~0ULL : callees->escaped[holder]);
        callees->escaped[object] |= lanes;
        stored->lanes &= ~lanes;
    }
}

static void plan_escaped(Callees *callees, const Record *record, const CallPlan *plan)
{
    const Setup *setup = callees->side->setup;
    const u8 effects = record_event(record)->call->promises->effects;
    u64 in_reach = 0;

    follow_stored_addresses(callees);
    for (u32 object = 0; object < MIN(setup->reference->objects.count, MOST_ESCAPING_OBJECTS); object++) {
        const bool can_be_found = callees->is_placed >> object & 1 || setup->twins[object] != NO_TWIN;
        if (!(callees->escaped[object] & record->lanes) || !can_be_found || !(effects & READS_OTHER_MEMORY))
            continue;
        Window *window = window_for(callees, plan, object);
        window->lanes |= callees->escaped[object] & record->lanes;
        window->is_read = true;
        window->is_written |= (effects & WRITES_OTHER_MEMORY) != 0;
    }
    for (u32 i = plan->first_window; i < callees->windows.count; i++)
        in_reach |= 1ULL << callees->windows.at[i].object;
    EACH_BIT(object, in_reach)
        callees->together[object] |= in_reach;
}

/* The one for the same call of the first lane. */
static const CallPlan *find_plan(const Callees *callees, const Wave *wave, const Record *record)
{
    const Callees *guide = callees->side->guide->callees;
    const u64 lane = (u64)__builtin_ctzll(record->lanes);
    const u32 wanted = callees->calls[wave->index][lane];
    u32 seen = 0;

    if (!guide)
        return NULL;
    if (!guide->is_divergent)
        return wanted < guide->plans[wave->index].count ? &guide->plans[wave->index].at[wanted] : NULL;
    EACH(plan, guide->plans[wave->index])
        if (plan->lanes >> lane & 1 && seen++ == wanted)
            return plan;
    return NULL;
}

const CallPlan *plan_call(Callees *callees, const Wave *wave, const Record *record)
{
    Side *side = callees->side;
    const Event *event = record_event(record);
    CallPlan plan = {record->lanes, MIN((event->call->stack_bytes + 3) / 4, MOST_STACK_WORDS), callees->windows.count};

    if (!event->call->promises->effects)
        return NULL;
    if (!side->is_original)
        return find_plan(callees, wave, record);
    if (side->setup->trial->callees != CALLEES_IDLE && !event->call->is_tail) {
        for (u32 row = 0; row < event->words.count; row++)
            if (!event->words.at[row].is_ambient)
                plan_argument(callees, wave, record, row, &plan);
        plan_escaped(callees, record, &plan);
    }
    plan.window_count = callees->windows.count - plan.first_window;
    PUSH(&side->arena, callees->plans[wave->index], plan);
    return &LAST(callees->plans[wave->index]);
}

static const Window *windows_of(const Callees *callees, const CallPlan *plan)
{
    const Callees *planner = callees->side->is_original ? callees : callees->side->guide->callees;
    return planner->windows.at + plan->first_window;
}

/* The new code says where it has put the object by the address that it passes. */
static u32 object_start(Callees *callees, const Wave *wave, const Record *record, const Window *window)
{
    const Side *side = callees->side;
    const Event *event = record_event(record);
    const i32 twin = side->setup->twins[window->object];

    if (side->is_original)
        return setup_object(side->setup, side->program, window->object).start;
    for (u32 row = 0; row < event->words.count; row++) {
        if (window->unit && event->words.at[row].unit == window->unit) {
            callees->starts[window->object] = record_row(side, wave->index, record, row)[window->lane] - window->offset;
            callees->is_placed |= 1ULL << window->object;
        }
    }
    if (callees->is_placed >> window->object & 1 || twin == NO_TWIN)
        return callees->starts[window->object];
    return setup_object(side->setup, side->program, (u32)twin).start;
}

void read_stack(Callees *callees, Wave *wave, Record *record, const CallPlan *plan)
{
    Side *side = callees->side;
    const OutsideCall *call = record_event(record)->call;
    const u32 top = wave->file[call->stack_pointer];

    /* Only the signature is known to both sides where there is no plan. */
    record->stack_rows = plan ? plan->stack_words : MIN((call->arguments->stack_bytes + 3) / 4, MOST_STACK_WORDS);
    read_bytes(side, wave, record, record->lanes, top, record->stack_rows * 4);
    if (top - side->memory.frame.start > round_up(side->declared_stack, STACK_ALIGN) && top < side->memory.frame.end &&
        top > side->memory.frame.start)
        faults_add(&side->faults, FAULT_outside_frame, record->step, record->lanes);
    if (!plan)
        return;
    for (u32 i = 0; i < plan->window_count; i++) {
        const Window *window = windows_of(callees, plan) + i;
        const Extent part = window_of(side->setup, window->object);
        const u32 start = object_start(callees, wave, record, window);
        if (window->is_read)
            read_bytes(side, wave, record, window->lanes & record->lanes, start + part.start, part.end - part.start);
    }
}

void write_stack(Callees *callees, Wave *wave, const Record *record, const CallPlan *plan)
{
    SparseMemory *memory = &callees->side->memory;
    const OutsideCall *call = record_event(record)->call;
    const u32 top = wave->file[call->stack_pointer];

    if (call->is_tail)
        return;
    /* The callee's own frame goes there. */
    if (memory->stack_top > top && top >= memory->frame.start) {
        const u32 end = MIN(memory->stack_top, top + CLOBBERED_WORDS * 4);
        write_bytes(callees, wave, record->step, record->lanes, (Extent){top, end}, NAME_ABOVE_STACK);
    }
    if (!plan)
        return;
    for (u32 i = 0; i < plan->window_count; i++) {
        const Window *window = windows_of(callees, plan) + i;
        const Extent part = window_of(callees->side->setup, window->object);
        const u32 start = object_start(callees, wave, record, window);
        if (window->is_written)
            write_bytes(callees, wave, record->step, window->lanes & record->lanes,
                        (Extent){start + part.start, start + part.end}, NAME_OBJECTS + window->object * WINDOW_WORDS);
    }
}

void end_object(Callees *callees, Wave *wave, const Step *step)
{
    Side *side = callees->side;
    const u32 object = step->event->object;

    if (object >= MOST_ESCAPING_OBJECTS || !side->program->objects.at[object].declared->size)
        return;
    const Extent part = window_of(side->setup, object);
    const u32 start = setup_object(side->setup, side->program, object).start;
    callees->escaped[object] &= ~wave_exec(wave);
    callees->mortal |= 1ULL << object;
    EACH(stored, side->memory.stored_addresses)
        if (setup_object_at(side->setup, stored->address) == (i32)object)
            stored->lanes &= ~wave_exec(wave);
    fill_spare_row(wave, step, SLOT_UNDEF);
    for (u32 at = part.start; at < part.end; at += 4)
        transfer(side, wave, step, wave_exec(wave), start + at, MIN(part.end - at, 4U), true);
}
