/* With registers to spare, LLVM's greedy allocator neither evicts nor splits: it takes live ranges by priority, and
 * gives each the lowest register that is free (RegAllocGreedy.cpp, DefaultPriorityAdvisor). This does the same. */
#include "isa/mir/allocation.h"

#include "isa/mir/query.h"

#include <stdlib.h>

/* An instruction has a slot for its early-clobber results, and then one for the others. Sources end before that. */
enum { SLOTS_PER_INST = 2 };
enum { MOST_PRIORITY_WORDS = 15, ALWAYS_GLOBAL_WORDS = 16, LONGEST_LOCAL_RANGE = 512 * SLOTS_PER_INST };
enum { SGPR_TUPLE_ALIGN = 4, UNASSIGNED = UINT32_MAX };

typedef struct {
    u32 word; /* within the register */
    u32 start, end;
} Stretch;

typedef struct {
    VEC(Stretch) stretches;
    u32 start, length; /* in slots, over all its words */
    u32 live_words, live_until;
    bool is_global;
    const Operand *copied; /* the other side of a copy, whose register it prefers */
    u32 half;              /* where it was put, in halves of units */
    u64 priority;
} Range;

typedef struct {
    Arena arena;
    const Function *function;
    Liveness liveness;
    PressureWalk weights;
    Range *ranges;   /* physical units, then virtual registers */
    u32 *range_of;   /* each word */
    u32 *live_until; /* of each word; 0 if it is not live */
    u32 slots;
    u64 *taken[UNIT_COUNT * HALVES_PER_WORD]; /* slots, as bits; NULL for none */
} Allocator;

static u32 first_word_of(const Allocator *a, u32 range)
{
    return range < UNIT_COUNT ? range : a->liveness.first_word[range - UNIT_COUNT];
}

static void open_word(Allocator *a, u32 word, u32 end)
{
    Range *range = &a->ranges[a->range_of[word]];

    if (!a->weights.weight[word] || a->live_until[word])
        return;
    a->live_until[word] = end;
    if (!range->live_words++)
        range->live_until = end;
}

static void close_word(Allocator *a, u32 word, u32 start, bool holds_value)
{
    Range *range = &a->ranges[a->range_of[word]];

    if (!a->live_until[word])
        return;
    if (holds_value)
        PUSH(&a->arena, range->stretches, {word - first_word_of(a, a->range_of[word]), start, a->live_until[word]});
    a->live_until[word] = 0;
    range->start = start;
    if (!--range->live_words)
        range->length += range->live_until - start;
}

static void note_copy(Allocator *a, const Operand *operand, const Operand *other)
{
    if (operand->kind != OPERAND_VIRTUAL)
        return;
    Range *range = &a->ranges[UNIT_COUNT + operand->index];
    if (other->kind == OPERAND_PHYSICAL && other->phys.unit >= operand->sub.offset / 32) {
        Operand *whole = arena_copy(&a->arena, other, sizeof *other);
        whole->phys.unit -= (u16)(operand->sub.offset / 32);
        range->copied = whole;
    } else if (other->kind == OPERAND_VIRTUAL && !range->copied && other->sub.offset == operand->sub.offset) {
        range->copied = other;
    }
}

static void step_back(Allocator *a, const Inst *inst, u32 early_slot)
{
    EACH_OPERAND(operand, inst) {
        if (!operand_defines(operand))
            continue;
        const WordRange named = words_named(&a->liveness, operand), killed = words_killed(&a->liveness, operand);
        const u32 slot = operand->flags & IS_EARLY_CLOBBER ? early_slot : early_slot + 1;
        for (u32 word = named.first; word < named.first + named.count; word++)
            open_word(a, word, early_slot + SLOTS_PER_INST);
        for (u32 word = killed.first; word < killed.first + killed.count; word++)
            close_word(a, word, slot, word - named.first < named.count);
    }
    EACH_OPERAND(operand, inst) {
        const WordRange read = words_read(&a->liveness, inst, operand);
        for (u32 word = read.first; word < read.first + read.count; word++)
            open_word(a, word, early_slot + 1);
    }
    if (inst_is(inst, OP_COPY) && inst->explicit_count == 2) {
        note_copy(a, &inst->operands[0], &inst->operands[1]);
        note_copy(a, &inst->operands[1], &inst->operands[0]);
    }
}

