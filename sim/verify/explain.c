/* Turns a failing trial into a counterexample that a person can follow: few lanes, simple values, and the source lines.
 */
#include "sim/verify/comparison.h"

#include <inttypes.h>

enum { STEP_BUDGET = 20000000, MOST_LOADS_SHOWN = 8, MOST_LANES_SHOWN = 4 };

typedef struct {
    Comparison *comparison;
    Trial *trial;
    DifferenceKind kind;
    u64 steps;
} Shrinker;

static bool accept_if_failing(Shrinker *shrinker, const Trial *candidate)
{
    Comparison *c = shrinker->comparison;

    if (shrinker->steps > STEP_BUDGET)
        return false;
    const bool fails = run_trial(c, candidate) == TRIAL_FAILS && c->difference.kind == shrinker->kind;
    shrinker->steps += 10 * c->original->steps + c->changed->steps + 1000;
    if (fails)
        *shrinker->trial = *candidate;
    return fails;
}

static void shrink_lanes(Shrinker *shrinker, i32 failing_lane)
{
    const Stage *stage = &shrinker->comparison->stage;
    Trial candidate = *shrinker->trial;

    if (trial_keep_one_lane(&candidate, &stage->source,
                            failing_lane < 0 ? (u32)__builtin_ctzll(stage->lanes[0]) : (u32)failing_lane) &&
        accept_if_failing(shrinker, &candidate))
        return;
    for (u32 width = stage->source.lanes / 2; width && !stage->source.is_kernel; width /= 2) {
        for (u32 first = stage->source.lanes; first;) {
            candidate = *shrinker->trial;
            candidate.exec &= low_bits(stage->source.lanes) & ~(low_bits(width) << (first -= width));
            if (candidate.exec && candidate.exec != shrinker->trial->exec)
                accept_if_failing(shrinker, &candidate);
        }
    }
}

static bool try_value(Shrinker *shrinker, u32 name, u32 value)
{
    Trial candidate = *shrinker->trial;
    return trial_override(&candidate, name, value) && accept_if_failing(shrinker, &candidate);
}

static void shrink_value(Shrinker *shrinker, u32 name, u32 value, u32 align)
{
    if (try_value(shrinker, name, 0) || try_value(shrinker, name, MAX(align, 1U)) || !try_value(shrinker, name, value))
        return;
    for (u32 width = 16; width; width /= 4)
        for (u32 at = 32; at;)
            if (value & mask32(width) << (at -= width) && try_value(shrinker, name, value & ~(mask32(width) << at)))
                value &= ~(mask32(width) << at);
}

static bool is_bound(const Side *side, const Input *input)
{
    EACH(binding, side->bindings)
        if (binding->place.slot == input->place.slot)
            return true;
    return input->unit == UNIT_MODE || (input->unit == side->program->stack_unit && !side->program->function->is_entry);
}

static u32 kernarg_word(const Stage *stage, u32 word)
{
    u32 value;
    return *(u32 *)memcpy(&value, stage->dispatch[0].bytes + stage->layout.explicit_start + (size_t)word * 4,
                          sizeof value);
}

static void restart(Comparison *c, const Trial *trial)
{
    stage_set_trial(&c->stage, trial);
    side_start(c->original);
}

static void shrink_values(Shrinker *shrinker)
{
    Comparison *c = shrinker->comparison;

    EACH(input, c->stage.reference->inputs) {
        restart(c, shrinker->trial);
        if (!is_bound(c->original, input) && shrinker->steps <= STEP_BUDGET)
            shrink_value(shrinker, input->unit,
                         wave_word(c->original->waves[0], input->place, (u64)__builtin_ctzll(c->stage.lanes[0])),
                         c->stage.reference->pointer_uses[input->unit].align);
    }
    for (u32 word = 0; word < MIN(words_for(c->stage.explicit_bytes * 8), MOST_OVERRIDES); word++) {
        restart(c, shrinker->trial);
        shrink_value(shrinker, NAME_KERNARG + word, kernarg_word(&c->stage, word), 1);
    }
}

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

static const char *space_name(MemorySpace space)
{
    static const char *const names[] = {"global", "flat", "LDS", "GDS", "private"};
    return names[space];
}

