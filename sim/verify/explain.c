/* Describes a failing trial so that a person can follow it: its inputs, the two values, and the source lines. */
#include "isa/mir/print.h"
#include "isa/mir/query.h"
#include "sim/verify/comparison.h"

#include <inttypes.h>

enum { MOST_LOADS_SHOWN = 8, MOST_LANES_SHOWN = 4 };

/* Finds the instruction behind the value in question, looking through moves. */
typedef struct {
    const Difference *difference;
    u32 side;
    u32 *writers; /* the serial that last wrote each slot */
    u32 culprit;
    i32 lane;
    Arena *arena;
    Counterexample *counterexample; /* where set, collects the first loads */
    const Side *owner;
    u32 loads_shown;
} Tracer;

static void note_access(Tracer *tracer, const Wave *wave, const Step *step, u64 lanes, const u64 *addresses)
{
    const Access *access = step->access;
    const Difference *difference = tracer->difference;
    const SparseMemory *memory = &tracer->owner->memory;

    EACH_BIT(lane, access->stores && difference->is_in_memory ? lanes : 0) {
        u64 address = addresses[lane];
        const MemorySpace space = resolve_space(access->space, &address);
        const u64 offset = difference->spots[0].place + (u32)__builtin_ctz(difference->bits | 1U << 31) / 8 -
                           sparse_place(memory, wave->index, space, address, lane);
        if (space != difference->spots[0].space || offset >= access->bytes)
            continue;
        tracer->lane = (i32)lane;
        tracer->culprit =
            access->atomic || difference->kind == DIFFERS_IN_ACCESS || !tracer->writers[access->data[offset / 4]]
                ? step->serial
                : tracer->writers[access->data[offset / 4]];
    }
    if (!access->loads || !lanes)
        return;
    const u64 lane = lanes >> MAX(tracer->lane, 0) & 1 ? (u64)MAX(tracer->lane, 0) : (u64)__builtin_ctzll(lanes);
    for (u32 i = 0; i < words_for(access->bytes * 8); i++) {
        u64 address = addresses[lane] + i * 4ULL;
        const MemorySpace space = resolve_space(access->space, &address);
        tracer->writers[access->result[i]] = step->serial;
        if (tracer->counterexample && !access->within_frame && !memory->is_lent && address >> 32 != REGION_KERNARG &&
            tracer->loads_shown++ < MOST_LOADS_SHOWN)
            PUSH(tracer->arena, tracer->counterexample->inputs,
                 {arena_printf(tracer->arena, "%s[%#" PRIx64 "]", memory_space_name(space), address & ~(u64)3),
                  arena_printf(tracer->arena, "%#x",
                               sparse_initial_word(memory, space,
                                                   sparse_place(memory, wave->index, space, address & ~3ULL, lane)))});
    }
}

static const Step *trace_step(void *context, Wave *wave, const Step *step)
{
    Tracer *tracer = context;
    const Inst *inst = program_source(wave->program, step).inst;
    const u64 lanes = wave_mask(wave, step);
    u64 addresses[MAX_LANES];

    if (step->kind == STEP_MEMORY) {
        access_addresses(wave, step, addresses);
        note_access(tracer, wave, step, lanes, addresses);
    } else if (step_has(step, STEP_IS_PURE) && (step->is_scalar || tracer->lane < 0 || lanes >> tracer->lane & 1)) {
        const bool moves =
            step->kind == STEP_BROADCAST || (step->kind == STEP_LANES && step->lane_function == LANE_mov);
        const bool only_copies = moves && inst &&
                                 (inst->opcode->row->cost == COST_FREE || inst_is_phi(inst) ||
                                  step->serial == tracer->writers[step->src[0][0]]);
        const u32 writer =
            only_copies && tracer->writers[step->src[0][0]] ? tracer->writers[step->src[0][0]] : step->serial;
        for (u32 half = 0; half < 2 && step->dst[half]; half++)
            tracer->writers[step->dst[half]] = writer;
    }
    return step_run(wave, step);
}

