/* Inputs as data: a table of all the values that a run drew, from which it can be made again without the generator. */
#pragma once

#include "sim/exec/lines.h"

/* What a value is an input to. They follow the spaces of memory, whose values are named by their places. */
typedef enum {
    GIVEN_REGISTER = MEMORY_PRIVATE + 1, /* by wave, unit and lane */
    GIVEN_ARGUMENT,                      /* of a kernel, by offset */
    GIVEN_STEP,                          /* by an input step's key, and lane */
    GIVEN_CALLEE,                        /* what an outside function leaves behind */
    GIVEN_KINDS
} GivenKind;

/* Tells a scalar step's value from that of a vector step with the same key. */
#define SCALAR_STEP (1U << 31)

typedef struct {
    u64 key;
    u32 words[LINE_BYTES / 4];
} GivenLine;

typedef struct Given {
    LineTable lines;
    bool is_recording; /* else it supplies the values, and 0 where it has none */
} Given;

static inline Given given_empty(void) { return (Given){.lines.line_size = sizeof(GivenLine)}; }
/* The value to use where the generator has drawn one. `place` is a multiple of 4, and `given` may be NULL. */
u32 given_value(Given *given, u32 kind, u64 place, u32 drawn);
/* The same for the lanes of a row, whose places follow from a name. */
void given_row(Given *given, GivenKind kind, u32 name, u32 *row, u32 lanes);
static inline u64 given_place(u32 name, u64 lane) { return (u64)name << 32 | lane * 4; }
