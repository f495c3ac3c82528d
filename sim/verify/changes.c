#include "sim/verify/changes.h"

#include "sim/exec/lines.h"

#include <ctype.h>
#include <stdlib.h>
#include <xxhash.h>

enum { CHANGE_BITS = 64 };

static u64 text_key(const char *text) { return text ? XXH3_64bits(text, strlen(text)) : 0; }

/* llc numbers unnamed registers afresh, in the order in which it met them. */
static u64 register_key(const Function *function, u32 index, bool by_order)
{
    const char *name = function->vregs.at[index].name;

    if (!isdigit((u8)*name))
        return text_key(name);
    return by_order ? index : strtoull(name, NULL, 10);
}

static u64 operand_key(const Function *function, const Operand *operand, bool by_order)
{
    const u64 kind = scramble(operand->kind | (u64)(operand->flags & (IS_DEF | IS_UNDEF)) << 8 |
                              (u64)operand->sub.offset << 32 | (u64)operand->sub.bits << 48);

    switch (operand->kind) {
    case OPERAND_VIRTUAL: {
        const VirtualReg *vreg = &function->vregs.at[operand->index];
        const u64 class = operand->flags & IS_DEF
                              ? scramble(vreg->class.files | (u64)vreg->bank << 8 | (u64)llt_bits(vreg->type) << 16)
                              : 0;
        return kind + class + register_key(function, operand->index, by_order);
    }
    case OPERAND_PHYSICAL:
        return kind + (operand->phys.unit | (u64)operand->phys.bits << 16 | (u64)operand->phys.offset << 32);
    case OPERAND_IMMEDIATE:
        return kind + (u64)operand->value;
    case OPERAND_FRAME:
    case OPERAND_BLOCK:
        return kind + operand->index;
    default:
        return kind + text_key(operand->text);
    }
}

/* llc adds the implicit operands that a file leaves out, so those count only where they are all that is said. */
static u64 instruction_key(const Function *function, const Inst *inst, bool by_order)
{
    u64 key = text_key(inst->opcode->name) + inst->flags;

    EACH_OPERAND(operand, inst) {
        const bool is_customary = operand_covers(operand, UNIT_EXEC) || operand_covers(operand, UNIT_MODE);
        if (!(operand->flags & IS_IMPLICIT) || (inst->opcode->traits & (EFFECTS | TERMINATOR | CALLS) && !is_customary))
            key = scramble(key) + operand_key(function, operand, by_order);
    }
    return scramble(key);
}

/* By serial, with a zero before the first and after the last. */
static u64 *instruction_keys(Arena *arena, const Program *program, bool by_order)
{
    u64 *keys = NEW(arena, u64, program->own_sources + 1);

    for (u32 serial = 1; serial < program->own_sources; serial++)
        keys[serial] = instruction_key(program->function, program->sources.at[serial].inst, by_order);
    return keys;
}

/* How much more often the first side has something than the second. */
typedef struct {
    u64 key;
    i32 excess;
} Tally;

/* By side and serial: where the table has the tallies of an instruction, and of it with its neighbours. */
typedef struct {
    LineTable table;
    u32 *own[2], *in_context[2];
} Tallies;

static u32 count_key(LineTable *table, u64 key, u32 side)
{
    Tally *tally = line_get(table, key, sizeof *tally);

    tally->excess += side ? -1 : 1;
    return (u32)(tally - (const Tally *)line_at(table, 0));
}

static u64 context_key(const u64 *keys, u32 serial)
{
    return scramble(scramble(keys[serial - 1] + 1) + keys[serial]) + keys[serial + 1];
}

static void count_side(Arena *arena, Tallies *tallies, u32 side, const Program *program, bool by_order)
{
    const u64 *keys = instruction_keys(arena, program, by_order);

    tallies->own[side] = NEW(arena, u32, program->own_sources);
    tallies->in_context[side] = NEW(arena, u32, program->own_sources);
    for (u32 serial = 1; serial < program->own_sources; serial++) {
        tallies->own[side][serial] = count_key(&tallies->table, keys[serial], side);
        tallies->in_context[side][serial] = count_key(&tallies->table, context_key(keys, serial), side);
    }
}

static bool has_excess(const Tallies *tallies, u32 place, u32 side)
{
    const Tally *tally = line_at(&tallies->table, place);
    return side ? tally->excess < 0 : tally->excess > 0;
}

/* Of instructions that read alike, those count whose neighbours differ too. Returns whether there are any. */
static bool mark_changes(Changes *changes, const Tallies *tallies, bool counts_moves)
{
    bool any = false;

    for (u32 side = 0; side < 2; side++) {
        for (u32 serial = 1; serial < changes->programs[side]->own_sources; serial++) {
            const bool is_changed = (counts_moves || has_excess(tallies, tallies->own[side][serial], side)) &&
                                    has_excess(tallies, tallies->in_context[side][serial], side);
            changes->is_changed[side][serial] = is_changed;
            any |= is_changed;
        }
    }
    return any;
}