static void trace_event(void *context, Wave *wave, const Step *step)
{
    Tracer *tracer = context;
    const Spot spot = tracer->difference->spots[tracer->side];
    const Record *record = &LAST(tracer->owner->shown[wave->index].records[step->event->kind]);

    if (wave->index == spot.wave && record == spot.record) {
        const ObservedWord *word = tracer->difference->kind == DIFFERS_IN_EVENTS ? NULL : spot_word(spot);
        const u32 writer = word ? tracer->writers[word->place.slot] : 0;
        tracer->culprit = writer ? writer : step->serial;
    }
}

static void find_culprit(Side *side, Tracer *tracer, Witness *witness)
{
    Arena scratch = {0};
    const Side before = *side;
    const Difference *difference = tracer->difference;

    tracer->owner = side;
    tracer->culprit = 0;
    tracer->writers = NEW(&scratch, u32, side->program->slot_count);
    side->follower = (Follower){tracer, trace_step, trace_event};
    side->memory_override = NULL;
    side_run(side);
    side->follower = before.follower;
    side->memory_override = before.memory_override;
    if (difference->steps[tracer->side])
        tracer->culprit = difference->steps[tracer->side]->serial;
    else if (tracer->side && difference->kind == DIFFERS_IN_EXEC)
        tracer->culprit = tracer->writers[SLOT_EXEC];
    else if (tracer->side && difference->kind == DIFFERS_IN_PRESERVED)
        tracer->culprit = tracer->writers[side->program->units[difference->loss.unit].slot];
    const Source source = side->program->sources.at[tracer->culprit];
    if (source.inst) {
        witness->line = source.inst->line;
        witness->instruction = inst_text(tracer->arena, source.function, source.inst);
    }
    arena_free(&scratch);
}

static const char *lane_values(Arena *arena, const Wave *wave, Place place, u64 lanes)
{
    const u32 first = wave_word(wave, place, (u64)__builtin_ctzll(lanes));
    const char *text = "";
    bool is_uniform = true;
    u32 shown = 0;

    EACH_BIT(lane, lanes)
        is_uniform &= wave_word(wave, place, lane) == first;
    EACH_BIT(lane, is_uniform ? 0 : lanes)
        if (shown++ < MOST_LANES_SHOWN)
            text = arena_printf(arena, "%s%slane %u: %#x", text, *text ? ", " : "", (u32)lane,
                                wave_word(wave, place, lane));
    return is_uniform ? arena_printf(arena, "%#x", first)
                      : arena_printf(arena, "[%s%s]", text, shown > MOST_LANES_SHOWN ? ", ..." : "");
}

/* Inputs that could be zero without mending the failure are left out, unless they are all there is. */
static void list_inputs(Comparison *c, Arena *arena, const Trial *trial, Counterexample *counterexample)
{
    const Setup *setup = &c->setup;
    const u32 *block = trial->geometry.block;
    u32 zeros = 0;

    setup_set_trial(&c->setup, trial);
    side_start(c->original);
    PUSH(arena, counterexample->inputs, {"exec", arena_printf(arena, "%#" PRIx64, setup->lanes[0])});
    if (setup->domain.is_kernel)
        PUSH(arena, counterexample->inputs,
             {"launch", arena_printf(arena, "workgroup (%u, %u, %u) of %ux%ux%u work-items, wave %u", trial->group[0],
                                     trial->group[1], trial->group[2], block[0], block[1], block[2], trial->wave)});
    if (setup->frame_size && !setup->original->is_entry)
        PUSH(arena, counterexample->inputs, {"frame", arena_printf(arena, "%#x", setup_frame_base(setup))});
    EACH(input, setup->reference->inputs) {
        const u32 *fixed = trial_overridden(trial, input->unit);
        zeros += fixed && !*fixed;
        if (is_free_input(c->original, input) && !(fixed && !*fixed) && counterexample->inputs.count < MOST_OVERRIDES)
            PUSH(arena, counterexample->inputs,
                 {phys_text(arena, phys_reg(input->unit, 32)),
                  lane_values(arena, c->original->waves[0], input->place, setup->lanes[0])});
    }
    for (u32 word = 0; word < MIN(words_for(setup->explicit_bytes * 8), MOST_OVERRIDES); word++) {
        zeros += !kernarg_word(setup, word);
        if (kernarg_word(setup, word))
            PUSH(arena, counterexample->inputs,
                 {arena_printf(arena, "kernarg[%u]", word * 4), arena_printf(arena, "%#x", kernarg_word(setup, word))});
    }
    if (zeros)
        PUSH(arena, counterexample->inputs, {"other inputs", "0"});
}

