/* Gives each value of a graph a register, and copies the stencils. Nothing is spilled: a run that needs more registers
 * than the host has is cut short. */
#include "sim/exec/jit/run.h"

typedef struct {
    u16 last_uses[MOST_VALUES]; /* the node, plus one */
    u8 registers[MOST_VALUES];
    u32 scratch[MOST_NODES]; /* none for a node that is left out */
    u32 free, ever_scratch;
} Allocation;

static bool is_needed(const Node *node, const Allocation *allocation)
{
    return node->has_effect || allocation->last_uses[node->ports[PORT_RESULT]] ||
           allocation->last_uses[node->ports[PORT_SECOND_RESULT]];
}

static void find_uses(const Graph *graph, Allocation *allocation)
{
    u16 *last_uses = allocation->last_uses;

    memset(last_uses, 0, value_of(graph->count, PORT_RESULT) * sizeof *last_uses);
    for (u32 i = graph->count; i--;) {
        const Node *node = &graph->nodes[i];
        const bool is_used = is_needed(node, allocation);
        allocation->scratch[i] = is_used ? node->scratch : 0;
        allocation->ever_scratch |= allocation->scratch[i];
        EACH_BIT(port, is_used ? node->snippet->ports & low_bits(PORT_RESULT) : 0)
            last_uses[node->ports[port]] = last_uses[node->ports[port]] ?: (u16)(i + 1);
    }
}

/* The registers that are overwritten while a node's value is kept. */
static u32 scratch_during(const Allocation *allocation, u32 node, Value value)
{
    u32 scratch = allocation->scratch[node];

    for (u32 later = node + 1; later < allocation->last_uses[value]; later++)
        scratch |= allocation->scratch[later];
    return scratch;
}

/* A stencil may write a result before it has read all its operands, so they share no register. */
static bool choose_registers(const Graph *graph, u32 index, Allocation *allocation, u8 *registers)
{
    const Node *node = &graph->nodes[index];

    EACH_BIT(port, node->snippet->ports) {
        const Value value = node->ports[port];
        if (port >= PORT_RESULT) {
            const u32 safe = allocation->free & ~allocation->ever_scratch;
            const u32 fit = safe ?: allocation->free & ~scratch_during(allocation, index, value);
            if (!fit)
                return false;
            allocation->registers[value] = (u8)__builtin_ctz(fit);
            allocation->free &= ~(fit & -fit);
        }
        registers[port] = allocation->registers[value];
    }
    EACH_BIT(port, node->snippet->ports)
        if (allocation->last_uses[node->ports[port]] <= index + 1)
            allocation->free |= 1U << registers[port];
    return true;
}

u32 emit_graph(const Run *run, const Graph *graph, Code *code)
{
    enum { RETURN = 0xc3 };
    Arena *arena = run->snippets->arena;
    const u32 start = code->count;
    Allocation allocation;

    allocation.free = UINT32_MAX;
    allocation.ever_scratch = 0;
    find_uses(graph, &allocation);
    for (u32 i = 0; i < graph->count; i++) {
        const Node *node = &graph->nodes[i];
        u8 registers[PORT_COUNT] = {0};
        if (!is_needed(node, &allocation))
            continue;
        /* Another compiler may have made plumbing that cannot be copied. */
        if (!node->snippet->code.count || !choose_registers(graph, i, &allocation, registers)) {
            code->count = start;
            return node->step;
        }
        RESERVE(arena, *code, code->count + node->snippet->code.count);
        snippet_copy(node->snippet, registers, node->hole, code->at + code->count);
        code->count += node->snippet->code.count;
    }
    PUSH(arena, *code, RETURN);
    return run->count;
}
