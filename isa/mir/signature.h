/* Where a call puts the arguments that the IR lists, and what the IR says of a function that is called. */
#pragma once

#include "isa/mir/mir.h"

enum { MOST_ARGUMENT_REGISTERS = 64 };

/* One register of an argument. */
typedef struct {
    const IrArgument *argument;
    u32 word, unit;
} ArgumentRegister;

typedef struct {
    ArgumentRegister at[MOST_ARGUMENT_REGISTERS];
    u32 count;
    u32 stack_bytes; /* for those that have no register */
} ArgumentRegisters;

/* For any convention but a kernel's. A pixel shader gets none, since it skips those that it does not use. */
ArgumentRegisters place_arguments(Target target, Convention convention, IrArguments arguments);
/* The index in `registers` of the given unit, or -1. */
i32 find_argument_register(const ArgumentRegisters *registers, u32 unit);
/* Makes the registers of one lane, from the argument's first on, keep its promise. */
void fit_registers(const IrArgument *argument, u32 *words, u32 count);

/* All that the callee's declaration and the caller's calls of it promise. `callee` is NULL for a pointer. MIR does not
 * say which call of the IR an instruction is, so what one promises is taken for all. */
IrCall describe_call(Arena *arena, const Function *caller, const char *callee);
