/* What mirsim needs from the LLVM IR that a MIR file embeds. The text itself is kept as it is. */
#pragma once

#include "isa/abi.h"
#include "isa/address_space.h"
#include "isa/calling.h"
#include "isa/mir/memory_operand.h"
#include "isa/mir/promise.h"
#include "isa/names.h"

/* What a function may do to memory. */
enum {
    READS_ARGUMENT_MEMORY = 1,
    WRITES_ARGUMENT_MEMORY = 2,
    READS_OTHER_MEMORY = 4,
    WRITES_OTHER_MEMORY = 8,
    READS_HIDDEN_MEMORY = 16, /* which the module cannot reach */
    WRITES_HIDDEN_MEMORY = 32,
    READS_MEMORY = READS_ARGUMENT_MEMORY | READS_OTHER_MEMORY | READS_HIDDEN_MEMORY,
    WRITES_MEMORY = WRITES_ARGUMENT_MEMORY | WRITES_OTHER_MEMORY | WRITES_HIDDEN_MEMORY,
};

/* An argument or a result. */
typedef struct {
    u32 offset, size;    /* among a kernel's explicit arguments; `size` is that of the copy where there is one */
    u32 registers;       /* that a call passes it in */
    u32 elements;        /* of a vector, else 1 */
    u32 dereferenceable; /* bytes */
    Promise promise;
    bool is_pointer, noalias, is_scalar; /* the last for `inreg` */
    bool is_copied, is_captured;         /* `byval`; the callee may keep the pointer */
    u8 space, effects;                   /* through this pointer */
} IrArgument;

typedef VEC(IrArgument) IrArguments;

/* What a declaration, or a call in a body, says of the function called. */
typedef struct {
    const char *callee; /* NULL for a call through a pointer */
    IrArgument result;
    IrArguments arguments;
    u8 effects;
} IrCall;

typedef struct {
    u32 offset, size;
} IrSpan;

typedef struct {
    u32 offset, size;
    const char *symbol;
} IrRelocation;

typedef struct {
    const char *name, *value; /* the second is "" where it has none */
} IrAttribute;

typedef VEC(IrAttribute) IrAttributes;

typedef struct {
    u8 order;
    NamedScope scope;
} IrFence;

/* A variable or a function. */
typedef struct IrSymbol {
    const char *name;
    u32 index;
    const char *aliasee;
    bool is_function, is_defined, is_local;

    u8 space;
    bool is_constant;
    u32 size, align;
    const u8 *bytes; /* the initial value; NULL where it is unknown or, with `is_zero`, all zero */
    bool is_zero;
    VEC(IrRelocation) relocations;
    VEC(IrSpan) undefined; /* the parts of the initial value that are undef or poison */
    i64 absolute_address;  /* -1 unless LDS lowering has placed it */

    Convention convention;
    IrAttributes attributes;
    IrArguments arguments;
    IrArgument result;
    u8 effects;
    u32 argument_bytes;
    u32 required_block[3];

    /* Of a function's body. */
    VEC(IrCall) calls;
    VEC(IrFence) fences;
    Indexes division_ulps, root_ulps; /* what !fpmath allows each fdiv and sqrt in turn, or 0 */
    bool never_returns;               /* it has instructions, and ends only in `unreachable` */
    bool has_nonnull_loads;
    bool has_flushing_atomics; /* some have !amdgpu.ignore.denormal.mode */
} IrSymbol;

typedef struct {
    const char *triple; /* NULL where it has none */
    Os os;
    u32 code_object_version; /* 400, 500...; 0 where the module does not say */
    VEC(IrSymbol *) symbols;
    Names by_name;
    Names numbered; /* the rest of the line that defines each attribute group and metadata node */
} IrModule;

/* Reads what it understands and passes over the rest. Returns where types nest too deeply, or NULL. */
const char *ir_read(Arena *arena, IrModule *module, const char *text);
/* Adds the intervals of a !range node, given its number. */
void ir_add_ranges(const IrModule *module, u32 node, Promise *promise);
/* Follows aliases. */
const IrSymbol *ir_find(const IrModule *module, const char *name);
/* In these, `function` may be NULL. An attribute's value is "" where it has none, and NULL where it is absent. */
const char *ir_attribute(const IrSymbol *function, const char *name);
bool ir_attribute_is_true(const IrSymbol *function, const char *name);
static inline Convention ir_convention(const IrSymbol *function)
{
    return function ? function->convention : CONVENTION_C;
}

/* Reads a name after its sigil, bare or in quotes, and undoes its escapes. */
const char *ir_read_name(Arena *arena, const char **text);
/* Reads "float 1.0", "half 0xH3C00"... as bits. */
bool ir_read_float(const char **text, u64 *bits);
/* Reads a decimal or true/false into little-endian words, wrapping. */
bool ir_read_integer(const char **text, u32 *words, u32 count);
