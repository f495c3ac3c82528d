/* What the readers of variables and of functions share. */
#pragma once

#include "isa/mir/ir.h"

enum { LARGEST_OBJECT = 1 << 28 };

typedef struct Type {
    enum { INTEGER, FLOAT, POINTER, SEQUENCE, STRUCTURE } kind;
    u32 size, align, bits; /* `size` includes tail padding */
    u32 count;             /* of a sequence */
    u8 space;
    bool is_packed, is_vector;
    VEC(const struct Type *) members; /* of a sequence, its one element type */
} Type;

typedef struct {
    Arena *arena;
    IrModule *module;
    Names types;
    const char *at, *too_deep;
    u32 depth;
} Reader;

static inline const char *after_blanks(const char *at) { return at + strspn(at, " \t"); }
static inline bool at_line_end(const Reader *reader) { return strchr("\n;", *after_blanks(reader->at)); }

bool ir_take(Reader *reader, const char *text);
u32 ir_take_number(Reader *reader);
void ir_skip_token(Reader *reader);
const char *ir_take_numbered(Reader *reader);
void ir_read_metadata_integers(Reader *reader, u32 *values, u32 count);
const Type *ir_read_type(Reader *reader);
IrSymbol *ir_add_symbol(Reader *reader);
/* From after `define` or `declare`, to the end of the body or of the declaration. */
void ir_read_function(Reader *reader, bool is_defined);
