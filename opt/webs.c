#include "opt/webs.h"

#include "isa/mir/edit.h"
#include "isa/mir/liveness.h"
#include "isa/mir/query.h"

/* A write, or a value that enters or leaves a block. */
typedef struct {
    u32 parent;
    u32 vreg; /* of its web, plus one, once that has been named */
} Member;

typedef struct {
    Operand *operand;
    u32 member;
} Naming;

typedef struct {
    Arena arena;
    Liveness liveness;
    u32 first_word;
    VEC(Member) members;
    VEC(Naming) namings;
    u32 *current;     /* the member that each word from `first_word` holds */
    u32 *first_entry; /* of each block, the member of its first live-in word */
} Webs;

static u32 root_of(const Webs *w, u32 member)
{
    Member *members = w->members.at;

    while (members[member].parent != member) {
        members[member].parent = members[members[member].parent].parent;
        member = members[member].parent;
    }
    return member;
}

static u32 new_member(Webs *w)
{
    PUSH(&w->arena, w->members, {w->members.count});
    return w->members.count - 1;
}

static u32 *current_of(const Webs *w, const Operand *operand)
{
    const WordRange words = words_named(&w->liveness, operand);
    const bool is_one_word = operand->kind == OPERAND_VIRTUAL && !operand->sub.bits && words.count == 1;

    return is_one_word && words.first >= w->first_word ? &w->current[words.first - w->first_word] : NULL;
}

static void follow(Webs *w, const Inst *inst)
{
    EACH_OPERAND(operand, inst)
        if (current_of(w, operand) && operand_reads(operand))
            PUSH(&w->arena, w->namings, {operand, *current_of(w, operand)});
    EACH_OPERAND(operand, inst) {
        if (!current_of(w, operand) || !operand_defines(operand))
            continue;
        bool updates = false;
        EACH_OPERAND(source, inst)
            updates |= operand_reads(source) && current_of(w, source) == current_of(w, operand);
        if (!updates)
            *current_of(w, operand) = new_member(w);
        PUSH(&w->arena, w->namings, {operand, *current_of(w, operand)});
    }
}

static void follow_block(Webs *w, const Block *block, const Indexes *successors)
{
    const Indexes *live_in = &w->liveness.live_in[block->index];

    for (u32 i = 0; i < live_in->count; i++)
        if (live_in->at[i] >= w->first_word)
            w->current[live_in->at[i] - w->first_word] = w->first_entry[block->index] + i;
    for (const Inst *inst = block->first; inst; inst = inst->next)
        follow(w, inst);
    EACH(successor, *successors) {
        live_in = &w->liveness.live_in[*successor];
        for (u32 i = 0; i < live_in->count; i++)
            if (live_in->at[i] >= w->first_word)
                w->members.at[root_of(w, w->first_entry[*successor] + i)].parent =
                    root_of(w, w->current[live_in->at[i] - w->first_word]);
    }
}

void split_webs(Function *function, u32 first_vreg)
{
    Webs w = {0};
    bool *is_taken = NEW(&w.arena, bool, function->vregs.count);

    w.liveness = liveness_compute(&w.arena, function);
    w.first_word = w.liveness.first_word[first_vreg];
    w.current = NEW(&w.arena, u32, w.liveness.word_count - w.first_word);
    w.first_entry = NEW(&w.arena, u32, function->blocks.count);
    for (u32 block = 0; block < function->blocks.count; block++) {
        w.first_entry[block] = w.members.count;
        for (u32 i = 0; i < w.liveness.live_in[block].count; i++)
            new_member(&w);
    }
    EACH(block, function->blocks) {
        const Indexes successors = block_successors(&w.arena, function, *block);
        follow_block(&w, *block, &successors);
    }
    EACH(naming, w.namings) {
        Member *web = &w.members.at[root_of(&w, naming->member)];
        const u32 vreg = naming->operand->index;
        if (!web->vreg)
            web->vreg = 1 + (is_taken[vreg] ? function_new_vreg(function, function->vregs.at[vreg].class_name, (Llt){0})
                                            : vreg);
        is_taken[vreg] = true;
        naming->operand->index = web->vreg - 1;
    }
    arena_free(&w.arena);
}
