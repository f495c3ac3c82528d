/* Values of the two sides are paired by agreeing on other trials. From the wrong output, the search goes back through
 * the original to the first value whose twin is wrong in the counterexample. */
#include "sim/verify/divergence.h"

#include "sim/verify/comparison.h"
#include "sim/verify/series.h"

enum {
    MOST_FEEDERS = 16,
    MOST_VISITS = 512,
    MOST_TRIALS = 96,
    LEAST_PASSING_TRIALS = 4, /* with fewer, the failing ones have to pair what they can */
};

typedef struct {
    Indexes feeders; /* serials, as the counterexample ran */
    Fate fate;
    bool has_fate, is_visited;
} Node;

typedef struct {
    Comparison *comparison;
    Arena arena;
    SeriesLog logs[2];
    Side *sides[2];
    Node *nodes;  /* by the original's serials */
    u32 *writers; /* the serial that last wrote each of its slots */
    Slots slots;
    u32 visits;
} Search;

static void add_feeder(Search *search, Indexes *feeders, u32 serial)
{
    EACH(known, *feeders)
        if (*known == serial)
            return;
    if (feeders->count < MOST_FEEDERS)
        PUSH(&search->arena, *feeders, serial);
}

static const Step *link_step(void *context, Wave *wave, const Step *step)
{
    Search *search = context;

    step_list_reads(&search->arena, step, wave->lanes, &search->slots);
    EACH(slot, search->slots) {
        const u32 writer = search->writers[*slot];
        const bool is_mask = *slot == step->mask || *slot == step->mask + 1;
        if (writer && writer != step->serial && !is_mask)
            add_feeder(search, &search->nodes[step->serial].feeders, writer);
    }
    step_list_writes(&search->arena, step, &search->slots);
    EACH(slot, search->slots)
        search->writers[*slot] = step->serial;
    return step_run(wave, step);
}

/* The original has just run plainly on the trial. */
static void watch(Search *search, u32 wave, const u32 *lanes, u32 first_probe)
{
    for (u32 i = 0; i < COUNT(search->sides); i++) {
        SeriesLog *log = &search->logs[i];
        log->wave = wave;
        memcpy(log->lanes, lanes, sizeof log->lanes);
        log->first_probe = first_probe;
        search->sides[i]->step_limit = patience_after(search->comparison->original->steps);
        side_run(search->sides[i]);
    }
}

/* Returns how many trials were watched. */
static u32 watch_trials(Search *search, bool takes_failing)
{
    Comparison *c = search->comparison;
    TrialSource *source = all_sources(&search->arena, &c->setup, &c->flow, false);
    const u64 last_work = c->work + (u64)LEAST_BUDGET * WORK_PER_TRIAL;
    u32 watched = 0;

    for (u32 i = 0; i < MOST_TRIALS && watched * LANES_PER_TRIAL < PROBES && c->work < last_work; i++) {
        const Trial *trial = source->next(source);
        if (!trial)
            break;
        const Outcome outcome = run_both(c, trial);
        if (outcome.lanes && (outcome_counts(&outcome) || (takes_failing && outcome.result == TRIAL_FAILS))) {
            const u32 ends[LANES_PER_TRIAL] = {(u32)__builtin_ctzll(outcome.lanes),
                                               MAX_LANES - 1 - (u32)__builtin_clzll(outcome.lanes)};
            watch(search, 0, ends, watched++ * LANES_PER_TRIAL);
        }
        if (source->learn)
            source->learn(source, &outcome);
    }
    return watched;
}

static void watch_counterexample(Search *search, i32 failing_lane)
{
    Comparison *c = search->comparison;
    const u32 wave = c->difference.spots[0].wave;

    run_original(c, &c->samples[THE_COUNTEREXAMPLE]);
    const u64 active = c->setup.lanes[wave] ?: 1;
    const u32 lane = failing_lane < 0 ? (u32)__builtin_ctzll(active) : (u32)failing_lane;
    search->sides[0]->follower = (Follower){search, link_step};
    watch(search, wave, (u32[LANES_PER_TRIAL]){lane, lane}, PROBES);
    search->sides[0]->follower = (Follower){0};
}

