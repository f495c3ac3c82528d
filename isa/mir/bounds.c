#include "isa/mir/bounds.h"

#include "isa/mir/query.h"

/* What one question may cost. */
enum { MOST_STEPS = 1024, MOST_BLOCKS = 32, MOST_DEPTH = 8 };

typedef struct {
    const BoundsFinder *finder;
    u32 steps, depth;
} Query;

typedef enum { NO_FORMULA, COPIES, ADDS, ORS, ANDS, MULTIPLIES, SHIFTS_LEFT, SHIFTS_RIGHT, COUNTS_LANES } Formula;

/* `then` joins the result with the third source. */
static const struct {
    OperationId id;
    Formula first, then;
} formulas[] = {
    {OP_S_MOV_B32, COPIES},
    {OP_S_MOVK_I32, COPIES},
    {OP_V_MOV_B32, COPIES},
    {OP_V_READFIRSTLANE_B32, COPIES},
    {OP_S_ADD_U32, ADDS},
    {OP_S_ADD_I32, ADDS},
    {OP_S_ADDK_I32, ADDS},
    {OP_V_ADD_U32, ADDS},
    {OP_S_OR_B32, ORS},
    {OP_V_OR_B32, ORS},
    {OP_S_AND_B32, ANDS},
    {OP_V_AND_B32, ANDS},
    {OP_S_MUL_I32, MULTIPLIES},
    {OP_S_LSHL_B32, SHIFTS_LEFT},
    {OP_V_LSHLREV_B32, SHIFTS_LEFT},
    {OP_S_LSHR_B32, SHIFTS_RIGHT},
    {OP_V_LSHRREV_B32, SHIFTS_RIGHT},
    {OP_V_LSHL_ADD_U32, SHIFTS_LEFT, ADDS},
    {OP_V_LSHL_OR_B32, SHIFTS_LEFT, ORS},
    {OP_V_MBCNT_LO_U32_B32, COUNTS_LANES},
    {OP_V_MBCNT_HI_U32_B32, COUNTS_LANES},
};

BoundsFinder bounds_finder(Arena *arena, const Function *function)
{
    const BoundsFinder finder = {function, NEW(arena, Indexes, function->blocks.count)};

    EACH(block, function->blocks) {
        const Indexes successors = block_successors(arena, function, *block);
        EACH(successor, successors)
            PUSH(arena, finder.predecessors[*successor], (*block)->index);
    }
    return finder;
}

static Bounds without_wrapping(Formula formula, Bounds a, Bounds b)
{
    const bool shifts_by_constant = b.least == b.most && b.most < 32;

    switch (formula) {
    case COPIES:
        return a;
    case ADDS:
        return (Bounds){a.least + b.least, a.most + b.most};
    case ORS:
        return (Bounds){MAX(a.least, b.least), a.most + b.most};
    case ANDS:
        return (Bounds){0, MIN(a.most, b.most)};
    case MULTIPLIES:
        return (Bounds){a.least * b.least, a.most * b.most};
    case SHIFTS_LEFT:
        return shifts_by_constant ? (Bounds){a.least << b.most, a.most << b.most} : UNBOUNDED;
    case SHIFTS_RIGHT:
        return shifts_by_constant ? (Bounds){a.least >> b.most, a.most >> b.most} : UNBOUNDED;
    case COUNTS_LANES:
        return (Bounds){b.least, b.most + 32};
    default:
        return UNBOUNDED;
    }
}

static Bounds apply(Formula formula, Bounds a, Bounds b)
{
    const Bounds bounds = without_wrapping(formula, a, b);
    return bounds.most > UINT32_MAX ? UNBOUNDED : bounds;
}

static Bounds bounds_before(Query *query, const Inst *inst, u32 unit);

static Bounds source_bounds(Query *query, const Inst *inst, u32 source)
{
    const u32 index = inst->results + source;
    const Operand *operand = index < inst->explicit_count ? &inst->operands[index] : NULL;

    if (operand && operand->kind == OPERAND_IMMEDIATE) {
        const u32 value =
            (u32)(inst->opcode->traits & SIMM16 ? simm16_value(inst->opcode->row, operand->value) : operand->value);
        return (Bounds){value, value};
    }
    if (!operand || operand->kind != OPERAND_PHYSICAL || operand->phys.bits != 32 || query->depth == MOST_DEPTH)
        return UNBOUNDED;
    query->depth++;
    const Bounds bounds = bounds_before(query, inst, operand->phys.unit);
    query->depth--;
    return bounds;
}

