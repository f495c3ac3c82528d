/* Machine code as llvm-mc decodes it. The caller of isa/object runs that program. */
#pragma once

#include "isa/target.h"

typedef struct {
    const char *bytes; /* of a code object; NULL after a failure */
    size_t length;
    const char *failure;
    Indexes error_lines; /* in ascending order */
} Assembled;

typedef struct {
    /* Returns what llvm-mc prints, or NULL with `error`. */
    const char *(*disassemble)(Arena *arena, Target target, const char *input, const char **error);
    /* From gfx11 on, a text either names the halves of registers, as in v0.l, or does not. */
    Assembled (*assemble)(Arena *arena, Target target, bool names_halves, const char *text);
} LlvmMc;

typedef struct {
    const char *reg; /* as MIR names it, without the $; NULL for a number */
    i64 value;
    bool is_literal; /* though an inline constant has its value */
    bool is_expression;
} McOperand;

typedef struct {
    const char *name; /* LLVM's, for one generation's encoding */
    u64 address;
    u32 size;
    VEC(McOperand) operands;
} McInst;

typedef VEC(McInst) McInsts;

/* Bytes to decode, and their instructions. These end early at the first that cannot be decoded. */
typedef struct {
    Target target;
    const u8 *bytes;
    u64 address, size;
    McInsts insts;
} Stretch;

static inline bool decodes_alike(Target a, Target b) { return a.processor == b.processor && a.lanes == b.lanes; }

/* Runs llvm-mc once for each kind of target among them. Returns an error, or NULL. */
const char *decode_stretches(Arena *arena, const LlvmMc *mc, Stretch *const *stretches, u32 count);
