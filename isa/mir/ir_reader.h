/* What the parts of the IR's reader share. Each file below calls only those listed before it. */
#pragma once

#include "isa/mir/ir.h"

enum { LARGEST_OBJECT = 1 << 28, ALL_EFFECTS = READS_MEMORY | WRITES_MEMORY };

typedef struct Type {
    enum { INTEGER, FLOAT, POINTER, SEQUENCE, STRUCTURE } kind;
    u32 size, align, bits; /* `size` includes tail padding */
    u32 count;             /* of a sequence */
    u8 space;
    bool is_packed, is_vector, is_bfloat;
    VEC(const struct Type *) members; /* of a sequence, its one element type */
} Type;

typedef struct {
    const char *definition;
    const Type *type;
} NamedType;

typedef struct {
    Arena *arena;
    IrModule *module;
    Names types;
    const char *at, *too_deep;
    u32 depth;
} Reader;

static inline const char *after_blanks(const char *at) { return at + strspn(at, " \t"); }
static inline bool at_line_end(const Reader *reader) { return strchr("\n;", *after_blanks(reader->at)); }

/* ir_text.c */
bool ir_take(Reader *reader, const char *text);
u32 ir_take_number(Reader *reader);
void ir_skip_token(Reader *reader);
const char *ir_take_numbered(Reader *reader);
void ir_read_metadata_integers(Reader *reader, u32 *values, u32 count);
size_t ir_unescape(const char **text, char *out, size_t room);
u8 ir_mantissa_bits(u32 bits, bool is_bfloat);
bool ir_read_float_value(const char **text, u32 bits, bool is_bfloat, u64 *value);

/* ir_type.c */
bool ir_descend(Reader *reader);
const Type *ir_read_type(Reader *reader);

/* ir_attributes.c */
void ir_read_ranges(const char *text, Promise *promise);
void ir_close_parentheses(Reader *reader);
bool ir_take_promise(Reader *reader, Promise *promise);
u8 ir_take_effects(Reader *reader);
u8 ir_effects_in(const char *attributes);
IrAttributes ir_split_attributes(Arena *arena, const char *text);

/* ir.c */
IrSymbol *ir_add_symbol(Reader *reader);

/* ir_variable.c: from after the @. */
void ir_read_variable(Reader *reader);

/* ir_function.c: from after `define` or `declare`, to the end of the body or of the declaration. */
void ir_read_function(Reader *reader, bool is_defined);
