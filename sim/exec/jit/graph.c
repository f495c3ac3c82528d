/* Turns a run into nodes, each a stencil with the values at its ports.
 *
 * All lanes are computed, and the run's mask applies only where a row is stored. So a row that was written under the
 * mask is partial from then on: its other lanes are right in memory, but not in the value.
 */
#include "sim/exec/jit/run.h"

#include <limits.h>

/* A step mostly waits for the one before it. The strips take turns, so that the host has other work meanwhile. */
enum { STEPS_OF_TURN = 2 };
/* Two words of each operand and result, and the run's mask. */
enum { MOST_ROWS = LONGEST_RUN * (STEP_SOURCES + 1) * 2 + 1 };

/* Or a mask, which has only `whole_store`. */
typedef struct {
    u32 slot;
    Value value;
    bool is_partial;
    Node *whole_store, *masked_store; /* the last of each */
} Row;

/* For one strip. */
typedef struct {
    const Run *run;
    const Plumbing *plumbing;
    const StripPlumbing *own;
    Graph *graph;
    Row *rows;
    u32 row_count;
    u32 strip;
    u16 step;
    u32 mask_in_port, held_mask; /* their slots, plus one */
    bool has_lanes;
    bool reads_partial; /* the present step does */
} Builder;

static u32 scalar_distance(const Builder *builder, u32 slot)
{
    return (slot << builder->run->spread) * (u32)sizeof(u32);
}

static u32 row_distance(const Builder *builder, u32 slot)
{
    return scalar_distance(builder, slot) + builder->strip * STENCIL_LANES * (u32)sizeof(u32);
}

static u32 mask_distance(const Builder *builder, u32 slot)
{
    return scalar_distance(builder, slot) + builder->strip * STENCIL_LANES / CHAR_BIT;
}

static Node *add_node(const Builder *builder, Node node)
{
    Graph *graph = builder->graph;

    node.step = builder->step;
    for (Port port = PORT_RESULT; port < PORT_COUNT; port++)
        node.ports[port] = value_of(graph->count, port);
    graph->nodes[graph->count] = node;
    return &graph->nodes[graph->count++];
}

/* For plumbing that gives the same each time. */
static Value shared_value(const Builder *builder, Stencil *stencil, Value first, Value second, u32 hole)
{
    const Graph *graph = builder->graph;
    const Snippet *snippet = snippet_of(builder->run->snippets, stencil);
    const Node *earliest = first ? giver_of(graph, MAX(first, second)) : graph->nodes;

    for (const Node *node = earliest; node < graph->nodes + graph->count; node++)
        if (node->snippet == snippet && node->hole == hole && node->ports[0] == first && node->ports[1] == second)
            return node->ports[PORT_RESULT];
    return add_node(builder, (Node){snippet, {first, second}, hole, snippet->scratch})->ports[PORT_RESULT];
}

/* For plumbing that writes no vector register. */
static Node *add_effect(const Builder *builder, Stencil *stencil, Value value, u32 distance)
{
    return add_node(builder,
                    (Node){snippet_of(builder->run->snippets, stencil), {value}, distance, .has_effect = true});
}

static Row *row_of(Builder *builder, u32 slot)
{
    Row *row = builder->rows;

    while (row < builder->rows + builder->row_count && row->slot != slot)
        row++;
    if (row == builder->rows + builder->row_count)
        builder->rows[builder->row_count++] = (Row){slot};
    return row;
}

static Value read_word(Builder *builder, OperandShape shape, u32 slot)
{
    const Plumbing *plumbing = builder->plumbing;

    if (slot == SLOT_ZERO || shape == SHAPE_NONE)
        return shared_value(builder, plumbing->zero, 0, 0, 0);
    if (shape == SHAPE_SCALAR)
        return shared_value(builder, plumbing->load_scalar, 0, 0, scalar_distance(builder, slot));

    Row *row = row_of(builder, slot);
    builder->reads_partial |= row->is_partial;
    row->value = row->value ?: shared_value(builder, plumbing->load_row, 0, 0, row_distance(builder, slot));
    return row->value;
}

