/* The data formats of buffers, and conversion to and from them (CDNA4 ISA, 9.1.4; LLVM's SIDefines.h, MTBUFFormat). */
#pragma once

#include "isa/base.h"

/* Before gfx10, a format's number has a layout in its low four bits and a kind of number above them. Later, it counts
 * through the pairs that exist. */
typedef enum { FORMATS_SPLIT, FORMATS_OF_GFX10, FORMATS_OF_GFX11 } FormatNumbering;

enum { FORMAT_COMPONENTS = 4, FORMAT_WIDTH_BITS = 6 };

/* The first bits of the fields of a decoded format, which starts with the width of each component. Memory holds it as
 * some units of one size: one for each component, or a single word where their widths differ. */
enum {
    FORMAT_KIND = FORMAT_COMPONENTS * FORMAT_WIDTH_BITS,
    FORMAT_IS_UNKNOWN = FORMAT_KIND + 3, /* it then stands for four whole words */
    FORMAT_UNIT_LOG = FORMAT_IS_UNKNOWN + 1,
    FORMAT_LAST_UNIT = FORMAT_UNIT_LOG + 2,
};

/* The `k` of a conversion: a component's index, and whether its register has 16 bits. Past the last there is a 1. */
enum { COMPONENT_ONE = FORMAT_COMPONENTS, COMPONENT_IS_HALF = 8 };

u32 format_decode(u32 number, FormatNumbering numbering);
/* Whether a store of so many components has one known outcome. */
bool format_can_store(u32 format, u32 components);
/* `unit` is the one that holds the component. */
u32 component_from_memory(u32 unit, u32 format, u32 k);
/* The component at its place in its unit. */
u32 component_for_memory(u32 value, u32 format, u32 k);