static Fate fate_at(const Search *search, u32 serial)
{
    Node *node = &search->nodes[serial];

    if (!node->has_fate)
        node->fate = fate_of(&search->logs[0], serial, &search->logs[1]);
    node->has_fate = true;
    return node->fate;
}

/* Returns whether the search goes on to it: the new code lacks its value, and it has not been there. */
static bool enters(Search *search, u32 serial)
{
    Node *node = &search->nodes[serial];

    if (node->is_visited || search->visits == MOST_VISITS)
        return false;
    node->is_visited = true;
    search->visits++;
    return fate_at(search, serial) != FATE_KEPT;
}

static void forget_visits(Search *search)
{
    for (u32 serial = 0; serial < search->comparison->programs[0]->sources.count; serial++)
        search->nodes[serial].is_visited = false;
    search->visits = 0;
}

/* 0 where there is none. */
static u32 first_broken(Search *search, u32 serial)
{
    EACH(feeder, search->nodes[serial].feeders) {
        const u32 earlier = enters(search, *feeder) ? first_broken(search, *feeder) : 0;
        if (earlier)
            return earlier;
    }
    return fate_at(search, serial) == FATE_BROKEN ? serial : 0;
}

static Source source_at(const Search *search, u32 serial)
{
    return search->comparison->programs[0]->sources.at[serial];
}

static const Inst *inst_at(const Search *search, u32 serial) { return source_at(search, serial).inst; }

static bool is_free(const Inst *inst)
{
    if (!inst || !inst->results || inst->opcode->traits & FOLDS_AWAY)
        return true;
    return inst->opcode->row->family == FAMILY_SPECIAL && inst->opcode->row->cost == COST_FREE;
}

static bool has_constant_index(Source source)
{
    const Operand *index = &source.inst->operands[source.inst->explicit_count - 1];

    EACH_INST(inst, source.function)
        if (inst_is(inst, OP_G_CONSTANT) && index->kind == OPERAND_VIRTUAL && inst->operands[0].index == index->index)
            return true;
    return false;
}

/* Tests of one bug differ in these: widths, signs and vectors. */
static bool only_carries(Source source)
{
    static const OperationId carriers[] = {OP_G_TRUNC,   OP_G_ZEXT,    OP_G_SEXT,     OP_G_ANYEXT,
                                           OP_G_FNEG,    OP_G_FABS,    OP_G_PTRTOINT, OP_G_INTTOPTR,
                                           OP_V_MOV_B32, OP_S_MOV_B32, OP_S_MOV_B64,  OP_G_SHUFFLE_VECTOR};

    if (is_free(source.inst))
        return true;
    if (inst_is(source.inst, OP_G_EXTRACT_VECTOR_ELT) || inst_is(source.inst, OP_G_INSERT_VECTOR_ELT))
        return has_constant_index(source);
    for (u32 i = 0; i < COUNT(carriers); i++)
        if (inst_is(source.inst, carriers[i]))
            return true;
    return false;
}

static bool is_access(const Inst *inst) { return inst->memory || opcode_is_memory(inst->opcode); }

/* The nearest instructions at or before `serial` that compute, and whose values the new code lacks. */
static void list_computing(Search *search, u32 serial, Indexes *found)
{
    if (!only_carries(source_at(search, serial))) {
        PUSH(&search->arena, *found, serial);
        return;
    }
    EACH(feeder, search->nodes[serial].feeders)
        if (enters(search, *feeder))
            list_computing(search, *feeder, found);
}

static const char *name_at(const Search *search, u32 serial)
{
    const Inst *inst = inst_at(search, serial);

    return inst_intrinsic(inst) ? inst_intrinsic(inst)->name : inst->opcode->row->name;
}