static const char *callee_text(const Record *record)
{
    const char *name = record_event(record)->call->name;
    return name ? name : "a pointer";
}

static const char *event_text(Arena *arena, const Side *side, const Record *record)
{
    const Inst *inst = record ? program_source(side->program, record->step).inst : NULL;
    u32 words = 0;

    if (!record)
        return "nothing";
    if (record_event(record)->call)
        return arena_printf(arena, "a call to %s", callee_text(record));
    EACH(word, record_event(record)->words)
        words += !word->is_ambient;
    return arena_printf(arena, "%s with %u register words", inst ? inst->opcode->name : "the end", words);
}

static const char *stack_text(Arena *arena, Spot spot)
{
    const u32 word = spot.row - record_event(spot.record)->words.count;

    if (word < spot.record->stack_rows)
        return arena_printf(arena, "word %u of the stack arguments of %s", word, callee_text(spot.record));
    return arena_printf(arena, "a word of a stack object at the call to %s", callee_text(spot.record));
}

static const char *memory_text(Arena *arena, Spot spot)
{
    const char *name =
        arena_printf(arena, "%s[%#" PRIx64 "]", memory_space_name(spot.space), place_address(spot.space, spot.place));
    const u32 calls = (u32)(spot.place >> ADDRESS_BITS);

    return calls ? arena_printf(arena, "%s after call %u", name, calls) : name;
}

static const char *spot_text(Arena *arena, const Side *side, Spot spot)
{
    const ObservedWord *word = spot_word(spot);

    if (!spot.record)
        return memory_text(arena, spot);
    if (!word)
        return stack_text(arena, spot);
    if (word->unit == OBSERVED_MODE + 1)
        return "$mode";
    if (word->unit > OBSERVED_CALLEE)
        return arena_printf(arena, "word %u of the callee's address", word->unit - 1U - OBSERVED_CALLEE);
    if (word->unit)
        return phys_text(arena, word->operand->phys.bits == 16 ? word->operand->phys : phys_reg(word->unit - 1U, 32));
    const Function *function = program_source(side->program, spot.record->step).function;
    const char *name = operand_text(arena, function, word->operand);
    return operand_bits(function, word->operand) > 32 && !word->is_lane_bit
               ? arena_printf(arena, "word %u of %s", word->word, name)
               : name;
}

static const char *loss_text(Arena *arena, Loss loss)
{
    const char *name = phys_text(arena, phys_reg(loss.unit, 32));

    if (loss.is_return_address)
        return arena_printf(arena, "word %u of the return address", loss.unit - UNIT_RETURN_ADDRESS);
    return arena_printf(arena, "%s %s", loss.is_idle_lane ? "the caller's inactive" : "callee-saved", name);
}

static void set_texts(Counterexample *counterexample, const char *location, const char *before, const char *after)
{
    counterexample->location = location;
    counterexample->before.value = before;
    counterexample->after.value = after;
}

static void describe_events(const Comparison *c, Arena *arena, Counterexample *counterexample)
{
    const Side *original = c->shadow->side;
    const Spot *spots = c->difference.spots;

    if (spot_word(spots[0]) && record_event(spots[0].record)->call)
        set_texts(counterexample,
                  arena_printf(arena, "%s for %s", spot_text(arena, original, spots[0]), callee_text(spots[0].record)),
                  "passed", "missing");
    else
        set_texts(counterexample, "the next thing observed", event_text(arena, original, spots[0].record),
                  event_text(arena, c->changed, spots[1].record));
}