static void read_joined(Builder *builder, OperandShape shape, const u32 *slots, Value *joined)
{
    const Plumbing *plumbing = builder->plumbing;
    const Value low = read_word(builder, shape, slots[0]), high = read_word(builder, shape, slots[1]);
    const Node *of_low = giver_of(builder->graph, low), *of_high = giver_of(builder->graph, high);
    const bool was_joined = of_low->snippet->stencil == plumbing->split[0] &&
                            of_high->snippet->stencil == plumbing->split[1] && of_low->ports[0] == of_high->ports[0];
    const bool is_uniform = shape != SHAPE_ROW || (slots[0] == SLOT_ZERO && slots[1] == SLOT_ZERO);

    for (u32 half = 0; half < 2; half++) {
        Stencil *join = plumbing->join[is_uniform ? 0 : half];
        joined[half] = was_joined ? of_low->ports[half] : shared_value(builder, join, low, high, 0);
    }
}

/* The store that it reads is then needed. */
static void load_mask(Builder *builder, Stencil *stencil, u32 slot)
{
    Row *row = row_of(builder, slot);

    if (row->whole_store)
        row->whole_store->has_effect = true;
    row->whole_store = NULL;
    add_effect(builder, stencil, 0, mask_distance(builder, slot));
}

static void read_mask(Builder *builder, u32 slot)
{
    if (builder->mask_in_port == slot + 1)
        return;
    if (builder->held_mask == slot + 1)
        add_effect(builder, builder->own->take_held, 0, 0);
    else
        load_mask(builder, builder->plumbing->load_mask, slot);
    builder->mask_in_port = slot + 1;
}

/* To an operand that is a float's value, all NaNs are alike. */
static Value unsettled(const Builder *builder, Value value, LaneType type)
{
    const Node *giver = giver_of(builder->graph, value);
    const bool is_settling = (type == LANE_F32 && giver->snippet->stencil == builder->plumbing->settle_f32) ||
                             (type == LANE_F64 && giver->snippet->stencil == builder->plumbing->settle_f64);

    return is_settling ? giver->ports[PORT_A] : value;
}

static void read_operand(Builder *builder, const RunStep *taken, u32 source, Value *values)
{
    const u32 *slots = taken->step->src[source];
    const LaneType type = lane_of(taken->step->lane_function)->operands[source];

    if (taken->is_joined)
        read_joined(builder, taken->operands[source], slots, values);
    else
        values[0] = read_word(builder, taken->operands[source], slots[0]);
    for (u32 half = 0; half <= taken->is_joined; half++)
        values[half] = unsettled(builder, values[half], type);
}

static void read_operands(Builder *builder, const RunStep *taken, Value *ports)
{
    for (u32 source = 0; source < STEP_SOURCES; source++) {
        const Port port = PORT_A + source * OPERAND_PORTS;
        if (taken->operands[source] == SHAPE_MASK)
            read_mask(builder, taken->step->src[source][0]);
        else if (taken->snippet->ports >> port & low_bits(OPERAND_PORTS))
            read_operand(builder, taken, source, ports + port);
    }
    if (taken->snippet->ports >> PORT_K & 1)
        ports[PORT_K] = shared_value(builder, builder->plumbing->load_constant, 0, 0, taken->step->k);
}

static void replace_store(Node **last, Node *store)
{
    if (*last)
        (*last)->has_effect = false;
    *last = store;
}

static void write_row(Builder *builder, const RunStep *taken, u32 word, Value value)
{
    const bool is_masked = taken->mask != SLOT_ALL;
    Row *row = row_of(builder, taken->step->dst[word]);
    Stencil *stencil = is_masked ? builder->own->store_row_in_lanes : builder->plumbing->store_row;

    row->value = value;
    row->is_partial = is_masked ? !taken->step->may_ignore_mask : builder->reads_partial;
    if (taken->last_reads[word] < builder->run->end)
        return;

    Node *store = add_effect(builder, stencil, value, row_distance(builder, row->slot));
    replace_store(&row->masked_store, is_masked ? store : NULL);
    if (!is_masked) {
        replace_store(&row->whole_store, store);
        store->spoils_lanes = row->is_partial;
    }
}

