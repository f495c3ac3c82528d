/* A run is straight steps on rows that are compiled as one. It takes a chunk through all of them in the host's
 * registers, and stores only what is read later. */
#pragma once

#include "sim/exec/jit/snippet.h"
#include "sim/exec/simplify.h"

enum {
    LONGEST_RUN = 32,
    MOST_NODES_OF_STEP = 24, /* for one strip */
    MOST_NODES = LONGEST_RUN * MOST_NODES_OF_STEP * STRIPS,
};

/* A step as a run takes it. */
typedef struct {
    const Step *step;       /* NULL if no run can take it */
    const Snippet *snippet; /* NULL for a copy */
    Stencil *settle;
    bool is_joined;
    u8 result, operands[STEP_SOURCES]; /* shapes */
    u32 mask;                          /* the lanes that it writes */
    u32 last_reads[2];                 /* the index of the last step that may read each word of its result */
} RunStep;

typedef struct {
    Snippets *snippets;
    const RunStep *steps;
    u32 count;
    u32 end;    /* the index of the step after it */
    u32 spread; /* of the waves that it is for */
} Run;

/* One vector, which one node gives. 0 is none. */
typedef u16 Value;

typedef struct {
    const Snippet *snippet;
    Value ports[PORT_COUNT];
    u32 hole;
    u32 scratch;       /* the vector registers that it overwrites */
    u16 step;          /* its place in the run */
    bool has_effect;   /* else it is left out unless its results are used */
    bool spoils_lanes; /* it stores all lanes of a value that is right in only some */
} Node;

typedef struct {
    Node nodes[MOST_NODES];
    u32 count;
} Graph;

enum { NODE_RESULTS = PORT_COUNT - PORT_RESULT, MOST_VALUES = 1 + NODE_RESULTS * MOST_NODES };

static inline Value value_of(u32 node, Port port) { return (Value)(1 + NODE_RESULTS * node + port - PORT_RESULT); }
static inline const Node *giver_of(const Graph *graph, Value value)
{
    return &graph->nodes[(value - 1) / NODE_RESULTS];
}

/* hoist.c: moves steps on scalars out from among those on rows. */
void hoist_scalars(Binder *binder);
/* describe.c: one for each of the executable's steps. */
const RunStep *describe_steps(Binder *binder, Snippets *snippets);

/* graph.c and emit.c: each returns the run's count, or else a smaller one to try. */
u32 build_graph(const Run *run, Graph *graph);
u32 emit_graph(const Run *run, const Graph *graph, Code *code);
