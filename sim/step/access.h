/* What a step that touches memory says of its access. */
#pragma once

#include "sim/step/addresses.h"
#include "sim/step/lanes.h"

/* The address spaces that hardware tells apart. */
typedef enum { MEMORY_GLOBAL, MEMORY_FLAT, MEMORY_LDS, MEMORY_GDS, MEMORY_PRIVATE } MemorySpace;

static inline const char *memory_space_name(MemorySpace space)
{
    static const char *const names[] = {"global", "flat", "LDS", "GDS", "private"};
    return names[space];
}

enum { MAX_ACCESS_WORDS = 16 };
/* Null is based on no object, so it is apart from every other pointer. Tags from metadata are odd. */
enum { ALIAS_TAG_OF_NULL = 2 };

/* The address is base + address + offset; the base is a scalar. */
typedef struct {
    u32 base[2], address[2];
    i64 offset;
    u32 bytes;
    u32 align;          /* that the instruction may assume */
    u32 promised_align; /* by the memory operand, which hand-written tests often get wrong */
    u32 needed_align;   /* by the hardware; 0 for none */
    u32 data[MAX_ACCESS_WORDS], result[MAX_ACCESS_WORDS]; /* an atomic's second value follows its first */
    u32 alias_tag, other_tag;
    u32 object;        /* the one stack object that its address can come from, plus one; else 0 */
    u32 denormal_mode; /* for an atomic that `flushes`: the slot with MODE's two bits for it */
    u16 atomic;        /* its lane function, or LANE_none */
    u16 frame_words;   /* of the data, those that hold the address of a stack object */
    u8 space, order;
    bool loads, stores;
    bool is_invariant, is_synchronised, is_volatile;
    bool is_bounded;                  /* by a buffer descriptor */
    bool is_dereferenceable;          /* it cannot fault, wherever it is moved, says its memory operand */
    bool reads_runtime_table;         /* as a shader's prologue does, for its scratch descriptor */
    bool is_unused;                   /* nothing reads what it loads */
    bool combines_floats;             /* so that the order of the lanes matters */
    bool flushes, may_flush;          /* denormals: as a machine atomic does, or as a generic one is free to */
    bool within_frame, outside_frame; /* what the address was made from says where it must land */
} Access;

enum { MOVE_SIZES = 3 };

/* G_MEMCPY, G_MEMMOVE and G_MEMSET. */
typedef struct {
    Access from[MOVE_SIZES], to[MOVE_SIZES]; /* for pieces of one byte, and then for larger ones */
    bool is_fill;
} BlockMove;

/* Resolves a flat address to the space that its aperture selects. */
static inline MemorySpace resolve_space(MemorySpace space, u64 *address)
{
    const u32 high = (u32)(*address >> 32);

    if (space != MEMORY_FLAT)
        return space;
    if (high != APERTURE_SHARED && high != APERTURE_PRIVATE)
        return MEMORY_GLOBAL;
    *address = (u32)*address;
    return high == APERTURE_SHARED ? MEMORY_LDS : MEMORY_PRIVATE;
}
