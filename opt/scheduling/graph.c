#include "opt/scheduling/graph.h"

#include "isa/mir/query.h"
#include "opt/scheduling/motion.h"

enum { NONE = UINT32_MAX };

/* Who last wrote a half of a word, or a kind of storage, and who has read it since. */
typedef struct {
    u32 writer;
    Indexes readers;
    bool writer_is_dead;
} History;

typedef struct {
    u32 region; /* for which the rest holds */
    History halves[HALVES_PER_WORD];
    u32 value;
    u32 started_by; /* the `undef` write of another part, until the word is written itself */
} Word;

struct GraphBuilder {
    const PressureWalk *walk;
    Word *words;
    u32 *named_in; /* for each virtual register, the last region that named it */
    u32 serial;

    Region *region;
    u32 node; /* the one being added */
    Indexes touched_words;
    History storages[STORAGES], fences;
};

GraphBuilder *graph_builder_new(Arena *arena, const PressureWalk *walk)
{
    GraphBuilder *builder = NEW(arena, GraphBuilder, 1);

    *builder = (GraphBuilder){walk, NEW(arena, Word, walk->liveness->word_count),
                              NEW(arena, u32, walk->liveness->function->vregs.count)};
    return builder;
}

static Word *word_at(GraphBuilder *b, u32 index)
{
    Word *word = &b->words[index];

    if (word->region != b->serial) {
        *word = (Word){b->serial, {{NONE}, {NONE}}, NONE, NONE};
        PUSH(&b->region->arena, b->touched_words, index);
    }
    return word;
}

static void depend(GraphBuilder *b, u32 earlier, bool needs_result)
{
    Region *region = b->region;

    if (earlier == NONE || earlier == b->node)
        return;
    Node *from = &region->nodes.at[earlier];
    const u32 latency = needs_result ? from->cost.latency : 0;
    if (from->toward[BOTTOM].count && LAST(from->toward[BOTTOM]).node == b->node) {
        LAST(from->toward[BOTTOM]).latency = MAX(LAST(from->toward[BOTTOM]).latency, latency);
        return;
    }
    PUSH(&region->arena, from->toward[BOTTOM], {b->node, latency});
    PUSH(&region->arena, region->nodes.at[b->node].toward[TOP], {earlier});
}

static void note_read(GraphBuilder *b, History *history, bool needs_result)
{
    depend(b, history->writer, needs_result);
    PUSH(&b->region->arena, history->readers, b->node);
}

static void note_write(GraphBuilder *b, History *history)
{
    depend(b, history->writer, false);
    EACH(reader, history->readers)
        depend(b, *reader, false);
    history->writer = b->node;
    history->writer_is_dead = false;
    history->readers.count = 0;
}

/* Writes that nothing reads, as most of SCC's are, may pass each other: all but the first count as readers. */
static void note_dead_write(GraphBuilder *b, History *history)
{
    if (history->writer_is_dead) {
        note_read(b, history, false);
    } else {
        note_write(b, history);
        history->writer_is_dead = true;
    }
}

static void touch(GraphBuilder *b, u32 value, u32 node, bool is_held)
{
    Region *region = b->region;
    Indexes *nodes = &region->values.at[value].nodes;
    Node *toucher = &region->nodes.at[node];

    if (!nodes->count || LAST(*nodes) != node) {
        PUSH(&region->arena, *nodes, node);
        PUSH(&region->arena, toucher->touches, {value, is_held});
        return;
    }
    EACH(earlier, toucher->touches)
        if (earlier->value == value)
            earlier->is_held |= is_held;
}

static u32 new_value(GraphBuilder *b, u32 word, bool is_live_at_top)
{
    Value value = {.is_live_at[TOP] = is_live_at_top};

    value.load[load_index(b->walk->file[word])] = b->walk->weight[word];
    PUSH(&b->region->arena, b->region->values, value);
    return b->region->values.count - 1;
}

