#include "sim/step/step.h"

enum {
    STRAIGHT = STEP_IS_STRAIGHT,
    PURE = STEP_IS_PURE | STEP_IS_STRAIGHT,
    OPTIONAL = STEP_IS_OPTIONAL,
    JUMPS = STEP_JUMPS,
    TESTS = STEP_TESTS,
    LASTS = STEP_LASTS,
};

const StepSpec step_specs[STEP_COUNT] = {
#define STEP(kind, payload, traits, dst, a, b, c) \
    {#kind, PAYLOAD_##payload, traits, SHAPE_##dst, {SHAPE_##a, SHAPE_##b, SHAPE_##c}},
#include "sim/step/steps.def"
#undef STEP
};

static inline void add(Arena *arena, Slots *list, const u32 *slots, u32 count)
{
    for (u32 i = 0; i < count; i++)
        if (slots[i] != SLOT_ZERO)
            PUSH(arena, *list, slots[i]);
}

static u32 access_words(const Access *access) { return words_for(access->bytes * 8); }

static void add_access_reads(Arena *arena, Slots *slots, const Access *access)
{
    add(arena, slots, access->base, COUNT(access->base));
    add(arena, slots, access->address, COUNT(access->address));
    add(arena, slots, access->data, access_words(access) * (access->atomic ? 2 : 1));
    add(arena, slots, &access->denormal_mode, 1);
}

static void add_product_reads(Arena *arena, Slots *slots, const MatrixProduct *product)
{
    add(arena, slots, product->a, COUNT(product->a));
    add(arena, slots, product->b, COUNT(product->b));
    add(arena, slots, product->c, product->sum_words);
    add(arena, slots, product->steering, COUNT(product->steering));
}

static void add_event_reads(Arena *arena, Slots *slots, const Event *event)
{
    EACH(word, event->words)
        add(arena, slots, &word->place.slot, 1);
    for (u32 i = 0; i < COUNT(event->return_address); i++)
        add(arena, slots, &event->return_address[i].slot, 1);
    if (event->call)
        add(arena, slots, &event->call->stack_pointer, 1);
}

void step_list_reads(Arena *arena, const Step *step, u32 lanes, Slots *slots)
{
    const StepSpec *spec = &step_specs[step->kind];

    slots->count = 0;
    for (u32 source = 0; source < STEP_SOURCES; source++)
        if (spec->src[source])
            add(arena, slots, step->src[source], 2);
    if (step->mask != SLOT_ALL)
        add(arena, slots, (const u32[]){step->mask, step->mask + 1}, words_for(lanes));
    if (spec->payload == PAYLOAD_access)
        add_access_reads(arena, slots, step->access);
    else if (spec->payload == PAYLOAD_product)
        add_product_reads(arena, slots, step->product);
    else if (spec->payload == PAYLOAD_event)
        add_event_reads(arena, slots, step->event);
}

void step_list_writes(Arena *arena, const Step *step, Slots *slots)
{
    const StepSpec *spec = &step_specs[step->kind];

    slots->count = 0;
    if (spec->dst)
        add(arena, slots, step->dst, COUNT(step->dst));
    else if (spec->payload == PAYLOAD_access)
        add(arena, slots, step->access->result, access_words(step->access));
    else if (spec->payload == PAYLOAD_product)
        add(arena, slots, step->product->result, step->product->sum_words);
    else if (spec->payload == PAYLOAD_event && step->event->call)
        EACH(result, step->event->call->results)
            add(arena, slots, &result->place.slot, 1);
}