static void insert_sorted(Arena *arena, Strings *names, const char *name)
{
    u32 place = 0;

    while (place < names->count && strcmp(names->at[place], name) < 0)
        place++;
    if (place < names->count && equals(names->at[place], name))
        return;
    PUSH(arena, *names, name);
    memmove(names->at + place + 1, names->at + place, (names->count - 1 - place) * sizeof *names->at);
    names->at[place] = name;
}

/* An intrinsic is rare enough to name a bug alone, and an address is made in too many ways to name one. */
static Divergence divergence_at(Search *search, Arena *arena, u32 root)
{
    const Inst *inst = inst_at(search, root);
    Divergence divergence = {name_at(search, root)};
    Indexes found = {0};

    if (inst_intrinsic(inst) || is_access(inst))
        return divergence;
    forget_visits(search);
    EACH(feeder, search->nodes[root].feeders)
        if (enters(search, *feeder))
            list_computing(search, *feeder, &found);
    EACH(serial, found) {
        if (is_access(inst_at(search, *serial)) || !search->nodes[*serial].feeders.count)
            continue;
        if (inst_intrinsic(inst_at(search, *serial)))
            return (Divergence){name_at(search, *serial)};
        insert_sorted(arena, &divergence.merged, name_at(search, *serial));
    }
    return divergence;
}

/* Where nothing computes on the way back to the kept values, what carries them is at fault. */
static u32 first_carrier(Search *search, u32 serial)
{
    if (!is_free(inst_at(search, serial)))
        return serial;
    EACH(feeder, search->nodes[serial].feeders) {
        const u32 earlier = enters(search, *feeder) ? first_carrier(search, *feeder) : 0;
        if (earlier)
            return earlier;
    }
    return 0;
}

static Divergence trace_back(Search *search, Arena *arena, u32 output)
{
    Indexes roots = {0};

    if (fate_at(search, output) == FATE_KEPT && series_varies(&search->logs[0], output))
        return (Divergence){0};
    const u32 broken = first_broken(search, output) ?: output;
    forget_visits(search);
    list_computing(search, broken, &roots);
    if (roots.count)
        return divergence_at(search, arena, roots.at[0]);
    forget_visits(search);
    const u32 carrier = first_carrier(search, broken);
    return (Divergence){carrier ? name_at(search, carrier) : NULL};
}

static bool has_all_results(const Search *search) { return !search->logs[0].overflowed && !search->logs[1].overflowed; }

static bool is_wrong_value(DifferenceKind kind)
{
    return kind == DIFFERS_IN_VALUE || kind == DIFFERS_IN_MEMORY || kind == DIFFERS_IN_POISON;
}

Divergence find_divergence(Comparison *c, Arena *arena, const Counterexample *counterexample)
{
    const Program *original = c->programs[0];
    Search search = {c};

    if (!is_wrong_value(c->difference.kind) || !original->sources.at[c->culprit].inst ||
        original->sources.count > MOST_SERIES)
        return (Divergence){0};
    search.nodes = NEW(&search.arena, Node, original->sources.count);
    search.writers = NEW(&search.arena, u32, original->slot_count);
    for (u32 i = 0; i < COUNT(search.sides); i++) {
        Observers observers = {0};
        search.logs[i] = series_log(&search.arena, c->programs[i]);
        observers_add(&observers, series_observer(&search.logs[i]));
        search.sides[i] = new_side(c, i ? RUN_NEW : RUN_ORIGINAL, &observers);
    }
    watch_counterexample(&search, counterexample->lane);
    if (has_all_results(&search) && watch_trials(&search, false) < LEAST_PASSING_TRIALS)
        watch_trials(&search, true);

    const Divergence divergence = has_all_results(&search) ? trace_back(&search, arena, c->culprit) : (Divergence){0};
    for (u32 i = 0; i < COUNT(search.sides); i++)
        side_free(search.sides[i]);
    arena_free(&search.arena);
    return divergence;
}
