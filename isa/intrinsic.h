/* The table of intrinsics. As with opcodes, a name is taken apart once, into a row and a form. */
#pragma once

#include "isa/operation.h"

typedef enum {
#define ROW(id, ...) INTRINSIC_##id,
#include "isa/intrinsics.def"
    INTRINSIC_UNKNOWN, /* no row: it reads and prints, but cannot run */
} IntrinsicId;

/* The forms of a buffer intrinsic. */
enum {
    BUFFER_INDEXED = 1 << 0,   /* "struct" */
    BUFFER_FORMATTED = 1 << 1, /* it converts its data */
    BUFFER_TYPED = 1 << 2,     /* by the format in an argument, not the descriptor's */
    BUFFER_TO_LDS = 1 << 3,
};

typedef struct {
    const char *name; /* as written, with "llvm." */
    IntrinsicId id;
    Traits traits;
    OperationId operation; /* of a buffer or matrix intrinsic, or a conversion */
    u32 form;
} Intrinsic;

/* Never fails: a name with no row gives INTRINSIC_UNKNOWN. The result keeps `name`. */
const Intrinsic *intrinsic_derive(Arena *arena, const char *name);
/* What an ALU intrinsic computes where its first argument has so many bits; OP_UNKNOWN if it has no such overload. */
OperationId intrinsic_alu_operation(IntrinsicId id, u32 bits);