static void note_access(Tracer *tracer, const Wave *wave, const Op *op, u64 lanes, const u64 *addresses)
{
    const Access *access = op->data;
    const Difference *difference = tracer->difference;

    EACH_BIT(lane, access->stores && difference->kind == DIFFERS_IN_MEMORY ? lanes : 0) {
        u64 address = addresses[lane];
        const MemorySpace space = resolve_space(access->space, &address);
        const u64 offset = difference->address + (u32)__builtin_ctz(difference->bits) / 8 -
                           line_address(wave->index, space, address, lane);
        if (space != difference->space || offset >= access->bytes)
            continue;
        tracer->lane = (i32)lane;
        tracer->culprit = access->atomic || !tracer->writers[access->data[offset / 4]]
                              ? op->serial
                              : tracer->writers[access->data[offset / 4]];
    }
    if (!access->loads || !lanes)
        return;
    const u64 lane = lanes >> MAX(tracer->lane, 0) & 1 ? (u64)MAX(tracer->lane, 0) : (u64)__builtin_ctzll(lanes);
    for (u32 i = 0; i < words_for(access->bytes * 8); i++) {
        u64 address = addresses[lane] + i * 4ULL;
        const MemorySpace space = resolve_space(access->space, &address);
        tracer->writers[access->result[i]] = op->serial;
        if (tracer->counterexample && !access->within_frame && address >> 32 != REGION_KERNARG &&
            tracer->loads_shown++ < MOST_LOADS_SHOWN)
            PUSH(tracer->arena, tracer->counterexample->inputs,
                 {arena_printf(tracer->arena, "%s[%#" PRIx64 "]", space_name(space), address & ~(u64)3),
                  arena_printf(tracer->arena, "%#x",
                               sparse_initial_word(&tracer->owner->memory, space,
                                                   line_address(wave->index, space, address & ~3ULL, lane)))});
    }
}

static const Op *trace_step(void *context, Wave *wave, const Op *op)
{
    Tracer *tracer = context;
    const Inst *inst = program_source(wave->program, op).inst;
    const u64 lanes = wave_mask(wave, op);
    u64 addresses[MAX_LANES];

    if (op->kind == STEP_MEMORY) {
        access_addresses(wave, op, addresses);
        note_access(tracer, wave, op, lanes, addresses);
    } else if (op->kind < STEP_MEMORY && (op->is_scalar || tracer->lane < 0 || lanes >> tracer->lane & 1)) {
        const bool moves = op->kind == STEP_BROADCAST || (op->kind == STEP_LANES && op->lane == LANE_mov);
        const bool only_copies =
            moves && inst &&
            (inst->opcode->row->cost == COST_FREE || inst_is_phi(inst) || op->serial == tracer->writers[op->src[0][0]]);
        const u32 writer = only_copies && tracer->writers[op->src[0][0]] ? tracer->writers[op->src[0][0]] : op->serial;
        for (u32 half = 0; half < 2 && op->dst[half]; half++)
            tracer->writers[op->dst[half]] = writer;
    }
    return op->run(wave, op);
}

static void trace_event(void *context, Wave *wave, const Op *op)
{
    Tracer *tracer = context;
    const Difference *difference = tracer->difference;
    const Record *record = &LAST(tracer->owner->outcomes[wave->index].records[((const Event *)op->data)->kind]);

    if (wave->index == difference->wave && record == difference->records[tracer->side]) {
        const u32 writer =
            difference->words[tracer->side] ? tracer->writers[difference->words[tracer->side]->place.slot] : 0;
        tracer->culprit = writer ? writer : op->serial;
    }
}

static void find_culprit(Side *side, Tracer *tracer, Witness *witness)
{
    Arena scratch = {0};
    const Hooks hooks = side->hooks;
    const Difference *difference = tracer->difference;

    tracer->owner = side;
    tracer->culprit = 0;
    tracer->writers = NEW(&scratch, u32, side->program->slot_count);
    side->hooks = (Hooks){.event = trace_event, .step = trace_step, .context = tracer};
    side->memory_override = NULL;
    side_run(side);
    side->hooks = hooks;
    if (tracer->side && (difference->kind == DIFFERS_IN_PRESERVED || difference->kind == DIFFERS_IN_EXEC))
        tracer->culprit =
            tracer->writers[difference->kind == DIFFERS_IN_EXEC ? SLOT_EXEC
                                                                : side->program->units[difference->unit].slot];
    const Source source = side->program->sources.at[side->stopped ? side->stopped->at->serial : tracer->culprit];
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
    const Stage *stage = &c->stage;
    const u32 *block = trial->geometry.block;
    u32 zeros = 0;

    restart(c, trial);
    PUSH(arena, counterexample->inputs, {"exec", arena_printf(arena, "%#" PRIx64, stage->lanes[0])});
    if (stage->source.is_kernel)
        PUSH(arena, counterexample->inputs,
             {"launch", arena_printf(arena, "workgroup (%u, %u, %u) of %ux%ux%u work-items, wave %u", trial->group[0],
                                     trial->group[1], trial->group[2], block[0], block[1], block[2], trial->wave)});
    if (stage->frame_size && !stage->original->is_entry)
        PUSH(arena, counterexample->inputs, {"frame", arena_printf(arena, "%#x", stage_frame_base(stage))});
    EACH(input, stage->reference->inputs) {
        const u32 *fixed = trial_overridden(trial, input->unit);
        zeros += fixed && !*fixed;
        if (!is_bound(c->original, input) && !(fixed && !*fixed) && counterexample->inputs.count < MOST_OVERRIDES)
            PUSH(arena, counterexample->inputs,
                 {phys_text(arena, phys_reg(input->unit, 32)),
                  lane_values(arena, c->original->waves[0], input->place, stage->lanes[0])});
    }
    for (u32 word = 0; word < MIN(words_for(stage->explicit_bytes * 8), MOST_OVERRIDES); word++) {
        zeros += !kernarg_word(stage, word);
        if (kernarg_word(stage, word))
            PUSH(arena, counterexample->inputs,
                 {arena_printf(arena, "kernarg[%u]", word * 4), arena_printf(arena, "%#x", kernarg_word(stage, word))});
    }
    if (zeros)
        PUSH(arena, counterexample->inputs, {"other inputs", "0"});
}