static Bounds result_bounds(Query *query, const Inst *inst, u32 unit)
{
    const Opcode *opcode = inst->opcode;
    const u32 is_reversed = opcode->traits & REVERSED ? 1 : 0;

    /* Sources then follow the result, with no modifiers among them. */
    if (inst->results != 1 || !operand_covers(inst->operands, unit) || opcode->place[ROLE_MODS0] >= 0 ||
        opcode->form & (FORM_DPP | FORM_DPP8))
        return UNBOUNDED;
    for (u32 i = 0; i < COUNT(formulas); i++) {
        if (formulas[i].id != opcode->id)
            continue;
        const Bounds a = source_bounds(query, inst, is_reversed), b = source_bounds(query, inst, 1 - is_reversed);
        const Bounds first = apply(formulas[i].first, a, b);
        return formulas[i].then ? apply(formulas[i].then, first, source_bounds(query, inst, 2)) : first;
    }
    return UNBOUNDED;
}

/* A kernel that asks for no other id gets the work-item's first in a register of its own. */
static Bounds entry_bounds(const Function *function, u32 unit)
{
    const ArgumentPlace *arguments = function->arguments;
    u32 least, most;

    if (!function->ir || !function_is_kernel(function) || unit != UNIT_VGPR || !arguments[ARG_ITEM_X].reg.bits ||
        arguments[ARG_ITEM_Y].reg.bits || arguments[ARG_ITEM_Z].reg.bits)
        return UNBOUNDED;
    function_block_sizes(function, &least, &most);
    return (Bounds){0, most - 1};
}

static bool may_define(const Inst *inst, u32 unit)
{
    if (inst->opcode->traits & META)
        return false;
    EACH_OPERAND(operand, inst)
        if (operand_defines(operand) && operand_covers(operand, unit))
            return true;
    return inst->opcode->traits & CALLS;
}

/* The last definition from `inst` back to its block's start; NULL for none, or once the steps are spent. */
static const Inst *definition_from(Query *query, const Inst *inst, u32 unit)
{
    for (; inst && query->steps < MOST_STEPS; inst = inst->prev, query->steps++)
        if (may_define(inst, unit))
            return inst;
    return NULL;
}

static Bounds joined(Bounds a, Bounds b) { return (Bounds){MIN(a.least, b.least), MAX(a.most, b.most)}; }

/* Blocks at whose ends the value is asked for. */
typedef struct {
    u32 at[MOST_BLOCKS], count;
} Ends;

/* False if they do not fit. */
static bool add_ends(Ends *ends, Indexes blocks)
{
    EACH(block, blocks) {
        bool is_listed = false;
        for (u32 i = 0; i < ends->count; i++)
            is_listed |= ends->at[i] == *block;
        if (!is_listed && ends->count == MOST_BLOCKS)
            return false;
        if (!is_listed)
            ends->at[ends->count++] = *block;
    }
    return true;
}

static Bounds bounds_before(Query *query, const Inst *inst, u32 unit)
{
    const Function *function = query->finder->function;
    const Block *block = inst->block;
    const Inst *last = inst->prev;
    Bounds bounds = {UINT32_MAX, 0};
    Ends ends = {0};

    for (u32 taken = 0;; taken++) {
        const Inst *definition = definition_from(query, last, unit);
        if (++query->steps >= MOST_STEPS)
            return UNBOUNDED;
        if (definition)
            bounds = joined(bounds, result_bounds(query, definition, unit));
        else if (!add_ends(&ends, query->finder->predecessors[block->index]))
            return UNBOUNDED;
        else if (!block->index)
            bounds = joined(bounds, entry_bounds(function, unit));
        if (taken == ends.count)
            return bounds.least <= bounds.most ? bounds : UNBOUNDED;
        block = function->blocks.at[ends.at[taken]];
        last = block->last;
    }
}

Bounds unit_bounds(const BoundsFinder *finder, const Inst *inst, u32 unit)
{
    return bounds_before(&(Query){finder}, inst, unit);
}