static void describe(const Comparison *c, Arena *arena, Counterexample *counterexample)
{
    static const char *const kinds[] = {
        [DIFFERS_IN_ENDING] = "termination",  [DIFFERS_IN_TRAP] = "trap",      [DIFFERS_IN_EXEC] = "exec",
        [DIFFERS_IN_EVENTS] = "events",       [DIFFERS_IN_VALUE] = "register", [DIFFERS_IN_MEMORY] = "memory",
        [DIFFERS_IN_PRESERVED] = "preserved", [DIFFERS_IN_ACCESS] = "access",  [DIFFERS_IN_ORDER] = "order",
        [DIFFERS_IN_POISON] = "poison"};
    const Difference *difference = &c->difference;
    const bool has_spot = difference->spots[0].record || difference->is_in_memory;
    const char *before = arena_printf(arena, "%#" PRIx64, difference->values[0]);
    const char *after = arena_printf(arena, "%#" PRIx64, difference->values[1]);

    counterexample->kind = kinds[difference->kind];
    switch (difference->kind) {
    case DIFFERS_IN_ENDING:
        set_texts(counterexample, "the end of the function", "reached",
                  arena_printf(arena, "not reached: %s", c->changed->stopped->why));
        break;
    case DIFFERS_IN_TRAP:
        set_texts(counterexample, "a trap", difference->values[0] ? "taken" : "not taken",
                  difference->values[1] ? "taken" : "not taken");
        break;
    case DIFFERS_IN_EVENTS:
        describe_events(c, arena, counterexample);
        break;
    case DIFFERS_IN_EXEC:
        set_texts(counterexample, "$exec at the return", before, after);
        break;
    case DIFFERS_IN_PRESERVED:
        set_texts(counterexample, loss_text(arena, difference->loss), before, after);
        break;
    case DIFFERS_IN_ACCESS:
    case DIFFERS_IN_ORDER:
        set_texts(counterexample, has_spot ? memory_text(arena, difference->spots[0]) : "an access", "does not",
                  difference->deed);
        break;
    case DIFFERS_IN_POISON:
        if (has_spot)
            set_texts(counterexample, spot_text(arena, c->shadow->side, difference->spots[0]), before, "poison");
        else
            set_texts(counterexample, "the behaviour", "defined", "undefined");
        break;
    default:
        set_texts(counterexample, spot_text(arena, c->shadow->side, difference->spots[0]), before, after);
    }
}

static const char *reason_text(Arena *arena, const Difference *difference, const Counterexample *counterexample)
{
    const char *lane = counterexample->lane < 0 ? "" : arena_printf(arena, " in lane %d", counterexample->lane);

    if (difference->kind == DIFFERS_IN_ACCESS || difference->kind == DIFFERS_IN_ORDER)
        return arena_printf(arena, "the new code %s%s", difference->deed, lane);
    const char *values = arena_printf(arena, "%s%s is %s, and was %s", counterexample->location, lane,
                                      counterexample->after.value, counterexample->before.value);
    if (!difference->deed)
        return values;
    return arena_printf(arena, "%s: %s%s", values, difference->kind == DIFFERS_IN_POISON ? "" : "the new code ",
                        difference->deed);
}

/* Runs the counterexample once more to collect the values that it reads, and from then on takes them from there. */
static const char *recorded_trial(Comparison *c, Arena *arena)
{
    Trial *trial = &c->samples[THE_COUNTEREXAMPLE];

    trial->generator.given = &c->given;
    c->given.is_recording = true;
    const bool fails = run_trial(c, trial) == TRIAL_FAILS;
    c->given.is_recording = false;
    const char *json = fails ? trial_json(arena, trial) : NULL;
    if (!json)
        trial->generator.given = NULL;
    return json;
}

void explain_failure(Comparison *c, Arena *arena, Judgement *judgement)
{
    Counterexample *counterexample = NEW(arena, Counterexample, 1);
    const Trial *trial = &c->samples[THE_COUNTEREXAMPLE];

    if (!c->options.skips_explanation && !trial->generator.given) {
        shrink_failure(c);
        counterexample->trial = recorded_trial(c, arena);
    }
    describe(c, arena, counterexample);

    /* The same runs again leave their records where the difference points. */
    const Difference difference = c->difference;
    Tracer tracer = {&difference, 1, .lane = difference.lane, .arena = arena};
    find_culprit(difference.kind == DIFFERS_IN_POISON ? c->new_shadow->side : c->changed, &tracer,
                 &counterexample->after);
    list_inputs(c, arena, trial, counterexample);
    tracer.side = 0;
    tracer.counterexample = counterexample;
    find_culprit(c->shadow->side, &tracer, &counterexample->before);

    counterexample->lane = tracer.lane;
    judgement->counterexample = counterexample;
    judgement->line = counterexample->after.line;
    judgement->reason = reason_text(arena, &difference, counterexample);
}