static void walk_block(Allocator *a, const Block *block, u32 *slot)
{
    EACH(word, a->liveness.live_out[block->index])
        open_word(a, *word, *slot);
    for (const Inst *inst = block->last; inst; inst = inst->prev) {
        if (inst->opcode->traits & META)
            continue;
        *slot -= SLOTS_PER_INST;
        step_back(a, inst, *slot);
    }
    *slot -= SLOTS_PER_INST;
    EACH(word, a->liveness.live_in[block->index]) {
        a->ranges[a->range_of[*word]].is_global = true;
        close_word(a, *word, *slot, true);
    }
    /* A half that is written and never read leaves its word open. */
    for (const Inst *inst = block->first; inst; inst = inst->next) {
        EACH_OPERAND(operand, inst) {
            const WordRange named = words_named(&a->liveness, operand);
            for (u32 word = named.first; word < named.first + named.count; word++)
                close_word(a, word, *slot, true);
        }
    }
}

static void find_ranges(Allocator *a)
{
    const Function *function = a->function;
    const u32 count = UNIT_COUNT + function->vregs.count;

    a->slots = (function_instruction_count(function) + function->blocks.count) * SLOTS_PER_INST;
    a->ranges = NEW(&a->arena, Range, count);
    a->range_of = NEW(&a->arena, u32, a->liveness.word_count);
    a->live_until = NEW(&a->arena, u32, a->liveness.word_count);
    for (u32 range = 0; range < count; range++) {
        a->ranges[range].half = UNASSIGNED;
        for (u32 word = first_word_of(a, range); word < first_word_of(a, range + 1); word++)
            a->range_of[word] = range;
    }
    u32 slot = a->slots;
    for (u32 index = function->blocks.count; index--;)
        walk_block(a, function->blocks.at[index], &slot);
}

/* Those of a stretch's slots that lie in one chunk of 64. */
static u64 slots_in(const Stretch *stretch, u32 chunk)
{
    const u32 base = chunk * 64;
    return low_bits(stretch->end - base) & ~low_bits(MAX(stretch->start, base) - base);
}

static bool is_free(const Allocator *a, const Range *range, u32 first_half, u32 halves)
{
    EACH(stretch, range->stretches) {
        for (u32 half = 0; half < halves; half++) {
            const u64 *taken = a->taken[first_half + stretch->word * HALVES_PER_WORD + half];
            if (!taken)
                continue;
            for (u32 chunk = stretch->start / 64; chunk * 64 < stretch->end; chunk++)
                if (taken[chunk] & slots_in(stretch, chunk))
                    return false;
        }
    }
    return true;
}

static void take(Allocator *a, Range *range, u32 first_half, u32 halves)
{
    range->half = first_half;
    EACH(stretch, range->stretches) {
        for (u32 half = 0; half < halves; half++) {
            u64 **taken = &a->taken[first_half + stretch->word * HALVES_PER_WORD + half];
            if (!*taken)
                *taken = NEW(&a->arena, u64, a->slots / 64 + 1);
            for (u32 chunk = stretch->start / 64; chunk * 64 < stretch->end; chunk++)
                (*taken)[chunk] |= slots_in(stretch, chunk);
        }
    }
}

/* The registers that a class may have, in halves of units. */
typedef struct {
    u32 first, end, step, size;
} Choices;

static Choices choices_for(RegClass class)
{
    const u32 words = words_for(class.bits);
    u32 first = UNIT_VGPR, count = VGPR_COUNT, align = class.limits & CLASS_ALIGN2 ? 2 : 1;

    if (class.files == FILE_SGPR) {
        first = UNIT_SGPR, count = SGPR_COUNT;
        align = MIN(round_up_to_power(words), SGPR_TUPLE_ALIGN);
    } else if (class.files == FILE_AGPR) {
        first = UNIT_AGPR, count = AGPR_COUNT;
    }
    if (class.bits == 16)
        return (Choices){first * HALVES_PER_WORD, (first + count) * HALVES_PER_WORD, 1, 1};
    return (Choices){first * HALVES_PER_WORD, (first + count) * HALVES_PER_WORD, align * HALVES_PER_WORD,
                     words * HALVES_PER_WORD};
}

static u32 preferred_half(const Allocator *a, const Range *range)
{
    if (!range->copied)
        return UNASSIGNED;
    if (range->copied->kind == OPERAND_PHYSICAL)
        return range->copied->phys.unit * (u32)HALVES_PER_WORD;
    return a->ranges[UNIT_COUNT + range->copied->index].half;
}