/* Which halves of its words an operand names, as bits. */
static u32 halves_named(const Operand *operand)
{
    if (operand->kind == OPERAND_VIRTUAL && operand->sub.bits == 16)
        return operand->sub.offset % 32 ? 2 : 1;
    return 3;
}

static void read_word(GraphBuilder *b, u32 index, u32 halves, bool is_held)
{
    Word *word = word_at(b, index);

    EACH_BIT(half, halves) {
        if (word->halves[half].writer == NONE)
            depend(b, word->started_by, false);
        note_read(b, &word->halves[half], true);
    }
    if (!b->walk->weight[index])
        return;
    if (word->value == NONE) {
        word->value = new_value(b, index, word->started_by == NONE);
        if (word->started_by != NONE)
            touch(b, word->value, word->started_by, true);
    }
    touch(b, word->value, b->node, is_held);
}

static void write_value(GraphBuilder *b, u32 index, bool kills)
{
    Word *word = word_at(b, index);

    if (!b->walk->weight[index])
        return;
    const bool updates = word->value != NONE && LAST(b->region->values.at[word->value].nodes) == b->node;
    if (word->value == NONE || (kills && !updates))
        word->value = new_value(b, index, !kills && word->started_by == NONE);
    touch(b, word->value, b->node, true);
}

/* An `undef` write ends the life of the whole register. Where that is the region's first word of it, the parts may be
 * written in any order. */
static void start_register(GraphBuilder *b, Operand *operand)
{
    const WordRange all = words_killed(b->walk->liveness, operand);
    const bool is_first = b->named_in[operand->index] != b->serial;

    if (is_first)
        PUSH(&b->region->arena, b->region->starts, operand);
    for (u32 index = all.first; index < all.first + all.count; index++) {
        Word *word = word_at(b, index);
        word->started_by = b->node;
        word->value = NONE;
        if (is_first)
            continue;
        for (u32 half = 0; half < HALVES_PER_WORD; half++)
            note_write(b, &word->halves[half]);
    }
}

static void write_operand(GraphBuilder *b, Operand *operand, bool is_dead)
{
    const WordRange named = words_named(b->walk->liveness, operand);
    const bool starts = operand->kind == OPERAND_VIRTUAL && operand->flags & IS_UNDEF;
    const bool kills = words_killed(b->walk->liveness, operand).count;

    if (operand_covers(operand, UNIT_NULL))
        return;
    if (starts)
        start_register(b, operand);
    for (u32 index = named.first; index < named.first + named.count; index++) {
        EACH_BIT(half, halves_named(operand)) {
            if (is_dead)
                note_dead_write(b, &word_at(b, index)->halves[half]);
            else
                note_write(b, &word_at(b, index)->halves[half]);
        }
        write_value(b, index, kills);
    }
}

static void note_named(GraphBuilder *b, const Operand *operand)
{
    if (operand->kind == OPERAND_VIRTUAL)
        b->named_in[operand->index] = b->serial;
}

static void add_registers(GraphBuilder *b, const Inst *inst, bool scc_is_read)
{
    const bool clobbers_early = inst_clobbers_early(inst);

    EACH_OPERAND(operand, inst) {
        const WordRange read = words_read(b->walk->liveness, inst, operand);
        const bool never_changes = operand_covers(operand, UNIT_EXEC) || operand_covers(operand, UNIT_MODE);
        if (!read.count || never_changes)
            continue;
        note_named(b, operand);
        for (u32 index = read.first; index < read.first + read.count; index++)
            read_word(b, index, halves_named(operand), clobbers_early);
    }
    EACH_OPERAND(operand, inst) {
        if (!operand_defines(operand))
            continue;
        write_operand(b, operand, operand_covers(operand, UNIT_SCC) && operand->flags & IS_DEAD && !scc_is_read);
        note_named(b, operand);
    }
}