static const char *event_text(Arena *arena, const Side *side, const Record *record)
{
    const Inst *inst = record ? program_source(side->program, record->op).inst : NULL;

    if (!record)
        return "nothing";
    if (record_event(record)->callee)
        return arena_printf(arena, "a call to %s", record_event(record)->callee);
    return arena_printf(arena, "%s with %u register words", inst ? inst->opcode->name : "the end",
                        record_event(record)->words.count);
}

static const char *register_text(Arena *arena, const Side *side, const Difference *difference)
{
    const ObservedWord *word = difference->words[0];

    if (word->unit)
        return phys_text(arena, word->operand->phys.bits == 16 ? word->operand->phys : phys_reg(word->unit - 1U, 32));
    const Function *function = program_source(side->program, difference->records[0]->op).function;
    const char *name = operand_text(arena, function, word->operand);
    return operand_bits(function, word->operand) > 32 && !word->is_lane_bit
               ? arena_printf(arena, "word %u of %s", word->word, name)
               : name;
}

static void describe(const Comparison *c, Arena *arena, Counterexample *counterexample)
{
    static const char *const kinds[] = {
        [DIFFERS_IN_ENDING] = "termination", [DIFFERS_IN_EXEC] = "exec",     [DIFFERS_IN_EVENTS] = "events",
        [DIFFERS_IN_VALUE] = "register",     [DIFFERS_IN_MEMORY] = "memory", [DIFFERS_IN_PRESERVED] = "preserved"};
    const Difference *difference = &c->difference;
    const Side *original = c->shadow->side;

    counterexample->kind = kinds[difference->kind];
    counterexample->lane = difference->lane;
    counterexample->before.value = arena_printf(arena, "%#" PRIx64, difference->values[0]);
    counterexample->after.value = arena_printf(arena, "%#" PRIx64, difference->values[1]);
    switch (difference->kind) {
    case DIFFERS_IN_ENDING:
        counterexample->location = "the end of the function";
        counterexample->before.value = "reached";
        counterexample->after.value = arena_printf(arena, "not reached: %s", c->changed->stopped->why);
        break;
    case DIFFERS_IN_EVENTS:
        counterexample->location = "the next thing observed";
        counterexample->before.value = event_text(arena, original, difference->records[0]);
        counterexample->after.value = event_text(arena, c->changed, difference->records[1]);
        break;
    case DIFFERS_IN_MEMORY:
        counterexample->location =
            arena_printf(arena, "%s[%#" PRIx64 "]", space_name(difference->space),
                         difference->space == MEMORY_PRIVATE ? (u32)difference->address : difference->address);
        break;
    case DIFFERS_IN_PRESERVED:
        counterexample->location =
            arena_printf(arena, "callee-saved %s", phys_text(arena, phys_reg(difference->unit, 32)));
        break;
    default:
        counterexample->location =
            difference->kind == DIFFERS_IN_EXEC ? "$exec at the return" : register_text(arena, original, difference);
    }
}

void explain_failure(Comparison *c, Arena *arena, Judgement *judgement)
{
    Counterexample *counterexample = NEW(arena, Counterexample, 1);
    Trial *trial = &c->samples[THE_COUNTEREXAMPLE];
    Shrinker shrinker = {c, trial, c->difference.kind, 0};

    if (!c->options.skips_explanation) {
        shrink_lanes(&shrinker, c->difference.lane);
        shrink_values(&shrinker);
        run_trial(c, trial);
    }
    describe(c, arena, counterexample);
    list_inputs(c, arena, trial, counterexample);

    /* The same runs again leave their records where the difference points. */
    const Difference difference = c->difference;
    Side *original = c->shadow->side;
    Tracer tracer = {&difference, 1, .lane = difference.lane, .arena = arena};
    find_culprit(c->changed, &tracer, &counterexample->after);
    tracer.side = 0;
    tracer.counterexample = counterexample;
    find_culprit(original, &tracer, &counterexample->before);
    original->memory_override = &c->shadow->memory;

    counterexample->lane = tracer.lane;
    judgement->counterexample = counterexample;
    judgement->line = counterexample->after.line;
    judgement->reason = arena_printf(arena, "%s%s is %s, and was %s", counterexample->location,
                                     tracer.lane < 0 ? "" : arena_printf(arena, " in lane %d", tracer.lane),
                                     counterexample->after.value, counterexample->before.value);
}
