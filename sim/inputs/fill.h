/* What a buffer holds in a launch that makes sense: random bits under a mask, plus a constant. That is enough for
 * finite floats of any format and scale, small integers, and one fixed value. */
#pragma once

#include "sim/step/access.h"
#include "sim/step/lane_math.h"

typedef struct {
    u32 keep[2], add[2]; /* for words at even and at odd places, which differ for 64-bit elements */
    u32 shifts;          /* a mask for how far each word is shifted down first */
    bool is_set;
} Fill;

typedef enum {
    ELEMENT_INTEGER,
    ELEMENT_ANY_FLOAT, /* the same bytes are finite and near 1 in every format */
    ELEMENT_FP8,
    ELEMENT_F16,
    ELEMENT_BF16,
    ELEMENT_F32,
    ELEMENT_F64,
} Element;

/* The high words of filled buffers. A noalias pointer has NOALIAS_FIRST added. */
enum { FILLED_FIRST = 0x2400, FILLED_STEP = 0x40, MOST_FILLS = 24 };

static inline u32 filled_high_word(u32 index) { return FILLED_FIRST + index * FILLED_STEP + FILLED_STEP / 2; }
/* MOST_FILLS or more where the address is in none. */
LANE_INLINE u32 fill_index(u32 high) { return ((high & ~(u32)NOALIAS_FIRST) - FILLED_FIRST) / FILLED_STEP; }

LANE_INLINE u32 fill_word(const Fill *fill, u32 key, u32 zone, u32 low)
{
    const u32 bits = hash_words(zone, low >> 2), is_odd = low >> 2 & 1;
    const u32 shifted = bits >> (hash_words(bits, key) & fill->shifts);

    return (shifted & (is_odd ? fill->keep[1] : fill->keep[0])) + (is_odd ? fill->add[1] : fill->add[0]);
}

static inline Fill constant_fill(u32 word) { return (Fill){.add = {word, word}, .is_set = true}; }

typedef struct {
    bool is_exact;  /* floats have so few bits that sums of them do not round */
    bool is_bare;   /* they are powers of two, which meet the bounds that code tests for */
    bool is_modest; /* integers are small and not negative, as indices are */
} FillStyle;

Fill random_fill(Random *random, Element element, FillStyle style);
