/* Describes a failing trial so that a person can follow it: its inputs, the two values, and the source lines. */
#include "isa/mir/print.h"
#include "isa/mir/query.h"
#include "sim/verify/comparison.h"

#include <inttypes.h>

enum { MOST_LANES_SHOWN = 4 };

static const char *lane_values(Arena *arena, const Wave *wave, Place place, u64 lanes)
{
    const u32 first = wave_word(wave, place, (u64)__builtin_ctzll(lanes));
    const char *text = "";
    bool is_uniform = true;
    u32 shown = 0;

    EACH_BIT(lane, lanes)
        is_uniform &= wave_word(wave, place, lane) == first;
    if (is_uniform)
        return arena_printf(arena, "%#x", first);
    EACH_BIT(lane, lanes)
        if (shown++ < MOST_LANES_SHOWN)
            text = arena_printf(arena, "%s%slane %u: %#x", text, *text ? ", " : "", (u32)lane,
                                wave_word(wave, place, lane));
    return arena_printf(arena, "[%s%s]", text, shown > MOST_LANES_SHOWN ? ", ..." : "");
}

/* The place, after the name of the IR argument that has a part there, if the original knows one. */
static const char *with_argument_name(Arena *arena, const Function *original, const IrArgument *argument,
                                      const char *place)
{
    const Strings names = original->origin.argument_names;

    if (!argument || names.count != original->ir->arguments.count)
        return place;
    return arena_printf(arena, "%s (%s)", names.at[argument - original->ir->arguments.at], place);
}

static const char *register_input_name(Arena *arena, const Setup *setup, u32 unit)
{
    const i32 index = find_argument_register(&setup->arguments, unit);

    return with_argument_name(arena, setup->original, index < 0 ? NULL : setup->arguments.at[index].argument,
                              phys_text(arena, phys_reg(unit, 32)));
}

/* Small arguments share a word. */
static const char *kernarg_input_name(Arena *arena, const Function *original, u32 offset)
{
    const Strings names = original->origin.argument_names;
    const char *place = arena_printf(arena, "kernarg[%u]", offset), *found = NULL;

    if (!original->ir || names.count != original->ir->arguments.count)
        return place;
    for (u32 i = 0; i < names.count; i++) {
        const IrArgument *argument = &original->ir->arguments.at[i];
        if (argument->offset < offset + sizeof(u32) && offset < argument->offset + argument->size)
            found = found ? arena_printf(arena, "%s, %s", found, names.at[i]) : names.at[i];
    }
    return found ? arena_printf(arena, "%s (%s)", found, place) : place;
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
                 {register_input_name(arena, setup, input->unit),
                  lane_values(arena, c->original->waves[0], input->place, setup->lanes[0])});
    }
    for (u32 word = 0; word < MIN(words_for(setup->explicit_bytes * 8), MOST_OVERRIDES); word++) {
        zeros += !kernarg_word(setup, word);
        if (kernarg_word(setup, word))
            PUSH(arena, counterexample->inputs,
                 {kernarg_input_name(arena, setup->original, word * 4),
                  arena_printf(arena, "%#x", kernarg_word(setup, word))});
    }
    if (zeros)
        PUSH(arena, counterexample->inputs, {"other inputs", "0"});
    /* The new code's callees follow the plans of a whole run. */
    side_finish(c->original);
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
    static const char *const request_words[REQUEST_WORDS] = {"the kind of request", "the request's number",
                                                             "the request's data"};
    const ObservedWord *word = spot_word(spot);

    if (!spot.record)
        return memory_text(arena, spot);
    if (!word)
        return stack_text(arena, spot);
    if (word->unit > OBSERVED_REQUEST)
        return request_words[word->unit - 1U - OBSERVED_REQUEST];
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

    if (spots[0].record && spot_word(spots[0]) && record_event(spots[0].record)->call)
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

    list_inputs(c, arena, trial, counterexample);
    find_culprits(c, arena, counterexample);
    judgement->counterexample = counterexample;
    judgement->line = counterexample->after.line;
    judgement->reason = reason_text(arena, &c->difference, counterexample);
}
