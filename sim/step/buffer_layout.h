/* Where a buffer descriptor puts an element (CDNA2 ISA, 9.1.5, Buffer Addressing). */
#pragma once

#include "sim/step/float_bits.h"

/* Generations state the size of a swizzled element differently. */
typedef enum { DESCRIPTOR_GFX8, DESCRIPTOR_GFX9, DESCRIPTOR_GFX11 } DescriptorKind;

/* The first bits of a descriptor's fields, in word 1 and then in word 3. */
enum {
    DESCRIPTOR_STRIDE = 16,
    DESCRIPTOR_STRIDE_BITS = 14,
    DESCRIPTOR_SWIZZLE = 30,    /* two bits from gfx11 on, and before that only the upper */
    DESCRIPTOR_SELECT_BITS = 3, /* for each component, from bit 0 on */
    DESCRIPTOR_FORMAT = 12,     /* before gfx10, the kind of number, and then the layout */
    DESCRIPTOR_FORMAT_BITS = 7, /* from gfx11 on, one less */
    DESCRIPTOR_FORMAT_LAYOUT = 15,
    DESCRIPTOR_ELEMENT_SIZE = 19,
    DESCRIPTOR_INDEX_STRIDE = 21,
    DESCRIPTOR_ADD_TID = 23,
};

/* A layout is one word: the stride, and above it these. The logarithms are 0 unless it swizzles. */
enum { LAYOUT_ELEMENT_LOG = 16, LAYOUT_INDEX_LOG = 20, LAYOUT_ADDS_LANE = 24 };

LANE_INLINE u32 swizzled_element_log(u32 word1, u32 word3, DescriptorKind kind)
{
    const u32 swizzle = word1 >> DESCRIPTOR_SWIZZLE;

    if (kind == DESCRIPTOR_GFX11)
        return swizzle ? swizzle + 1 : 0;
    if (swizzle < 2)
        return 0;
    return kind == DESCRIPTOR_GFX8 ? (word3 >> DESCRIPTOR_ELEMENT_SIZE & 3) + 1 : 2;
}

LANE_INLINE u32 buffer_layout(u32 word1, u32 word3, DescriptorKind kind)
{
    const u32 element_log = swizzled_element_log(word1, word3, kind),
              index_log = element_log ? (word3 >> DESCRIPTOR_INDEX_STRIDE & 3) + 3 : 0;

    return (word1 >> DESCRIPTOR_STRIDE & ((1U << DESCRIPTOR_STRIDE_BITS) - 1)) | element_log << LAYOUT_ELEMENT_LOG |
           index_log << LAYOUT_INDEX_LOG | (word3 >> DESCRIPTOR_ADD_TID & 1) << LAYOUT_ADDS_LANE;
}

/* Only an access's first byte is swizzled; the one `within` it follows in line. */
LANE_INLINE u64 buffer_offset(u32 index, u32 offset, u32 layout, u32 lane, u32 within)
{
    const u32 stride = layout & 0xffff, element_log = layout >> LAYOUT_ELEMENT_LOG & 15,
              index_log = layout >> LAYOUT_INDEX_LOG & 15;
    const u32 record = index + (layout >> LAYOUT_ADDS_LANE ? lane : 0);
    const u32 in_element = offset - (offset >> element_log << element_log),
              in_group = record - (record >> index_log << index_log);
    const u32 swizzled = ((offset - in_element) << index_log) + (in_group << element_log) + in_element;

    return (u64)(record - in_group) * stride + (u32)(swizzled + within);
}
