/* A code object as plain data. Sections of an unlinked one get addresses that lie 4 GiB apart. */
#pragma once

#include "isa/abi.h"

typedef struct {
    const char *name;
    u64 address, size;
    const u8 *bytes; /* NULL where they are all zero */
    bool is_code, is_writable;
} Section;

typedef enum { SYMBOL_LABEL, SYMBOL_FUNCTION, SYMBOL_DATA, SYMBOL_LDS, SYMBOL_UNDEFINED } SymbolKind;

typedef struct {
    const char *name; /* "" for a section's own */
    SymbolKind kind;
    u64 address, size;
    bool has_header; /* Mesa's launch data comes before the code */
} ObjectSymbol;

/* AMDGPUUsage, Relocation Records. */
typedef enum {
    RELOCATION_NONE,
    RELOCATION_ABS32_LO,
    RELOCATION_ABS32_HI,
    RELOCATION_ABS64,
    RELOCATION_REL32,
    RELOCATION_REL64,
    RELOCATION_ABS32,
    RELOCATION_GOT,
    RELOCATION_GOT_LO,
    RELOCATION_GOT_HI,
    RELOCATION_REL32_LO,
    RELOCATION_REL32_HI,
    RELOCATION_RELATIVE64 = 13,
    RELOCATION_BRANCH,
} RelocationType;

typedef struct {
    u64 address;
    u32 type;
    ObjectSymbol symbol; /* a label at 0 where it has none */
    i64 addend;
} ObjectRelocation;

typedef VEC(ObjectRelocation) ObjectRelocations;

/* A relocation of no type, against a symbol of this name and a number, says which line of assembly made the code. */
#define LINE_MARK "mirsim.line."

typedef struct {
    const Processor *processor;
    const char *features; /* that its flags state, as -mattr lists them */
    Os os;
    u32 version; /* 400, 500...; 0 outside HSA */
    bool is_linked;
    VEC(Section) sections;                     /* that are loaded */
    VEC(ObjectSymbol) symbols;                 /* defined ones, by address */
    ObjectRelocations relocations, line_marks; /* by address; a mark's addend is its line */
    const u8 *metadata;                        /* MessagePack, or NULL */
    size_t metadata_size;
} CodeObject;

static inline bool is_elf(const char *bytes, size_t length) { return length >= 4 && !memcmp(bytes, "\177ELF", 4); }

/* Returns why it is no code object that mirsim can use, or NULL. All of the result lives in the arena. */
const char *code_object_read(Arena *arena, const char *bytes, size_t length, CodeObject *object);
/* NULL where nothing is loaded. */
const Section *section_at(const CodeObject *object, u64 address);
/* The place of the first at or after the address. */
u32 first_symbol_from(const CodeObject *object, u64 address);
u32 first_relocation_from(ObjectRelocations relocations, u64 address);
/* NULL where there is none. */
const ObjectRelocation *relocation_at(ObjectRelocations relocations, u64 address);
