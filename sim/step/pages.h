/* Steps in a page are compressed, with their accesses, moves, products and lists of results. Those of like instructions
 * differ in a few slots, so a page has a few bytes for each. */
#pragma once

#include "sim/step/step.h"

typedef struct {
    u8 *bytes;
    u32 size, unpacked_size;
    u32 step_count;
} Page;

/* The steps begin `stride` bytes apart, and what lies between them is kept too. The page may be the one that they came
 * from; else it must be zero. */
void page_pack(Arena *arena, Page *page, const Step *steps, u32 count, size_t stride);

/* Where a page is unpacked. It may be used again and again, starting from zero. */
typedef VEC(u8) PageRoom;

/* Returns the first step. */
Step *page_unpack(Arena *arena, const Page *page, PageRoom *room, size_t stride);