/* Where there are too many, neighbours share a bit. What stands in the place of a deleted instruction gets one too. */
static void assign_bits(Changes *changes, const Tallies *tallies)
{
    const u32 end = changes->programs[1]->own_sources;
    u32 count = 0, seen = 0;

    for (u32 serial = 1; serial < end; serial++) {
        changes->bits[serial] =
            changes->is_changed[1][serial] || has_excess(tallies, tallies->in_context[1][serial], 1);
        count += changes->bits[serial];
    }
    for (u32 serial = 1; serial < end; serial++)
        if (changes->bits[serial])
            changes->bits[serial] = (u8)(1 + (u64)seen++ * MIN(count, CHANGE_BITS) / count);
}

static void count_operations(Changes *changes)
{
    for (u32 side = 0; side < 2; side++) {
        EACH(source, changes->programs[side]->sources)
            if (source->inst)
                changes->surplus[source->inst->opcode->id] += side ? -1 : 1;
    }
}

/* Callees are not looked into, and so may have changed. */
static bool may_regroup(const Changes *changes)
{
    const Program *original = changes->programs[0];

    EACH_STEP(step, original->steps) {
        const ExcuseId id = step_is_marker(step) && step->excuse ? step->excuse->id : EXCUSE_none;
        if ((id == EXCUSE_contraction || id == EXCUSE_reassociation) && step->serial >= original->own_sources)
            return true;
    }
    for (u32 serial = 1; serial < original->own_sources; serial++) {
        const Inst *inst = original->sources.at[serial].inst;
        const u16 flags = inst->flags | original->function->float_flags;
        if (changes->is_changed[0][serial] && flags & (FLAG_CONTRACT | FLAG_REASSOC))
            return true;
    }
    return false;
}

Changes find_changes(Arena *arena, const Program *original, const Program *changed)
{
    const Function *theirs = changed->function;
    const bool is_renumbered =
        original->function->module != theirs->module && theirs->vregs.count && theirs->vregs.at[0].declared_at;
    Changes changes = {{original, changed}, .bits = NEW(arena, u8, changed->own_sources)};
    Tallies tallies = {{sizeof(Tally)}};
    Arena scratch = {0};

    /* Most instructions are on both sides. */
    lines_grow(&tallies.table, original->own_sources + changed->own_sources);
    for (u32 side = 0; side < 2; side++) {
        changes.is_changed[side] = NEW(arena, bool, changes.programs[side]->own_sources);
        count_side(&scratch, &tallies, side, changes.programs[side], is_renumbered && !side);
    }
    changes.any = mark_changes(&changes, &tallies, false) || mark_changes(&changes, &tallies, true);
    assign_bits(&changes, &tallies);
    count_operations(&changes);
    changes.may_regroup = may_regroup(&changes);
    arena_free(&tallies.table.arena);
    arena_free(&scratch);
    return changes;
}

bool some_change_ran(const Changes *changes, const Coverage *coverage)
{
    Arena arena = {0};
    bool found = false;

    for (u32 side = 0; side < 2; side++) {
        const bool *has_acted = coverage_acted(&arena, &coverage[side]);
        for (u32 serial = 1; serial < changes->programs[side]->own_sources; serial++)
            found |= changes->is_changed[side][serial] && has_acted[serial];
    }
    arena_free(&arena);
    return found;
}

static void add_line(Arena *arena, Indexes *lines, const Program *program, u32 serial)
{
    const u32 line = program->sources.at[serial].inst->line;

    if (!lines->count || LAST(*lines) != line)
        PUSH(arena, *lines, line);
}

Gaps list_gaps(Arena *arena, const Changes *changes, const Coverage *coverage, const InputFlow *flow)
{
    const u64 unobserved = flow->changes_run & ~flow->changes_observed;
    Arena scratch = {0};
    Gaps gaps = {0};

    for (u32 side = 0; side < 2; side++) {
        const Program *program = changes->programs[side];
        const bool *has_acted = coverage_acted(&scratch, &coverage[side]);
        for (u32 serial = 1; serial < program->own_sources; serial++) {
            if (!changes->is_changed[side][serial])
                continue;
            if (!has_acted[serial])
                add_line(arena, side ? &gaps.never_ran_after : &gaps.never_ran_before, program, serial);
            else if (side && unobserved >> (changes->bits[serial] - 1) & 1)
                add_line(arena, &gaps.unobserved, program, serial);
        }
    }
    arena_free(&scratch);
    return gaps;
}
