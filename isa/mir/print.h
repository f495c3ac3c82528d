/* Prints functions and their parts as MIR. */
#pragma once

#include "isa/mir/mir.h"

void module_print(FILE *out, const Module *module);
void function_print(FILE *out, const Function *function);
void inst_print(FILE *out, const Function *function, const Inst *inst);
void operand_print_name(FILE *out, const Function *function, const Operand *operand);
const char *inst_text(Arena *arena, const Function *function, const Inst *inst);
const char *operand_text(Arena *arena, const Function *function, const Operand *operand);
const char *phys_text(Arena *arena, PhysReg reg);
const char *body_text(Arena *arena, const Function *function);
/* With the functions of the file that it names, so that it still runs. */
const char *function_text(Arena *arena, const Function *function, bool with_ir);
const char *module_ir_text(Arena *arena, const Module *module);
/* Closes a stream from open_memstream and moves its text to the arena. */
const char *arena_adopt_stream(Arena *arena, FILE *stream, char **buffer);
