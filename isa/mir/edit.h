/* Copies and changes functions. */
#pragma once

#include "isa/mir/mir.h"

Function *function_clone(const Function *function);
void function_free(Function *function);
const Opcode *function_opcode(Function *function, const char *name);
/* `encoding` is as for opcode_name. */
const Opcode *function_opcode_of(Function *function, OperationId id, u32 encoding);
u32 function_new_vreg(Function *function, const char *class_name, Llt type);
bool vreg_set_class(VirtualReg *vreg, const char *class_name);
/* Inserts before `before`, or at the block's end if that is NULL. */
void inst_insert(Block *block, Inst *before, Inst *inst);
void inst_erase(Inst *inst);
/* Moves implicit operands behind explicit ones, as LLVM does, and counts each kind. */
void inst_order_operands(Inst *inst);
void inst_set(Function *function, Inst *inst, const Opcode *opcode, const Operand *operands, u32 count);
/* A new instruction ahead of `place`, whose source line it takes. A row with encodings gets VOP3. */
Inst *inst_build(Function *function, Inst *place, OperationId id, const Operand *operands, u32 count);
#define OPERANDS(...) (const Operand[]){__VA_ARGS__}, COUNT(((const Operand[]){__VA_ARGS__}))
