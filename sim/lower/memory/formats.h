/* Buffer accesses that convert their data. Where the manuals leave the outcome open, real buffers are unsupported. */
#pragma once

#include "sim/lower/memory/buffer.h"

enum { FORMAT_OF_DESCRIPTOR = ~0U >> 1 };

typedef struct {
    u32 format;           /* as a typed instruction numbers it, or FORMAT_OF_DESCRIPTOR */
    u32 components, bits; /* of each: 16 or 32 */
    u32 stride;           /* in bits, from one to the next in the registers */
} Conversion;

Wide formatted_load(Lower *l, Buffer buffer, Conversion conversion);
void formatted_store(Lower *l, Buffer buffer, Conversion conversion, Wide data);
