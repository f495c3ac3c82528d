/* A statement of inline assembly: its operands, and its text with registers in their places. */
#pragma once

#include "isa/mir/mir.h"

/* As llvm/IR/InlineAsm.h numbers them. */
typedef enum {
    CONSTRAINT_INPUT = 1,
    CONSTRAINT_OUTPUT,
    CONSTRAINT_EARLY_OUTPUT,
    CONSTRAINT_CLOBBER,
    CONSTRAINT_IMMEDIATE,
    CONSTRAINT_MEMORY,
    CONSTRAINT_FUNCTION,
} ConstraintKind;

/* What the text calls $0, $1 and so on. */
typedef struct Constraint {
    ConstraintKind kind;
    VEC(const Operand) operands;
    struct Constraint *tied; /* the output of an input, and the input of that output; else NULL */
    bool is_chosen;          /* the compiler picks its register */
    PhysReg home;            /* where the instructions find it; no bits unless it is one register */
    bool stands_in;          /* that is not where the code around them has it */
} Constraint;

typedef struct {
    const char *text; /* without comments; "" where it has nothing else */
    VEC(Constraint) constraints;
    bool is_volatile, may_access_memory;
    bool is_malformed;
} Statement;

/* What some text assembles to. */
typedef struct {
    VEC(const Inst *) insts;
    const char *obstacle; /* why it cannot run, or NULL */
} AssemblyBody;

static inline bool constraint_is_output(const Constraint *constraint)
{
    return constraint->kind == CONSTRAINT_OUTPUT || constraint->kind == CONSTRAINT_EARLY_OUTPUT;
}

Statement statement_of(Arena *arena, const Inst *inst);
/* Whether some statement of the function is more than comments. */
bool function_assembles_text(const Function *function);
/* Gives each constraint its home, and returns the text to assemble, or NULL where an operand cannot be spelled. A
 * virtual register gets a stand-in. So does one that the compiler picked, unless `keeps_registers`. */
const char *statement_spell(Arena *arena, const Function *function, Statement *statement, bool keeps_registers);
/* Of that text's body, in the module's `assembly`. */
const char *assembly_key(Arena *arena, Target target, const char *text);
