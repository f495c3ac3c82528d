/* A reference says what one element of an operation's result is. Tables of them are the .def files here. */
#pragma once

#include "tests/operations/spelling.h"

/* In a table, the sources are a, b and c, their values as floats are x, y and z, and the rest is in `in`. */
typedef struct {
    Integer sources[3];
    double values[3];
    u32 bits, result_bits; /* of the first source, and of the result */
    ValueType type;        /* of the first source */
    bool is_signed;
    u32 lane;
    bool condition; /* SCC, or the lane's bit of a mask */
    u32 immediate;
    Target target;
} Operands;

typedef struct {
    Integer integer;
    double real;
    Integer second;    /* a carry, SCC or another result */
    bool is_undefined; /* the sources say nothing of these operands, so others are drawn */
} Answer;

enum {
    AS_SIGNED = 1 << 0,        /* implied where the last type in a name is such as I32 */
    SATURATES = 1 << 1,        /* under the clamp modifier */
    NEVER_CLAMPS = 1 << 2,     /* on some target, though it gives a float */
    NO_DENORMALS = 1 << 3,     /* in sources or result, whatever MODE says */
    APPROXIMATE = 1 << 4,      /* within an ulp, or a few for an f64 */
    HIGH_HALF = 1 << 5,        /* is where the result goes */
    ADDS_TO_RESULT = 1 << 6,   /* c is the result's old value, which is no operand */
    SETS_SCC = 1 << 7,         /* to `second` */
    SCC_IF_NONZERO = 1 << 8,   /* of the result */
    SETS_EXEC = 1 << 9,        /* to `second`, and SCC if that is not 0 */
    ON_FLOATS = 1 << 10,       /* the sources are floats, though the answer is bits */
    ONE_BYTE = 1 << 11,        /* of the result is written */
    PICKS_A_SOURCE = 1 << 12,  /* so that from gfx12 on, a NaN keeps its payload */
    FIRST_OWN_TRAIT = 1 << 13, /* of a table that needs more */
};

typedef struct {
    const char *rows; /* a regular expression */
    u32 traits;
    bool is_real;
    Answer (*answer)(const Operands *in);
} Reference;

typedef struct {
    ValueType type;
    u32 bits;        /* of one element; 0 for no source */
    u32 vgpr;        /* where it is kept */
    u32 offsets[2];  /* of the bits that each element reads */
    bool negated[2]; /* after `is_absolute` */
    bool is_absolute;
    bool is_fixed; /* the same in every lane, as an immediate is */
    Integer fixed;
} Source;

/* One use of a reference. */
typedef struct {
    const Reference *reference;
    Source sources[3];
    ValueType result_type;
    u32 result_bits, elements;
    u32 kept_bits; /* of the result, where that is not all */
    bool is_signed, clamps;
    u64 conditions;
    u32 immediate;

    Integer results[LANES], seconds[LANES];
} Lanewise;

/* With a row's types, and its sources in A, B and C. A packed row has two elements. */
Lanewise lanewise_for_row(const Reference *reference, const Operation *row);
Source source_of(u32 index, ValueType type, u32 bits);
/* Gives each lane sources of its own, and works out what they must come to. */
void draw_lanes(Check *c, Lanewise *lanewise);
void expect_results(Check *c, const Lanewise *lanewise, u32 first_bit);
/* The first whose rows match, or NULL. */
const Reference *find_reference(const Reference *table, u32 count, const char *name);
/* The instructions' minimum and maximum: in IEEE mode before gfx12, and of numbers from then on. */
double lesser(const Operands *in, double a, double b);
double greater(const Operands *in, double a, double b);
/* Whether minnum or maxnum of the first two sources may give either of two results. */
bool is_open_choice(const Operands *in);
