#include "isa/mir/loops.h"

#include "isa/mir/query.h"

typedef struct {
    u32 block;
    Indexes successors; /* that have yet to be followed */
} Visit;

/* Each block's place in a postorder, from 1; 0 for one that cannot be reached. */
static u32 *postorder_numbers(Arena *arena, const Function *function)
{
    u32 *number = NEW(arena, u32, function->blocks.count), finished = 0;
    bool *seen = NEW(arena, bool, function->blocks.count);
    VEC(Visit) path = {0};

    if (function->blocks.count) {
        seen[0] = true;
        PUSH(arena, path, {0, block_successors(arena, function, function->blocks.at[0])});
    }
    while (path.count) {
        Visit *visit = &LAST(path);
        if (!visit->successors.count) {
            number[visit->block] = ++finished;
            path.count--;
            continue;
        }
        const u32 next = visit->successors.at[--visit->successors.count];
        if (seen[next])
            continue;
        seen[next] = true;
        PUSH(arena, path, {next, block_successors(arena, function, function->blocks.at[next])});
    }
    return number;
}

/* A loop is its header, and the blocks that reach an edge back to it without passing one that finishes later. */
const u32 *loop_depths(Arena *arena, const Liveness *liveness)
{
    enum { DEEPEST = 8 }; /* stopping here keeps the work linear */
    const u32 blocks = liveness->function->blocks.count;
    Arena scratch = {0};
    const u32 *number = postorder_numbers(&scratch, liveness->function);
    u32 *depth = NEW(arena, u32, blocks), *seen_for = NEW(&scratch, u32, blocks);
    u32 *by_number = NEW(&scratch, u32, blocks + 1);
    Indexes pending = {0};

    for (u32 block = 0; block < blocks; block++)
        by_number[number[block]] = block;
    for (u32 rank = blocks ? number[0] : 0; rank > 0; rank--) {
        const u32 header = by_number[rank];
        if (depth[header] >= DEEPEST)
            continue;
        PUSH(&scratch, pending, header);
        while (pending.count) {
            const u32 block = pending.at[--pending.count];
            EACH(predecessor, liveness->predecessors[block]) {
                if (!number[*predecessor] || number[*predecessor] > rank || seen_for[*predecessor] == rank)
                    continue;
                seen_for[*predecessor] = rank;
                depth[*predecessor]++;
                PUSH(&scratch, pending, *predecessor);
            }
        }
    }
    arena_free(&scratch);
    return depth;
}
