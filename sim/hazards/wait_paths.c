#include "sim/hazards/wait_paths.h"

#include "isa/mir/query.h"

typedef struct {
    Arena *arena;
    const Function *function;
    Flight *flight;
    BlockStart *starts;
    Indexes *successors;
    Indexes postorder; /* of the blocks that can be reached */
    u32 *rank;         /* of each block in the reverse of that order */
    u64 *changed;      /* by rank: its start has grown since it was last passed */
    Pendings merged;
} Solver;

static void order_blocks(Solver *s)
{
    const u32 count = s->function->blocks.count;
    u32 *followed = NEW(s->arena, u32, count); /* how many of its successors, plus one once it is seen */
    Indexes path = {0};

    for (u32 i = 0; i < count; i++)
        s->successors[i] = block_successors(s->arena, s->function, s->function->blocks.at[i]);
    PUSH(s->arena, path, 0);
    followed[0] = 1;
    while (path.count) {
        const u32 block = LAST(path);
        if (followed[block] > s->successors[block].count) {
            PUSH(s->arena, s->postorder, block);
            path.count--;
            continue;
        }
        const u32 next = s->successors[block].at[followed[block]++ - 1];
        if (!followed[next]) {
            followed[next] = 1;
            PUSH(s->arena, path, next);
        }
    }
    for (u32 i = 0; i < s->postorder.count; i++)
        s->rank[s->postorder.at[i]] = s->postorder.count - 1 - i;
}

/* Keeps for each result the path on which fewest operations follow it. Returns whether `more` added anything. */
static bool merge(Solver *s, Pendings known, Pendings more)
{
    bool has_grown = false;
    u32 taken = 0;

    s->merged.count = 0;
    EACH(pending, more) {
        while (taken < known.count && pending_key(known.at[taken]) < pending_key(*pending))
            PUSH(s->arena, s->merged, known.at[taken++]);
        const Pending *same =
            taken < known.count && pending_key(known.at[taken]) == pending_key(*pending) ? &known.at[taken++] : NULL;
        const bool is_covered = same && same->younger <= pending->younger;
        PUSH(s->arena, s->merged, is_covered ? *same : *pending);
        has_grown |= !is_covered;
    }
    while (taken < known.count)
        PUSH(s->arena, s->merged, known.at[taken++]);
    return has_grown;
}

static void flow_into(Solver *s, u32 block, Pendings pendings)
{
    BlockStart *start = &s->starts[block];

    if (!merge(s, start->pendings, pendings) && start->is_reached)
        return;
    start->is_reached = true;
    bit_set(s->changed, s->rank[block]);
    if (s->merged.count > start->pendings.capacity) {
        start->pendings.capacity = MAX(s->merged.count, start->pendings.capacity * 2);
        start->pendings.at = NEW(s->arena, Pending, start->pendings.capacity);
    }
    start->pendings.count = 0;
    EACH(pending, s->merged)
        PUSH(s->arena, start->pendings, *pending);
}

static void pass_block(Solver *s, u32 block)
{
    if (!s->successors[block].count)
        return;
    flight_restore(s->flight, s->starts[block].pendings);
    for (const Inst *inst = s->function->blocks.at[block]->first; inst; inst = inst->next) {
        flight_take_needs(s->flight, inst);
        flight_issue(s->flight, inst);
    }
    const Pendings left = flight_pendings(s->flight);
    EACH(successor, s->successors[block])
        flow_into(s, *successor, left);
}

/* Passes the changed blocks in reverse postorder. Returns whether there were any. */
static bool sweep(Solver *s)
{
    bool has_passed = false;

    for (u32 word = 0; word <= s->postorder.count / 64; word++) {
        for (u64 ahead = ~0ULL; s->changed[word] & ahead;) {
            const u32 bit = (u32)__builtin_ctzll(s->changed[word] & ahead), rank = word * 64 + bit;
            ahead = ~low_bits(bit + 1);
            bit_clear(s->changed, rank);
            pass_block(s, s->postorder.at[s->postorder.count - 1 - rank]);
            has_passed = true;
        }
    }
    return has_passed;
}

const BlockStart *block_starts(Arena *arena, const Function *function, Flight *flight)
{
    const u32 count = function->blocks.count;
    Solver s = {arena,
                function,
                flight,
                NEW(arena, BlockStart, count),
                NEW(arena, Indexes, count),
                {NEW(arena, u32, count), .capacity = count},
                .rank = NEW(arena, u32, count),
                .changed = NEW(arena, u64, count / 64 + 1)};

    if (!count)
        return s.starts;
    order_blocks(&s);
    flight_start(flight);
    flow_into(&s, 0, flight_pendings(flight));
    while (sweep(&s))
        continue;
    return s.starts;
}
