/* Facts about operands, instructions, blocks and functions that take some working out. */
#pragma once

#include "isa/mir/mir.h"

static inline u32 vreg_bits(const Function *function, const VirtualReg *vreg)
{
    if (vreg->class.files)
        return vreg->class.bits;
    if (vreg->bank == BANK_VCC)
        return function->target.lanes;
    return vreg->type.bits ? llt_bits(vreg->type) : 32;
}

/* 0 where no class or bank says. */
static inline u8 vreg_files(const VirtualReg *vreg)
{
    static const u8 of_bank[] = {
        [BANK_SGPR] = FILE_SGPR, [BANK_VGPR] = FILE_VGPR, [BANK_AGPR] = FILE_AGPR, [BANK_VCC] = FILE_SGPR};
    return vreg->class.files ? vreg->class.files : of_bank[vreg->bank];
}

static inline u32 operand_bits(const Function *function, const Operand *operand)
{
    if (operand->kind == OPERAND_VIRTUAL)
        return operand->sub.bits ? operand->sub.bits : vreg_bits(function, &function->vregs.at[operand->index]);
    return operand->kind == OPERAND_PHYSICAL ? operand->phys.bits : 0;
}

static inline u8 operand_files(const Function *function, const Operand *operand)
{
    if (operand->kind == OPERAND_VIRTUAL)
        return vreg_files(&function->vregs.at[operand->index]);
    return operand->kind == OPERAND_PHYSICAL ? unit_file(operand->phys.unit) : 0;
}

bool operand_same(const Operand *a, const Operand *b);
bool operand_is_literal(const OperandSpec *spec, const Operand *operand);
bool operand_subreg_index(const Operand *operand, SubReg *sub);
bool inst_writes_exec(const Inst *inst);
/* Whether it writes a result before it has read all its sources. */
bool inst_clobbers_early(const Inst *inst);
bool inst_is_exit(const Inst *inst);
/* Whether control can pass from the block's end to the next one in the layout. */
bool block_falls_through(const Function *function, const Block *block);
Indexes block_successors(Arena *arena, const Function *function, const Block *block);
/* The size of its encoding. False for a pseudo whose expansion is not known. */
bool inst_bytes(const Inst *inst, u32 *bytes);
u32 function_instruction_count(const Function *function);
bool function_names_virtual_registers(const Function *function);
bool function_is_kernel(const Function *function);
static inline bool function_hides_frame(const Function *function)
{
    return function->emission && function->emission->hides_frame;
}
/* Whether prologue insertion has given the stack objects their offsets. */
bool function_frame_is_lowered(const Function *function);
/* Whether its own code keeps the registers that the calling convention preserves. That starts with prologue insertion.
 * Interprocedural allocation exempts a local function that never recurses, and tells its callers only in a late pass.
 */
bool function_saves_registers(const Function *function);
/* The smallest and largest workgroup that it may be launched with. */
void function_block_sizes(const Function *function, u32 *least, u32 *most);
