/* One decoded instruction as MIR has it. */
#pragma once

#include "isa/mir/mir.h"
#include "isa/object/listing.h"

typedef struct {
    Arena *arena;
    Target target;
    Names opcodes; /* by the name of their encoding */
} InstTranslator;

/* A branch keeps its offset as an immediate. What mirsim cannot tell the meaning of is OP_UNKNOWN. */
Inst *inst_of_encoding(InstTranslator *translator, const McInst *decoded);
/* Without operands. */
Inst *inst_named(Arena *arena, const char *opcode);
void inst_append_operand(Arena *arena, Inst *inst, Operand operand);