/* Whoever waits at a fence waits for LDS, and other memory may still be under way. */
static void add_fence(GraphBuilder *b)
{
    EACH(access, b->fences.readers)
        depend(b, *access, b->region->nodes.at[*access].unit == COST_LDS);
    note_write(b, &b->fences);
    for (Storage storage = 0; storage < STORAGES; storage++)
        b->storages[storage] = (History){NONE};
}

static void add_memory(GraphBuilder *b, const Inst *inst)
{
    const Motion motion = motion_of(inst);

    if (motion == MOVES_FREELY)
        return;
    if (motion == MOVES_AS_FENCE) {
        add_fence(b);
        return;
    }
    note_read(b, &b->fences, false);
    for (Storage storage = 0; storage < STORAGES; storage++) {
        if (motion == MOVES_AS_LOAD && may_access(inst, storage))
            note_read(b, &b->storages[storage], false);
        else if (motion == MOVES_AS_STORE && may_access(inst, storage))
            note_write(b, &b->storages[storage]);
    }
}

static Node node_of(const Function *function, Inst *inst)
{
    const Parameters *parameters = parameters_for(function->target);
    const Operation *row = inst->opcode->row;
    const u8 unit = inst_is(inst, OP_COPY) ? COST_VALU : row->cost;
    Node node = {inst, inst, .cost = parameters->costs[unit], .unit = unit};

    if (unit == COST_MATRIX)
        node.cost = matrix_cost(function->target, row, inst_field(inst, ROLE_CBSZ), inst_field(inst, ROLE_BLGP));
    if (unit == COST_VMEM)
        node.cost.latency = parameters->l2_latency;
    return node;
}

/* For each node, whether what it leaves in SCC is read. A `dead` flag alone is not trusted. */
static const bool *find_scc_readers(Region *region, bool is_live)
{
    bool *is_read = NEW(&region->arena, bool, region->nodes.count);

    for (u32 node = region->nodes.count; node--;) {
        bool reads = false, writes = false;
        EACH_OPERAND(operand, region->nodes.at[node].inst) {
            reads |= operand_covers(operand, UNIT_SCC) && operand_reads(operand);
            writes |= operand_covers(operand, UNIT_SCC) && operand_defines(operand);
        }
        is_read[node] = is_live;
        is_live = reads || (is_live && !writes);
    }
    return is_read;
}

static void close_values(const GraphBuilder *b, const u64 *live_below, Load below)
{
    Region *region = b->region;

    EACH(word, b->touched_words)
        if (b->words[*word].value != NONE && bit_test(live_below, *word))
            region->values.at[b->words[*word].value].is_live_at[BOTTOM] = true;
    region->load_at[TOP] = region->load_at[BOTTOM] = below;
    EACH(value, region->values) {
        if (value->is_live_at[TOP])
            region->load_at[TOP] += value->load;
        if (value->is_live_at[BOTTOM])
            region->load_at[TOP] -= value->load;
    }
}

Region graph_build(GraphBuilder *b, Inst *first, const Inst *last, const u64 *live_below, Load below)
{
    Region region = {0};

    *b = (GraphBuilder){b->walk,         b->words, b->named_in, b->serial + 1, &region, .storages = {{NONE}, {NONE}},
                        .fences = {NONE}};
    for (Inst *inst = first; inst != last->next; inst = inst->next) {
        if (inst->opcode->traits & DEBUG_INFO && region.nodes.count)
            LAST(region.nodes).last = inst;
        else
            PUSH(&region.arena, region.nodes, node_of(b->walk->liveness->function, inst));
    }
    const bool *scc_is_read = find_scc_readers(&region, bit_test(live_below, UNIT_SCC));
    for (b->node = 0; b->node < region.nodes.count; b->node++) {
        const Inst *inst = region.nodes.at[b->node].inst;
        add_registers(b, inst, scc_is_read[b->node]);
        add_memory(b, inst);
    }
    close_values(b, live_below, below);
    b->region = NULL;
    return region;
}
