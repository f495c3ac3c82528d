#include "isa/mir/liveness.h"

#include "isa/mir/query.h"

WordRange words_named(const Liveness *liveness, const Operand *operand)
{
    if (operand->kind == OPERAND_PHYSICAL) {
        const bool narrowed =
            operand->flags & IS_IMPLICIT && operand->phys.unit == UNIT_VCC && liveness->function->target.lanes == 32;
        return (WordRange){operand->phys.unit, narrowed ? 1 : words_for(operand->phys.bits)};
    }
    if (operand->kind != OPERAND_VIRTUAL)
        return (WordRange){0};
    const u32 first = liveness->first_word[operand->index], count = liveness->first_word[operand->index + 1] - first;
    const u32 skipped = MIN(operand->sub.offset / 32U, count);
    return (WordRange){first + skipped, operand->sub.bits ? MIN(words_for(operand->sub.bits), count - skipped) : count};
}

WordRange words_read(const Liveness *liveness, const Inst *inst, const Operand *operand)
{
    return operand_reads(operand) && !(inst->opcode->traits & META) ? words_named(liveness, operand) : (WordRange){0};
}

WordRange words_killed(const Liveness *liveness, const Operand *operand)
{
    if (!operand_defines(operand))
        return (WordRange){0};
    if (operand->kind == OPERAND_VIRTUAL && operand->flags & IS_UNDEF) {
        const Operand whole = def_of(operand->index);
        return words_named(liveness, &whole);
    }
    const bool is_half = operand->kind == OPERAND_PHYSICAL ? operand->phys.bits == 16 : operand->sub.bits == 16;
    const WordRange words = words_named(liveness, operand);
    return is_half && !(words.count && liveness->opening_halves[words.first] == operand) ? (WordRange){0} : words;
}

/* After an `undef` write starts a tuple, the first write of a half within the block starts that half's word. */
static void find_opening_halves(Arena *scratch, Liveness *liveness)
{
    u32 *blank_in = NEW(scratch, u32, liveness->word_count); /* the block, plus one */

    EACH_INST(inst, liveness->function) {
        EACH_OPERAND(operand, inst) {
            if (operand->kind != OPERAND_VIRTUAL || !operand_defines(operand) || !operand->sub.bits)
                continue;
            const WordRange started = operand->flags & IS_UNDEF ? words_killed(liveness, operand) : (WordRange){0},
                            written = words_named(liveness, operand);
            for (u32 word = started.first; word < started.first + started.count; word++)
                blank_in[word] = inst->block->index + 1;
            for (u32 word = written.first; word < written.first + written.count; word++) {
                if (blank_in[word] == inst->block->index + 1)
                    liveness->opening_halves[word] = operand;
                blank_in[word] = 0;
            }
        }
    }
}

typedef struct {
    u32 block, next;
} Link;

/* A list of blocks for each word, threaded through one array. */
typedef struct {
    u32 *head;
    VEC(Link) links;
} BlockLists;

static bool heads_list(const BlockLists *lists, u32 word, u32 block)
{
    return lists->head[word] && lists->links.at[lists->head[word] - 1].block == block;
}

static void add_to_list(Arena *arena, BlockLists *lists, u32 word, u32 block)
{
    if (heads_list(lists, word, block))
        return;
    PUSH(arena, lists->links, {block, lists->head[word]});
    lists->head[word] = lists->links.count;
}

#define EACH_LISTED(each, lists, word) \
    for (u32 link_ = (lists).head[word], each = 0; \
         link_ && (lists).links.at && ((each = (lists).links.at[link_ - 1].block), true); \
         link_ = (lists).links.at[link_ - 1].next)

typedef struct {
    BlockLists exposed, killed, leaving; /* `leaving`: a PHI reads it on an edge out of the block */
} Summary;

static void summarise(Arena *arena, const Liveness *liveness, Summary *summary, const Inst *inst)
{
    const u32 block = inst->block->index;

    EACH_OPERAND(operand, inst) {
        const WordRange read = words_read(liveness, inst, operand);
        const bool on_edge =
            inst_is_phi(inst) && operand + 1 < inst->operands + inst->count && operand[1].kind == OPERAND_BLOCK;
        for (u32 word = read.first; word < read.first + read.count; word++) {
            if (on_edge)
                add_to_list(arena, &summary->leaving, word, operand[1].index);
            else if (!heads_list(&summary->killed, word, block))
                add_to_list(arena, &summary->exposed, word, block);
        }
    }
    EACH_OPERAND(operand, inst) {
        const WordRange killed = inst_is(inst, OP_BUNDLE) ? (WordRange){0} : words_killed(liveness, operand);
        for (u32 word = killed.first; word < killed.first + killed.count; word++)
            add_to_list(arena, &summary->killed, word, block);
    }
}

