#include "isa/ir/edit/edit.h"

#include "isa/names.h"

/* Values in the order in which they were first added. */
typedef struct {
    Arena *arena;
    Values list;
    Names members;
} ValueSet;

static bool has(const ValueSet *set, LLVMValueRef value)
{
    return names_find(&set->members, (const char *)&value, sizeof(LLVMValueRef));
}

static void add(ValueSet *set, LLVMValueRef value)
{
    if (!value || has(set, value))
        return;
    PUSH(set->arena, set->list, value);
    names_add(set->arena, &set->members, arena_copy(set->arena, &value, sizeof(LLVMValueRef)), sizeof(LLVMValueRef),
              value);
}

static void add_operands(ValueSet *set, LLVMValueRef user, LLVMValueRef (*is_wanted)(LLVMValueRef))
{
    for (u32 i = 0; i < (u32)LLVMGetNumOperands(user); i++)
        if (operand_of(user, i))
            add(set, is_wanted(operand_of(user, i)));
}

void drop_unused_globals(Editor *e)
{
    ValueSet used = {&e->arena};
    Values globals = {0};

    add(&used, e->function);
    /* The C API cannot delete these. */
    for (LLVMValueRef alias = LLVMGetFirstGlobalAlias(e->module); alias; alias = LLVMGetNextGlobalAlias(alias))
        add(&used, alias);
    for (u32 i = 0; i < used.list.count; i++) {
        Values users = {0};
        PUSH(&e->arena, users, used.list.at[i]);
        if (LLVMIsAFunction(used.list.at[i]))
            add_instructions(&e->arena, &users, used.list.at[i]);
        EACH(user, users)
            add_operands(&used, *user, LLVMIsAConstant);
    }
    for (LLVMValueRef function = LLVMGetFirstFunction(e->module); function; function = LLVMGetNextFunction(function))
        PUSH(&e->arena, globals, function);
    for (LLVMValueRef variable = LLVMGetFirstGlobal(e->module); variable; variable = LLVMGetNextGlobal(variable))
        PUSH(&e->arena, globals, variable);
    EACH(global, globals) {
        if (has(&used, *global))
            continue;
        LLVMReplaceAllUsesWith(*global, LLVMGetPoison(LLVMTypeOf(*global)));
        if (LLVMIsAFunction(*global))
            LLVMDeleteFunction(*global);
        else
            LLVMDeleteGlobal(*global);
    }
}

static void drop_unreached_blocks(Editor *e, LLVMValueRef function)
{
    ValueSet reached = {&e->arena};
    VEC(LLVMBasicBlockRef) unreached = {0};

    add(&reached, LLVMBasicBlockAsValue(LLVMGetEntryBasicBlock(function)));
    for (u32 i = 0; i < reached.list.count; i++)
        add_operands(&reached, LLVMGetBasicBlockTerminator(LLVMValueAsBasicBlock(reached.list.at[i])),
                     LLVMIsABasicBlock);
    EACH_BLOCK_OF(block, function)
        if (!has(&reached, LLVMBasicBlockAsValue(block)))
            PUSH(&e->arena, unreached, block);
    EACH(block, unreached)
        while (LLVMGetLastInstruction(*block))
            erase(LLVMGetLastInstruction(*block));
}

static u32 edges_between(LLVMBasicBlockRef from, LLVMBasicBlockRef to)
{
    LLVMValueRef end = LLVMGetBasicBlockTerminator(from);
    u32 edges = 0;

    for (u32 i = 0; end && i < LLVMGetNumSuccessors(end); i++)
        edges += LLVMGetSuccessor(end, i) == to;
    return edges;
}

/* The C API cannot take an entry out of a phi, so it is made anew. */
static void mend_phi(Editor *e, LLVMValueRef phi)
{
    VEC(LLVMBasicBlockRef) blocks = {0};
    Values values = {0};

    for (u32 i = 0; i < LLVMCountIncoming(phi); i++) {
        LLVMBasicBlockRef from = LLVMGetIncomingBlock(phi, i);
        u32 listed = 0;
        EACH(block, blocks)
            listed += *block == from;
        if (listed == edges_between(from, LLVMGetInstructionParent(phi)))
            continue;
        PUSH(&e->arena, blocks, from);
        PUSH(&e->arena, values, LLVMGetIncomingValue(phi, i));
    }
    LLVMValueRef mended = values.count == 1 ? values.at[0] : phi;
    if (values.count > 1 && values.count < LLVMCountIncoming(phi)) {
        LLVMPositionBuilderBefore(e->builder, phi);
        mended = LLVMBuildPhi(e->builder, LLVMTypeOf(phi), "");
        LLVMAddIncoming(mended, values.at, blocks.at, values.count);
    }
    if (mended == phi)
        return;
    LLVMReplaceAllUsesWith(phi, mended);
    erase(phi);
}