static void write_rows(Builder *builder, const RunStep *taken, const Node *node)
{
    Value results[NODE_RESULTS] = {node->ports[PORT_RESULT], node->ports[PORT_SECOND_RESULT]};

    for (u32 half = 0; taken->settle && half <= taken->is_joined; half++)
        results[half] = shared_value(builder, taken->settle, results[half], 0, 0);
    if (!taken->is_joined) {
        write_row(builder, taken, 0, results[0]);
        return;
    }
    for (u32 word = 0; word < step_result_words(taken->step); word++)
        write_row(builder, taken, word,
                  shared_value(builder, builder->plumbing->split[word], results[0], results[1], 0));
}

static void store_held_mask(Builder *builder, const RunStep *taken)
{
    const u32 slot = taken->step->dst[0];
    Node *store = add_effect(builder, builder->own->store_held, 0, mask_distance(builder, slot));

    store->has_effect = MAX(taken->last_reads[0], taken->step->dst[1] ? taken->last_reads[1] : 0) >= builder->run->end;
    replace_store(&row_of(builder, slot)->whole_store, store);
    builder->held_mask = slot + 1;
    if (builder->mask_in_port == slot + 1)
        builder->mask_in_port = 0;
}

static void write_mask(Builder *builder, const RunStep *taken)
{
    const bool is_masked = taken->mask != SLOT_ALL;
    Node *hold = add_effect(builder, is_masked ? builder->own->hold_result_in_lanes : builder->own->hold_result, 0, 0);

    hold->spoils_lanes = !is_masked && builder->reads_partial;
    store_held_mask(builder, taken);
}

static void add_copy(Builder *builder, const RunStep *taken)
{
    const u32 from = taken->step->src[0][0];

    if (taken->result == SHAPE_ROW) {
        write_row(builder, taken, 0, read_word(builder, taken->operands[0], from));
        return;
    }
    if (builder->held_mask != from + 1)
        load_mask(builder, builder->own->load_held, from);
    store_held_mask(builder, taken);
}

/* `all` are the builders of all strips. */
static void add_step(Builder *builder, const RunStep *taken, Builder *all)
{
    Node node = {taken->snippet, .has_effect = taken->result == SHAPE_MASK};

    builder->reads_partial = false;
    if (taken->mask != SLOT_ALL && !builder->has_lanes) {
        load_mask(builder, builder->own->load_lanes, taken->mask);
        builder->has_lanes = true;
    }
    if (!taken->snippet) {
        add_copy(builder, taken);
        return;
    }
    node.scratch = taken->snippet->scratch;
    read_operands(builder, taken, node.ports);
    for (u32 strip = 0; strip < STRIPS; strip++)
        if (taken->snippet->scratch >> (FIRST_HOLDING_REGISTER + strip) & 1)
            all[strip].held_mask = 0;

    const Node *added = add_node(builder, node);
    if (taken->result == SHAPE_MASK)
        write_mask(builder, taken);
    else
        write_rows(builder, taken, added);
}

u32 build_graph(const Run *run, Graph *graph)
{
    const Plumbing *plumbing = &run->snippets->stencils->plumbing;
    Row rows[STRIPS][MOST_ROWS];
    Builder builders[STRIPS];

    graph->count = 0;
    for (u32 strip = 0; strip < STRIPS; strip++)
        builders[strip] = (Builder){run, plumbing, &plumbing->of_strips[strip], graph, rows[strip], .strip = strip};
    for (u32 first = 0; first < run->count; first += STEPS_OF_TURN) {
        for (Builder *builder = builders; builder < builders + STRIPS; builder++) {
            builder->mask_in_port = 0;
            for (; builder->step < MIN(first + STEPS_OF_TURN, run->count); builder->step++)
                add_step(builder, &run->steps[builder->step], builders);
        }
    }
    for (const Node *node = graph->nodes; node < graph->nodes + graph->count; node++)
        if (node->has_effect && node->spoils_lanes)
            return node->step;
    return run->count;
}
