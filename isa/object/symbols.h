/* Names for the addresses that code refers to, and the IR that declares what lies there. */
#pragma once

#include "isa/mir/mir.h"
#include "isa/object/elf.h"

typedef struct Datum Datum;

typedef struct {
    Arena *arena;
    const CodeObject *object;
    const IrModule *source; /* of the code that the object is compared with; never NULL */
    Names functions;        /* by the bytes of their address, to their name */
    Names data;             /* by name */
    VEC(Datum *) referenced;
    bool has_unnamed_variables;
} Symbols;

/* A place in a function or a datum. */
typedef struct {
    const char *name; /* NULL where it is in neither, or mirsim cannot hold the datum's value */
    i64 offset;
    bool is_function;
} Referent;

/* IR's name for a symbol of an object. */
const char *symbol_ir_name(const ObjectSymbol *symbol);
void symbols_add_function(Symbols *symbols, u64 address, const char *name);
Referent referent_at(Symbols *symbols, u64 address);
/* Where a relocation's symbol and this offset point. */
Referent referent_of(Symbols *symbols, const ObjectSymbol *symbol, i64 offset);

/* With its @. */
const char *ir_spelling(Arena *arena, const char *name);
/* Whether write_data defines it. */
bool symbols_define(const Symbols *symbols, const char *name);
/* One line of IR for each datum that has been referred to. */
void write_data(FILE *out, const Symbols *symbols);