/* Moves the block's instructions ahead of its successor's, where each is the other's only neighbour. */
static bool merge_into_successor(Editor *e, LLVMBasicBlockRef block)
{
    LLVMValueRef end = LLVMGetBasicBlockTerminator(block);

    if (!LLVMIsABranchInst(end) || LLVMIsConditional(end))
        return false;
    LLVMBasicBlockRef next = LLVMGetSuccessor(end, 0);
    if (next == block || LLVMGetNextUse(LLVMGetFirstUse(LLVMBasicBlockAsValue(next))))
        return false;
    erase(end);
    LLVMPositionBuilderBefore(e->builder, LLVMGetFirstInstruction(next));
    while (LLVMGetFirstInstruction(block)) {
        LLVMValueRef moved = LLVMGetFirstInstruction(block);
        LLVMInstructionRemoveFromParent(moved);
        LLVMInsertIntoBuilder(e->builder, moved);
    }
    LLVMMoveBasicBlockAfter(next, block);
    LLVMReplaceAllUsesWith(LLVMBasicBlockAsValue(block), LLVMBasicBlockAsValue(next));
    return true;
}

static void mend_control_flow(Editor *e, LLVMValueRef function)
{
    Values instructions = {0};

    drop_unreached_blocks(e, function);
    add_instructions(&e->arena, &instructions, function);
    EACH(each, instructions)
        if (LLVMIsAPHINode(*each))
            mend_phi(e, *each);
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;) {
        const bool is_empty = !LLVMGetFirstInstruction(block) || merge_into_successor(e, block);
        LLVMBasicBlockRef next = LLVMGetNextBasicBlock(block);
        if (is_empty)
            LLVMDeleteBasicBlock(block);
        block = next;
    }
}

static bool has_effect(LLVMValueRef instruction)
{
    if (LLVMIsACallInst(instruction)) {
        LLVMAttributeRef memory = attribute_at(instruction, (LLVMAttributeIndex)LLVMAttributeFunctionIndex, "memory");
        return !memory || LLVMGetEnumAttributeValue(memory) || !is_plain_value(instruction);
    }
    if (LLVMIsALoadInst(instruction))
        return LLVMGetVolatile(instruction) || LLVMGetOrdering(instruction) != LLVMAtomicOrderingNotAtomic;
    return !is_plain_value(instruction) || LLVMIsATerminatorInst(instruction) || LLVMIsAAtomicRMWInst(instruction) ||
           LLVMIsAAtomicCmpXchgInst(instruction);
}

void drop_dead_code(Editor *e)
{
    ValueSet live = {&e->arena};

    for (LLVMValueRef function = LLVMGetFirstFunction(e->module); function; function = LLVMGetNextFunction(function))
        if (!LLVMIsDeclaration(function))
            mend_control_flow(e, function);
    const Values all = all_instructions(e);
    EACH(each, all)
        if (has_effect(*each))
            add(&live, *each);
    for (u32 i = 0; i < live.list.count; i++)
        add_operands(&live, live.list.at[i], LLVMIsAInstruction);
    EACH(each, all)
        if (!has(&live, *each))
            erase(*each);
}

static void number_values(Editor *e, Values values, const char *prefix)
{
    u32 number = 0;

    EACH(value, values) {
        const char *name = prefix ? arena_printf(&e->arena, "%s%u", prefix, number) : "";
        if (LLVMGetTypeKind(LLVMTypeOf(*value)) == LLVMVoidTypeKind)
            continue;
        LLVMSetValueName2(*value, name, strlen(name));
        number++;
    }
}

static void rename_in(Editor *e, LLVMValueRef function)
{
    enum { PARAMETERS, BLOCKS, INSTRUCTIONS, SORTS };
    static const char *const prefixes[SORTS] = {"a", "bb", "v"};
    Values values[SORTS] = {0};

    for (u32 i = 0; i < LLVMCountParams(function); i++)
        PUSH(&e->arena, values[PARAMETERS], LLVMGetParam(function, i));
    EACH_BLOCK_OF(block, function)
        PUSH(&e->arena, values[BLOCKS], LLVMBasicBlockAsValue(block));
    add_instructions(&e->arena, &values[INSTRUCTIONS], function);
    /* All old names go first, since LLVM would alter a new one that is taken. */
    for (u32 sort = 0; sort < SORTS; sort++)
        number_values(e, values[sort], NULL);
    for (u32 sort = 0; sort < SORTS; sort++)
        if (sort != BLOCKS || values[BLOCKS].count > 1)
            number_values(e, values[sort], prefixes[sort]);
}

void rename_values(Editor *e)
{
    for (LLVMValueRef function = LLVMGetFirstFunction(e->module); function; function = LLVMGetNextFunction(function))
        if (!LLVMIsDeclaration(function))
            rename_in(e, function);
}
