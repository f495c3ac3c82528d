/* Finds a function's regions, and puts them in a new order. */
#include "isa/mir/edit.h"
#include "opt/pass.h"
#include "opt/scheduling/graph.h"
#include "opt/scheduling/motion.h"

typedef struct {
    RegionScheduler scheduler;
    PressureWalk walk;
    GraphBuilder *builder;
    u64 *live_below;    /* right only for the words that the region names */
    bool *is_unstarted; /* of each virtual register */
    bool *dies_here;    /* likewise: a `killed` flag was taken from it */
    bool is_ssa;
    Load peak;
} Finder;

static void mend_flags(const Finder *finder, const Inst *inst)
{
    EACH_OPERAND(operand, inst) {
        if (operand->kind == OPERAND_VIRTUAL && operand->flags & IS_KILLED)
            finder->dies_here[operand->index] = finder->is_ssa;
        operand->flags &= (u16)~IS_KILLED;
        if (operand->kind != OPERAND_VIRTUAL || !operand_defines(operand) || !finder->is_unstarted[operand->index])
            continue;
        finder->is_unstarted[operand->index] = false;
        if (operand->sub.bits)
            operand->flags |= IS_UNDEF;
    }
}

/* llc's two-address pass goes by these flags, and adds copies without them. */
static void mark_last_use(const Finder *finder, const Inst *inst)
{
    EACH_OPERAND(operand, inst) {
        if (operand->kind != OPERAND_VIRTUAL || !operand_reads(operand) || !finder->dies_here[operand->index])
            continue;
        finder->dies_here[operand->index] = false;
        operand->flags |= IS_KILLED;
    }
}

static void reorder(const Finder *finder, const Region *region, const u32 *order)
{
    Block *block = LAST(region->nodes).last->block;
    Inst *below = LAST(region->nodes).last->next;

    EACH(start, region->starts) {
        (*start)->flags &= (u16)~IS_UNDEF;
        finder->is_unstarted[(*start)->index] = true;
    }
    for (u32 place = 0; place < region->nodes.count; place++) {
        const Node *node = &region->nodes.at[order[place]];
        mend_flags(finder, node->inst);
        for (Inst *inst = node->inst, *next; inst; inst = next) {
            next = inst == node->last ? NULL : inst->next;
            inst_erase(inst);
            inst_insert(block, below, inst);
        }
    }
    for (u32 place = region->nodes.count; place--;)
        mark_last_use(finder, region->nodes.at[order[place]].inst);
}

static bool is_debug(const Inst *inst) { return inst->opcode->traits & DEBUG_INFO && !inst_is_bundled(inst); }

/* The first instruction of the region that ends with `last`; NULL if `last` is in none. */
static Inst *region_start(Inst *last)
{
    Inst *first = NULL;

    for (Inst *inst = last; inst; inst = inst->prev) {
        if (is_debug(inst))
            continue;
        if (motion_of(inst) == MOVES_NOWHERE)
            break;
        first = inst;
    }
    return first;
}

static void copy_live_words(const Finder *finder, WordRange words)
{
    for (u32 word = words.first; word < words.first + words.count; word++) {
        if (bit_test(finder->walk.live, word))
            bit_set(finder->live_below, word);
        else
            bit_clear(finder->live_below, word);
    }
}

static void remember_live_words(const Finder *finder, const Inst *first, const Inst *last)
{
    copy_live_words(finder, (WordRange){UNIT_SCC, 1});
    for (const Inst *inst = first; inst != last->next; inst = inst->next)
        EACH_OPERAND(operand, inst)
            copy_live_words(finder, words_named(finder->walk.liveness, operand));
}

static Load step_over(Finder *finder, const Inst *first, const Inst *last)
{
    Load peak = {0};

    for (const Inst *inst = last; inst != first->prev; inst = inst->prev)
        peak = load_max(peak, load_of(pressure_step_back(&finder->walk, inst, NULL, NULL)));
    finder->peak = load_max(finder->peak, peak);
    return peak;
}

static void schedule_region(Finder *finder, Inst *first, const Inst *last)
{
    const RegionScheduler *scheduler = &finder->scheduler;
    const Load below = load_of(finder->walk.now);

    remember_live_words(finder, first, last);
    const Load peak = step_over(finder, first, last);
    if (first == last || !scheduler->wants(scheduler->context, peak))
        return;
    Region region = graph_build(finder->builder, first, last, finder->live_below, below);
    const u32 *order = scheduler->order(scheduler->context, &region);
    if (order)
        reorder(finder, &region, order);
    arena_free(&region.arena);
}

static void schedule_block(Finder *finder, const Block *block)
{
    const bool is_fixed = block_keeps_its_order(block);

    pressure_enter(&finder->walk, block);
    for (Inst *last = block->last, *above; last; last = above) {
        Inst *first = is_fixed ? NULL : region_start(last);
        if (first) {
            above = first->prev;
            schedule_region(finder, first, last);
            continue;
        }
        first = last;
        while (is_debug(first) && first->prev)
            first = first->prev;
        above = first->prev;
        step_over(finder, first, last);
    }
    pressure_leave(&finder->walk, block);
}

Load schedule_regions(Function *function, RegionScheduler scheduler)
{
    Arena arena = {0};
    const Liveness liveness = liveness_compute(&arena, function);
    Finder finder = {scheduler,
                     pressure_walk_new(&arena, &liveness, IN_HALVES),
                     .live_below = NEW(&arena, u64, liveness.word_count / 64 + 1),
                     .is_unstarted = NEW(&arena, bool, function->vregs.count),
                     .dies_here = NEW(&arena, bool, function->vregs.count),
                     .is_ssa = is_in_ssa_form(function)};

    finder.builder = graph_builder_new(&arena, &finder.walk);
    EACH(block, function->blocks)
        schedule_block(&finder, *block);
    arena_free(&arena);
    return finder.peak;
}