static bool add_once(Arena *arena, Indexes *words, u32 word)
{
    if (words->count && LAST(*words) == word)
        return false;
    PUSH(arena, *words, word);
    return true;
}

/* One word at a time, so that the work follows the size of the answer and not blocks times words. */
static void propagate(Arena *arena, Arena *scratch, Liveness *liveness, const Summary *summary)
{
    u32 *kills = NEW(scratch, u32, liveness->function->blocks.count);
    Indexes leaving = {0};

    for (u32 word = 0; word < liveness->word_count; word++) {
        EACH_LISTED(block, summary->killed, word)
            kills[block] = word + 1;
        EACH_LISTED(block, summary->leaving, word)
            PUSH(scratch, leaving, block);
        EACH_LISTED(block, summary->exposed, word)
            if (add_once(arena, &liveness->live_in[block], word))
                EACH(predecessor, liveness->predecessors[block])
                    PUSH(scratch, leaving, *predecessor);
        while (leaving.count) {
            const u32 block = leaving.at[--leaving.count];
            if (add_once(arena, &liveness->live_out[block], word) && kills[block] != word + 1 &&
                add_once(arena, &liveness->live_in[block], word))
                EACH(predecessor, liveness->predecessors[block])
                    PUSH(scratch, leaving, *predecessor);
        }
    }
}

Liveness liveness_compute(Arena *arena, const Function *function)
{
    const u32 blocks = function->blocks.count;
    Liveness liveness = {function,
                         UNIT_COUNT,
                         NEW(arena, u32, function->vregs.count + 1),
                         NULL,
                         NEW(arena, Indexes, blocks),
                         NEW(arena, Indexes, blocks),
                         NEW(arena, Indexes, blocks)};
    Arena scratch = {0};

    for (u32 i = 0; i < function->vregs.count; i++) {
        liveness.first_word[i] = liveness.word_count;
        liveness.word_count += words_for(vreg_bits(function, &function->vregs.at[i]));
    }
    liveness.first_word[function->vregs.count] = liveness.word_count;
    liveness.opening_halves = NEW(arena, const Operand *, liveness.word_count);
    find_opening_halves(&scratch, &liveness);
    EACH(block, function->blocks) {
        const Indexes successors = block_successors(&scratch, function, *block);
        EACH(successor, successors)
            add_once(arena, &liveness.predecessors[*successor], (*block)->index);
    }

    Summary summary = {.exposed.head = NEW(&scratch, u32, liveness.word_count),
                       .killed.head = NEW(&scratch, u32, liveness.word_count),
                       .leaving.head = NEW(&scratch, u32, liveness.word_count)};
    EACH_INST(inst, function)
        summarise(&scratch, &liveness, &summary, inst);
    propagate(arena, &scratch, &liveness, &summary);
    arena_free(&scratch);
    return liveness;
}

static bool range_has(WordRange range, u32 word) { return word - range.first < range.count; }

bool unit_live_after(const Liveness *liveness, const Inst *inst, u32 unit)
{
    for (const Inst *later = inst->next; later; later = later->next) {
        bool killed = false;
        EACH_OPERAND(operand, later) {
            if (operand->kind == OPERAND_PHYSICAL && range_has(words_read(liveness, later, operand), unit))
                return true;
            killed |= operand->kind == OPERAND_PHYSICAL && !inst_is(later, OP_BUNDLE) &&
                      range_has(words_killed(liveness, operand), unit);
        }
        if (killed)
            return false;
    }
    EACH(word, liveness->live_out[inst->block->index])
        if (*word >= unit)
            return *word == unit;
    return false;
}

bool function_runs_off_end(const Function *function)
{
    EACH_INST(inst, function)
        if (inst_is_exit(inst))
            return false;
    return true;
}

void function_leftover_units(const Function *function, u64 units[UNIT_COUNT / 64])
{
    memset(units, 0, UNIT_COUNT / 8);
    EACH_INST(inst, function) {
        if (inst->opcode->traits & META)
            continue;
        EACH_OPERAND(operand, inst)
            for (u32 i = 0; i < operand_units(operand); i++)
                bit_clear(units, operand->phys.unit + i);
        for (const Operand *result = inst->operands; result < inst->operands + inst->results; result++) {
            if (result->flags & IS_DEAD)
                continue;
            for (u32 i = 0; i < operand_units(result); i++)
                bit_set(units, result->phys.unit + i);
        }
    }
}
