#include "opt/recomputing/survey.h"

#include "isa/mir/loops.h"
#include "isa/mir/query.h"
#include "opt/scheduling/motion.h"

static void note_def(Arena *arena, Survey *s, const Operand *operand)
{
    Register *reg = &s->registers[operand->index];
    const u32 place = s->places.count - 1;
    const WordRange words = words_named(&s->liveness, operand);

    if (reg->defs.count)
        reg->restarts |=
            operand->flags & IS_UNDEF || s->places.at[LAST(reg->defs)].inst->block != LAST(s->places).inst->block;
    PUSH(arena, reg->defs, place);
    for (u32 word = words.first; word < words.first + words.count; word++) {
        reg->is_rewritten |= s->made_at[word] != NOWHERE;
        s->made_at[word] = place;
    }
}

static void list_places(Arena *arena, Survey *s)
{
    enum { BITS_PER_DEPTH = 3, DEEPEST_WEIGHED = 4 };
    const u32 *depths = loop_depths(arena, &s->liveness);
    Place place = {0};

    EACH_INST(inst, s->function) {
        const u32 depth = depths[inst->block->index];
        if (!inst->prev)
            place = (Place){.weight = 1U << BITS_PER_DEPTH * MIN(depth, DEEPEST_WEIGHED),
                            .block_start = s->places.count,
                            .is_in_loop = depth,
                            .is_in_fixed_order = block_keeps_its_order(inst->block)};
        if (!inst->prev || inst_writes_exec(inst->prev) || inst->prev->opcode->traits & CALLS)
            place.span = s->places.count;
        place.inst = inst;
        PUSH(arena, s->places, place);
        s->changes_exec |= inst_writes_exec(inst);
        s->changes_mode |= inst->opcode->traits & (WRITES_MODE | CALLS) || inst->opcode->id == OP_UNKNOWN;
        EACH_OPERAND(operand, inst) {
            if (operand->kind != OPERAND_VIRTUAL)
                continue;
            if (operand_defines(operand))
                note_def(arena, s, operand);
            else if (!(inst->opcode->traits & DEBUG_INFO))
                PUSH(arena, s->registers[operand->index].uses, {s->places.count - 1, operand});
        }
    }
}

/* Whether an instruction that is not one of its writes reads it between them. */
static bool is_read_unfinished(const Register *reg)
{
    const u32 *def = reg->defs.at;

    EACH(use, reg->uses) {
        if (use->place < reg->defs.at[0] || use->place > LAST(reg->defs))
            continue;
        while (*def < use->place)
            def++;
        if (*def != use->place)
            return true;
    }
    return false;
}

static void forget_changing_words(Survey *s)
{
    const Liveness *liveness = &s->liveness;

    EACH(word, liveness->live_in[0])
        s->made_at[*word] = NOWHERE;
    for (u32 vreg = 0; vreg < s->function->vregs.count; vreg++) {
        const Register *reg = &s->registers[vreg];
        const u32 first = liveness->first_word[vreg], end = liveness->first_word[vreg + 1];
        bool changes = reg->restarts || (reg->is_rewritten && is_read_unfinished(reg));
        if (!changes && !reg->is_rewritten)
            continue;
        for (u32 word = first; word < end; word++)
            changes |= s->walk.weight[word] && s->made_at[word] == NOWHERE;
        for (u32 word = first; word < end; word++)
            s->made_at[word] = changes ? NOWHERE : LAST(reg->defs);
    }
}

typedef struct {
    Survey *survey;
    u32 place;
    u32 peaks_left;
} Cursor;

static void note_load(void *context, const Inst *inst, Pressure pressure, const u64 *live)
{
    Cursor *cursor = context;
    Place *places = cursor->survey->places.at;

    while (places[--cursor->place].inst != inst)
        continue;
    places[cursor->place].load = load_of(pressure);
    (void)live;
}

