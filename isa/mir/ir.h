/* What mirsim needs from the LLVM IR that a MIR file embeds. The text itself is kept as it is. */
#pragma once

#include "isa/names.h"

typedef enum {
    SPACE_FLAT = 0,
    SPACE_GLOBAL = 1,
    SPACE_REGION = 2,
    SPACE_LDS = 3,
    SPACE_CONSTANT = 4,
    SPACE_PRIVATE = 5,
    SPACE_CONSTANT32 = 6,
} AddressSpace;

typedef struct {
    u32 offset, size; /* among a kernel's explicit arguments */
    u32 pointee_align;
    bool is_pointer, noalias;
    u8 space;
} IrArgument;

typedef struct {
    u32 offset, size;
    const char *symbol;
} IrRelocation;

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
    i64 absolute_address; /* -1 unless LDS lowering has placed it */

    const char *convention; /* "amdgpu_kernel", "amdgpu_ps"... or "" */
    const char *attributes;
    VEC(IrArgument) arguments;
    u32 argument_bytes;
    u32 required_block[3];
    bool has_loose_accuracy; /* some instruction has !fpmath */
} IrSymbol;

typedef struct {
    const char *triple;
    u32 code_object_version; /* 400, 500...; 0 where the module does not say */
    VEC(IrSymbol *) symbols;
    Names by_name;
} IrModule;

/* Reads what it understands and passes over the rest. Returns where types nest too deeply, or NULL. */
const char *ir_read(Arena *arena, IrModule *module, const char *text);
/* Follows aliases. */
const IrSymbol *ir_find(const IrModule *module, const char *name);
/* The value of "key"="value", copied to `buffer`; NULL where the function lacks it. */
const char *ir_attribute(const IrSymbol *function, const char *key, char *buffer, size_t size);
/* Reads a name after its sigil, bare or in quotes, and undoes its escapes. */
const char *ir_read_name(Arena *arena, const char **text);
/* Reads "float 1.0", "half 0xH3C00"... as bits. */
bool ir_read_float(const char **text, u64 *bits);
/* Reads a decimal or true/false into little-endian words, wrapping. */
bool ir_read_integer(const char **text, u32 *words, u32 count);
