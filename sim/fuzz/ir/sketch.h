/* A function of LLVM IR while it is being generated. Its values are made on demand, from the results downward. */
#pragma once

#include "isa/target.h"
#include "sim/fuzz/ir/constants.h"
#include "sim/fuzz/steering.h"

/* A function uses only some families, so that the rarer ones meet each other more often. */
typedef enum {
    INTEGER = 1 << 0,
    FLOAT = 1 << 1,
    SHAPE = 1 << 2,
    TARGET = 1 << 3,
    DIVIDE = 1 << 4,
    CONTROL = 1 << 5,
    MEMORY = 1 << 6,
    LANES = 1 << 7,
    CALL = 1 << 8,
    PRESSURE = 1 << 9,
    /* Gives poison on some inputs, and so never meets a family in which poison would be undefined behaviour. */
    POISON = 1 << 10,
} IdiomFamily;

typedef struct {
    IdiomFamily families; /* all that it needs */
    u32 odds;
    TypeClass first, second;
    const char *text;
    Feature feature;
    bool is_effect; /* it has no result */
} Idiom;

typedef struct {
    const char *text;
    IrType type;
} IrValue;

typedef enum { PLACE_GLOBAL, PLACE_FLAT, PLACE_LDS, PLACE_PRIVATE, PLACE_BUFFER, PLACE_COUNT } PlaceKind;
typedef enum { AS_FUNCTION, AS_KERNEL, AS_CALLEE } Entry;

typedef struct {
    Random *random;
    Arena *arena;
    Target target;
    const Steering *steering;
    Indexes *choices; /* that were made, as the steering numbers them */

    const char *name;
    Entry entry;
    IdiomFamily families;
    u32 uniform_percent; /* of the inputs */
    u32 fuel, depth;     /* idioms left, and those being written */

    Strings outside; /* lines of the module */
    Strings parameters, prologue, body;
    VEC(IrValue) inputs, values; /* those values that dominate the end of the body */
    Indexes early_returns;       /* lines of the body */
    const char *block;
    u32 next_number, scalar_words;
    const char *lane;
    IrValue slots[PLACE_COUNT];
} Sketch;

static inline u32 sketch_below(Sketch *s, u32 bound) { return random_below(s->random, bound); }

/* sketch.c */
void sketch_line(Sketch *s, Strings *lines, const char *format, ...) PRINTF_LIKE(3);
/* Returns the new value's name. */
const char *sketch_define(Sketch *s, Strings *lines, const char *format, ...) PRINTF_LIKE(3);
const char *sketch_parameter(Sketch *s, IrType type, const char *attributes, bool is_uniform);
/* The number of this lane, as an i32 that is below 64. */
const char *sketch_lane(Sketch *s);
const char *sketch_input(Sketch *s, IrType type, bool is_uniform);
/* An earlier value, a new idiom's, an input or a constant. */
const char *sketch_value(Sketch *s, IrType type);
const char *join_texts(Arena *arena, Strings parts, const char *separator);

/* idioms.c */
u32 idiom_choice_count(void);
/* Each writes one idiom. The first returns NULL where it finds none for the type. */
const char *idiom_of_type(Sketch *s, IrType type);
IrValue idiom_of_any_type(Sketch *s);
void idiom_for_effect(Sketch *s);

/* template.c: returns the result's name, if there is one. */
const char *write_idiom(Sketch *s, const Idiom *idiom, IrType first, IrType second);

/* places.c */
enum { SLOT_BYTES = MOST_TYPE_BITS / 8 };

typedef struct {
    IrValue pointer;
    u32 alignment;
} Place;

/* The last word of a descriptor for plain dwords. */
u32 plain_buffer_format(Target target);
/* Room for so many bytes that no other lane touches. */
Place draw_place(Sketch *s, u32 bytes, bool is_atomic);

/* function.c: the text of a call, with the callee in `outside` if it has a body. */
const char *write_call(Sketch *s, IrType result);
