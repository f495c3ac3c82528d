/* Gives each value of a graph a register, and copies the stencils. Nothing is spilled: a run that needs more registers
 * than the host has is cut short. */
#include "sim/exec/jit/run.h"

typedef struct {
    u16 last_uses[MOST_VALUES]; /* the node, plus one */
    u8 registers[MOST_VALUES];
    u32 free;
} Allocation;

static bool is_needed(const Node *node, const Allocation *allocation)
{
    return node->stencil && (node->has_effect || allocation->last_uses[node->ports[PORT_RESULT]] ||
                             allocation->last_uses[node->ports[PORT_SECOND_RESULT]]);
}

static void find_uses(Graph *graph, Allocation *allocation)
{
    memset(allocation->last_uses, 0, value_of(graph->count, PORT_RESULT) * sizeof *allocation->last_uses);
    allocation->free = UINT32_MAX;
    for (u32 i = graph->count; i--;) {
        Node *node = &graph->nodes[i];
        if (!is_needed(node, allocation)) {
            node->stencil = NULL;
            continue;
        }
        EACH_BIT(port, node->facts.ports & low_bits(PORT_RESULT))
            allocation->last_uses[node->ports[port]] = allocation->last_uses[node->ports[port]] ?: (u16)(i + 1);
    }
}

/* The registers that stencils overwrite from one node up to another. */
static u32 scratch_of(const Node *node, const Node *end)
{
    u32 scratch = node->facts.scratch;

    for (; node < end; node++)
        scratch |= node->stencil ? node->facts.scratch : 0;
    return scratch;
}

/* A stencil may write a result before it has read all its operands, so they share no register. */
static bool choose_registers(const Graph *graph, u32 index, Allocation *allocation, u8 *registers)
{
    const Node *node = &graph->nodes[index];

    EACH_BIT(port, node->facts.ports) {
        const Value value = node->ports[port];
        if (port >= PORT_RESULT) {
            const u32 fit = allocation->free & ~scratch_of(node, graph->nodes + allocation->last_uses[value]);
            if (!fit)
                return false;
            allocation->registers[value] = (u8)__builtin_ctz(fit);
            allocation->free &= ~(fit & -fit);
        }
        registers[port] = allocation->registers[value];
    }
    EACH_BIT(port, node->facts.ports)
        if (allocation->last_uses[node->ports[port]] <= index + 1)
            allocation->free |= 1U << registers[port];
    return true;
}

u32 emit_graph(Arena *arena, const Run *run, Graph *graph, Code *code)
{
    enum { RETURN = 0xc3 };
    const u32 start = code->count;
    Allocation allocation;

    find_uses(graph, &allocation);
    for (u32 i = 0; i < graph->count; i++) {
        const Node *node = &graph->nodes[i];
        u8 registers[PORT_COUNT] = {0};
        if (!node->stencil)
            continue;
        if (!choose_registers(graph, i, &allocation, registers)) {
            code->count = start;
            return node->step;
        }
        RESERVE(arena, *code, code->count + node->facts.bytes);
        stencil_copy(code->at + code->count, node->stencil, (const u8 *)run->stencils, registers, node->hole);
        code->count += node->facts.bytes;
    }
    PUSH(arena, *code, RETURN);
    return run->count;
}
