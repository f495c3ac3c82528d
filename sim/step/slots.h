/* The file of 32-bit slots that steps work on. */
#pragma once

#include "isa/base.h"

enum { MAX_LANES = 64 };
enum { MANY_SLOTS = 1 << 20 }; /* past that, registers lie far from the host's caches */

/* Slots that every program has. The first 64 are zero, so slot 0 stands for an absent operand of either shape. */
enum {
    SLOT_ZERO = 0,
    SLOT_EXEC = MAX_LANES,
    SLOT_ALL = SLOT_EXEC + 2,
    SLOT_DRAW = SLOT_ALL + 2, /* which way errors and choices go; 0 for the exact way */
    SLOT_UNDEF,               /* what every undefined value reads as in this trial */
    SLOT_FIRST_FREE,
};

/* One 32-bit piece of a register. */
typedef struct {
    u32 slot;
    bool is_row;
} Place;

/* Rows and scalars are also numbered with no gaps, so that what is known of each takes no more room for a row than for
 * a scalar. Slots are handed out a block at a time, and a row begins with one. */
enum { SLOT_BLOCK = 16 };

typedef struct {
    Indexes of_blocks; /* the number of each one's first slot */
    u32 count;
} SlotNumbers;

#define SLOT_TABLE(type) \
    struct { \
        type *at; \
        const u32 *numbers; \
    }
#define NEW_SLOT_TABLE(arena, type, slot_numbers) \
    { \
        NEW(arena, type, (slot_numbers).count), (slot_numbers).of_blocks.at \
    }

typedef SLOT_TABLE(bool) SlotFlags;

static inline u32 slot_number(const u32 *of_blocks, u32 slot)
{
    return of_blocks[slot / SLOT_BLOCK] + slot % SLOT_BLOCK;
}
/* For a scalar, or the first slot of a row. */
#define BY_SLOT(table, slot) (table).at[slot_number((table).numbers, slot)]