static void follow_scc(Survey *s)
{
    bool is_live = false;

    for (u32 index = s->places.count; index--;) {
        Place *place = &s->places.at[index];
        if (!place->inst->next) {
            is_live = false;
            EACH(word, s->liveness.live_out[place->inst->block->index])
                is_live |= *word == UNIT_SCC;
        }
        place->scc_is_live_after = is_live;
        bool reads = place->inst->opcode->traits & READS_SCC;
        EACH_OPERAND(operand, place->inst) {
            const bool names_it = operand_covers(operand, UNIT_SCC) || operand_covers(operand, UNIT_SRC_SCC);
            reads |= names_it && operand_reads(operand);
            if (names_it && operand_defines(operand) && !inst_is(place->inst, OP_BUNDLE))
                is_live = false;
        }
        is_live |= reads;
        place->scc_is_live_before = is_live;
    }
}

static void spread_crowding(Arena *arena, Survey *s, const u8 *is_crowded)
{
    const Function *function = s->function;
    Indexes pending = {0};

    for (u32 block = 0; block < function->blocks.count; block++)
        if (is_crowded[block])
            PUSH(arena, pending, block);
    while (pending.count) {
        const u32 block = pending.at[--pending.count];
        const u8 files = is_crowded[block] | s->follows_crowding[block];
        const Indexes successors = block_successors(arena, function, function->blocks.at[block]);
        EACH(successor, successors) {
            if (!(files & ~s->follows_crowding[*successor]))
                continue;
            s->follows_crowding[*successor] |= files;
            PUSH(arena, pending, *successor);
        }
    }
}

static void count_crowding(Arena *arena, Survey *s)
{
    u8 *is_crowded = NEW(arena, u8, s->function->blocks.count);
    Load crowded = {0};

    EACH(place, s->places) {
        place->crowded = crowded;
        s->total_excess += (u64)load_excess(place->load, s->limit);
        for (u32 file = 0; file < LOAD_FILES; file++) {
            if (place->load[file] <= s->limit[file])
                continue;
            crowded[file]++;
            is_crowded[place->inst->block->index] |= (u8)(1U << file);
        }
    }
    spread_crowding(arena, s, is_crowded);
}

/* The worst place of each of so many equal shares of those that are over the limit. */
static void choose_peaks(Survey *s)
{
    u32 count = 0, seen = 0;
    i32 worst[MOST_PEAKS] = {0};

    EACH(place, s->places)
        count += load_excess(place->load, s->limit) > 0;
    s->peak_count = MIN(count, (u32)MOST_PEAKS);
    for (u32 index = 0; seen < count; index++) {
        const i32 excess = load_excess(s->places.at[index].load, s->limit);
        if (!excess)
            continue;
        const u64 share = (u64)seen++ * s->peak_count / count;
        if (excess > worst[share])
            worst[share] = excess, s->peak_places[share] = index;
    }
}

static void note_live_words(void *context, const Inst *inst, Pressure pressure, const u64 *live)
{
    Cursor *cursor = context;
    Survey *s = cursor->survey;

    if (!cursor->peaks_left || s->places.at[s->peak_places[cursor->peaks_left - 1]].inst != inst)
        return;
    const u64 peak = 1ULL << --cursor->peaks_left;
    for (u32 chunk = 0; chunk * 64 < s->liveness.word_count; chunk++)
        EACH_BIT(bit, live[chunk])
            s->live_at[(u64)chunk * 64 + bit] |= peak;
    (void)pressure;
}

void survey_take(Arena *arena, Survey *s, Function *function, Load limit)
{
    *s = (Survey){function, limit, liveness_compute(arena, function)};
    s->walk = pressure_walk_new(arena, &s->liveness, IN_HALVES);
    s->registers = NEW(arena, Register, function->vregs.count);
    s->made_at = memset(NEW(arena, u32, s->liveness.word_count), UINT8_MAX, s->liveness.word_count * sizeof(u32));
    s->follows_crowding = NEW(arena, u8, function->blocks.count);
    s->live_at = NEW(arena, u64, s->liveness.word_count);
    list_places(arena, s);
    pressure_walk_all(&s->walk, note_load, &(Cursor){s, s->places.count});
    count_crowding(arena, s);
    if (!s->total_excess)
        return;
    forget_changing_words(s);
    follow_scc(s);
    choose_peaks(s);
    pressure_walk_all(&s->walk, note_live_words, &(Cursor){s, .peaks_left = s->peak_count});
}