/* Returns how far into its file the range reaches, in registers; one too far if the file is full. */
static u32 assign(Allocator *a, Range *range, RegClass class)
{
    const Choices choices = choices_for(class);
    const u32 halves = MIN(choices.size, HALVES_PER_WORD), last = choices.end - choices.size;
    u32 half = preferred_half(a, range);

    if (half < choices.first || half > last || half % choices.step || !is_free(a, range, half, halves)) {
        half = choices.first;
        while (half <= last && !is_free(a, range, half, halves))
            half += choices.step;
    }
    if (half <= last)
        take(a, range, half, halves);
    return (half + choices.size - choices.first + 1) / HALVES_PER_WORD;
}

/* First those with a physical register in view, then those that span blocks. Within each group, those tied to one file
 * and the widest lead. Then long ranges go by length, and the rest in order. */
static u64 priority_of(const Range *range, RegClass class)
{
    const u32 words = words_for(class.bits);
    const bool is_global = range->is_global || words >= ALWAYS_GLOBAL_WORDS || range->length > LONGEST_LOCAL_RANGE;
    u64 priority = range->copied && range->copied->kind == OPERAND_PHYSICAL;

    priority = priority << 1 | is_global;
    priority = priority << 1 | (class.files != FILE_VECTOR);
    priority = priority << 4 | (MIN(words, MOST_PRIORITY_WORDS) - 1);
    return priority << 32 | (is_global ? range->length : UINT32_MAX - range->start);
}

static int by_priority(const void *left, const void *right)
{
    const Range *a = *(Range *const *)left, *b = *(Range *const *)right;

    if (a->priority != b->priority)
        return a->priority > b->priority ? -1 : 1;
    return a < b ? -1 : a > b;
}

static void note_use(Pressure *used, u8 files, u32 end)
{
    u32 *count = pressure_of_file(used, files);
    *count = MAX(*count, end);
}

static Pressure allocate(Allocator *a)
{
    const Function *function = a->function;
    Range **queue = NEW(&a->arena, Range *, function->vregs.count);
    Pressure used = {0};
    u32 count = 0;

    find_ranges(a);
    for (u32 unit = 0; unit < UNIT_COUNT; unit++) {
        if (!a->ranges[unit].stretches.count)
            continue;
        const u8 file = unit_file(unit);
        take(a, &a->ranges[unit], unit * HALVES_PER_WORD, HALVES_PER_WORD);
        note_use(&used, file, unit + 1 - choices_for((RegClass){32, file}).first / HALVES_PER_WORD);
    }
    for (u32 vreg = 0; vreg < function->vregs.count; vreg++) {
        Range *range = &a->ranges[UNIT_COUNT + vreg];
        if (!range->stretches.count)
            continue;
        range->priority = priority_of(range, function->vregs.at[vreg].class);
        queue[count++] = range;
    }
    qsort(queue, count, sizeof(Range *), by_priority);
    for (u32 i = 0; i < count; i++) {
        const RegClass class = function->vregs.at[queue[i] - a->ranges - UNIT_COUNT].class;
        note_use(&used, class.files, assign(a, queue[i], class));
    }
    return used;
}

bool awaits_coalescing(const Function *function)
{
    EACH_INST(inst, function) {
        if (inst_is_phi(inst) || inst_is(inst, OP_REG_SEQUENCE) || inst_is(inst, OP_INSERT_SUBREG))
            return true;
        EACH_OPERAND(operand, inst)
            if (operand->kind == OPERAND_VIRTUAL && !function->vregs.at[operand->index].class.files)
                return true;
    }
    return false;
}

static u32 whole_registers(u32 halves) { return (halves + 1) / HALVES_PER_WORD; }

Pressure allocation_estimate(const Function *function)
{
    Arena arena = {0};
    Allocator *a = NEW(&arena, Allocator, 1);

    a->function = function;
    a->liveness = liveness_compute(&arena, function);
    a->weights = pressure_walk_new(&arena, &a->liveness, IN_HALVES);
    const Pressure halves = pressure_walk_all(&a->weights, NULL, NULL);
    const Pressure peak = {whole_registers(halves.sgprs), whole_registers(halves.vgprs), whole_registers(halves.agprs)};
    const bool overflows = peak.vgprs > ADDRESSABLE_VGPRS + AGPR_COUNT || peak.agprs > AGPR_COUNT;
    Pressure used = awaits_coalescing(function) || overflows ? peak : allocate(a);

    /* Once the SGPRs run out, the allocator packs them before it spills. */
    if (used.sgprs > SGPR_COUNT)
        used.sgprs = MAX(peak.sgprs, SGPR_COUNT);
    arena_free(&a->arena);
    arena_free(&arena);
    return used;
}
