#include "isa/mir/block_order.h"

#include "isa/mir/query.h"

enum { NO_BLOCK = ~0U >> 1 };

typedef struct {
    Indexes successors, predecessors, members;
    u32 rank, visited; /* `rank` is its place in reverse post-order, plus one */
    u32 loop;          /* the header of the innermost loop around it */
    bool is_header, is_seen;
} Node;

static Indexes reverse_post_order(Arena *arena, Node *nodes)
{
    Indexes path = {0}, order = {0};

    PUSH(arena, path, 0);
    nodes[0].is_seen = true;
    while (path.count) {
        Node *node = &nodes[LAST(path)];
        if (node->visited == node->successors.count) {
            PUSH(arena, order, path.at[--path.count]);
            continue;
        }
        const u32 next = node->successors.at[node->visited++];
        PUSH(arena, nodes[next].predecessors, LAST(path));
        if (!nodes[next].is_seen)
            PUSH(arena, path, next);
        nodes[next].is_seen = true;
    }
    for (u32 i = 0; i < order.count / 2; i++) {
        const u32 block = order.at[i];
        order.at[i] = order.at[order.count - 1 - i];
        order.at[order.count - 1 - i] = block;
    }
    for (u32 i = 0; i < order.count; i++)
        nodes[order.at[i]].rank = i + 1;
    return order;
}

static void find_loop(Arena *arena, Node *nodes, u32 header)
{
    Indexes pending = {0};

    EACH(predecessor, nodes[header].predecessors)
        if (nodes[*predecessor].rank >= nodes[header].rank)
            PUSH(arena, pending, *predecessor);
    nodes[header].is_header = pending.count;
    while (pending.count) {
        u32 block = pending.at[--pending.count];
        while (nodes[block].loop != NO_BLOCK)
            block = nodes[block].loop;
        if (nodes[block].rank <= nodes[header].rank)
            continue;
        nodes[block].loop = header;
        EACH(predecessor, nodes[block].predecessors)
            PUSH(arena, pending, *predecessor);
    }
}

BlockOrder order_blocks(Arena *arena, const Function *function)
{
    const u32 count = function->blocks.count;
    Node *nodes = NEW(arena, Node, count + 1); /* the last stands for the whole function */
    Indexes open = {0};
    BlockOrder turns = {0};

    for (u32 i = 0; i < count; i++)
        nodes[i] = (Node){.successors = block_successors(arena, function, function->blocks.at[i]), .loop = NO_BLOCK};
    const Indexes order = count ? reverse_post_order(arena, nodes) : (Indexes){0};
    for (u32 i = order.count; i--;)
        find_loop(arena, nodes, order.at[i]);
    EACH(block, order) {
        nodes[*block].visited = 0;
        PUSH(arena, nodes[nodes[*block].loop == NO_BLOCK ? count : nodes[*block].loop].members, *block);
    }

    PUSH(arena, open, count);
    while (open.count) {
        Node *loop = &nodes[LAST(open)];
        if (loop->visited < loop->members.count) {
            const u32 block = loop->members.at[loop->visited++];
            PUSH(arena, turns, {block, false});
            if (nodes[block].is_header)
                PUSH(arena, open, block);
        } else {
            const u32 header = open.at[--open.count];
            if (header < count)
                PUSH(arena, turns, {header, true});
        }
    }
    return turns;
}
