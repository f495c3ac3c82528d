/* What a function leaves open, or does not say, and lowering must be told. The two sides of a comparison get layouts
 * that agree: see sim/verify/pairing.c. */
#pragma once

#include "sim/step/program.h"

enum { LARGEST_FRAME = 1 << 28 };

typedef struct {
    i64 *offsets; /* for each stack object */
    u32 size, align;
} FrameLayout;

/* What inline assembly does besides its instructions. */
typedef enum {
    ASSEMBLY_AS_EMITTED,  /* nothing */
    ASSEMBLY_AS_COMPILED, /* it leaves its other outputs undefined: emitted code may have them in any register */
    ASSEMBLY_AS_DECLARED, /* all that its constraints allow, and alike on both sides */
} AssemblyView;

typedef struct {
    FrameLayout frame;
    u32 *placeholder_keys;   /* in the order of the instructions; NULL numbers them from 0 */
    const Module *numbering; /* gives symbols their addresses */
    u32 stack_unit;
    PhysReg other_scratch_descriptor; /* a register that holds it, though the function does not say so */
    u32 static_lds_size;
    Release release;
    u32 shown_mode;           /* MODE is shown as if the function had started with this */
    const Function *exit_as;  /* says which registers are shown where control runs off the end */
    bool allows_misalignment; /* where the processor has that choice */
    bool branches_are_uniform;
    AssemblyView assembly;
} Layout;

/* For a function that runs by itself. */
Layout layout_alone(Arena *arena, const Function *function);
FrameLayout frame_alone(Arena *arena, const Function *function);
/* The size of the arguments that a caller has put on the stack. */
u32 incoming_bytes(const Function *function);
/* Returns the object's offset, at the end of a frame of `size`, which grows. */
u32 append_object(u32 *size, const StackObject *object);
bool inst_is_placeholder(const Inst *inst);
