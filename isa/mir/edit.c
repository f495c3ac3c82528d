/* Copying and changing functions. */
#include "isa/mir/edit.h"

Function *function_clone(const Function *original)
{
    Arena arena = {0};
    Function *function = arena_copy(&arena, original, sizeof *original);

    function->opcodes = (Names){0};
    function->vregs.at = arena_copy(&arena, original->vregs.at, original->vregs.count * sizeof(VirtualReg));
    function->vregs.capacity = original->vregs.count;
    function->blocks.at = arena_copy(&arena, original->blocks.at, original->blocks.count * sizeof(Block *));
    function->blocks.capacity = original->blocks.count;
    EACH(block, function->blocks) {
        const Inst *first = (*block)->first;
        *block = arena_copy(&arena, *block, sizeof **block);
        (*block)->first = (*block)->last = NULL;
        for (const Inst *inst = first; inst; inst = inst->next) {
            Inst *copy = arena_copy(&arena, inst, sizeof *inst);
            copy->operands = arena_copy(&arena, inst->operands, inst->count * sizeof(Operand));
            inst_insert(*block, NULL, copy);
        }
    }
    function->arena = arena;
    return function;
}

void function_free(Function *function)
{
    Arena arena = function ? function->arena : (Arena){0};
    arena_free(&arena);
}

const Opcode *function_opcode(Function *function, const char *name)
{
    const Opcode *opcode = names_get(&function->opcodes, name);

    if (!opcode) {
        opcode = opcode_derive(&function->arena, name);
        names_add(&function->arena, &function->opcodes, opcode->name, strlen(name), (void *)opcode);
    }
    return opcode;
}

const Opcode *function_opcode_of(Function *function, OperationId id, u32 encoding)
{
    return function_opcode(function, opcode_name(&function->arena, id, encoding));
}

bool vreg_set_class(VirtualReg *vreg, const char *class_name)
{
    static const char *const banks[] = {
        [BANK_NONE] = "_", [BANK_SGPR] = "sgpr", [BANK_VGPR] = "vgpr", [BANK_AGPR] = "agpr", [BANK_VCC] = "vcc"};

    vreg->class_name = class_name;
    vreg->class = (RegClass){0};
    for (vreg->bank = BANK_NONE; vreg->bank < COUNT(banks); vreg->bank++)
        if (equals(class_name, banks[vreg->bank]))
            return true;
    vreg->bank = BANK_NONE;
    return class_parse(class_name, &vreg->class);
}

u32 function_new_vreg(Function *function, const char *class_name, Llt type)
{
    VirtualReg vreg = {.name = arena_printf(&function->arena, "%u", function->next_vreg_number++), .type = type};

    vreg_set_class(&vreg, class_name);
    PUSH(&function->arena, function->vregs, vreg);
    return function->vregs.count - 1;
}

/* Makes neighbours of the two. NULL stands for the block's start or end. */
static void join(Block *block, Inst *first, Inst *second)
{
    if (first)
        first->next = second;
    else
        block->first = second;
    if (second)
        second->prev = first;
    else
        block->last = first;
}

void inst_insert(Block *block, Inst *before, Inst *inst)
{
    inst->block = block;
    join(block, before ? before->prev : block->last, inst);
    join(block, inst, before);
}

void inst_erase(Inst *inst)
{
    if (inst->next && !inst->in_bundle)
        inst->next->in_bundle = false;
    join(inst->block, inst->prev, inst->next);
    inst->block = NULL;
}

void inst_order_operands(Inst *inst)
{
    Operand *operands = inst->operands;

    inst->results = inst->explicit_count = 0;
    for (u32 i = 0; i < inst->count; i++) {
        const Operand operand = operands[i];
        if (operand.flags & IS_IMPLICIT && !inst_is(inst, OP_INLINEASM))
            continue;
        memmove(&operands[inst->explicit_count + 1], &operands[inst->explicit_count],
                (i - inst->explicit_count) * sizeof operand);
        if (inst->results == inst->explicit_count && operand.flags & IS_DEF)
            inst->results++;
        operands[inst->explicit_count++] = operand;
    }
}

void inst_set(Function *function, Inst *inst, const Opcode *opcode, const Operand *operands, u32 count)
{
    inst->opcode = opcode;
    inst->operands = arena_copy(&function->arena, operands, count * sizeof *operands);
    inst->count = count;
    inst_order_operands(inst);
}

Inst *inst_build(Function *function, Inst *place, OperationId id, const Operand *operands, u32 count)
{
    const u32 encoding = operation(id)->traits & (VOP1 | VOP2 | VOPC | VOP3) ? FORM_E64 : 0;
    Inst *inst = NEW(&function->arena, Inst, 1);

    *inst = (Inst){.line = place->line, .flag_text = "", .trailer = ""};
    inst_set(function, inst, function_opcode_of(function, id, encoding), operands, count);
    inst_insert(place->block, place, inst);
    return inst;
}
