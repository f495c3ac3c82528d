/* Comparing two buffers, bit for bit or as floats that may differ a little. */
#pragma once

#include "sim/exec/wave.h"

typedef struct {
    const char *name;
    double (*value)(u64 bits);
    u32 bytes;
    int digits; /* that tell any two values apart */
} FloatType;

/* NULL past the last. */
const FloatType *float_type_at(u32 index);

/* The new value may be `absolute` plus `relative` times the original's size away from it. */
typedef struct {
    const FloatType *type; /* NULL for none: buffers are then words, which must be the same */
    double relative, absolute;
} Tolerance;

/* Reads TYPE:RELATIVE or TYPE:RELATIVE:ABSOLUTE. */
bool tolerance_parse(const char *text, Tolerance *tolerance);
/* The same for any spelling of it. */
const char *tolerance_text(Arena *arena, Tolerance tolerance);

/* Bytes at the end that make no whole element count as one, which must be the same. */
typedef struct {
    u64 elements, differing, tolerated;
    u64 first_byte; /* that is not the same, in the first element that differs */
} BufferDifference;

u32 element_bytes(Tolerance tolerance);
/* The buffers have one size. */
BufferDifference compare_buffers(Region before, Region after, Tolerance tolerance);
const char *element_text(Arena *arena, Region buffer, u64 index, Tolerance tolerance);
