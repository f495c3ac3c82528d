/* Buffer accesses that convert their data. On real buffers, a format that only the descriptor states is unsupported. */
#pragma once

#include "sim/lower/memory/buffer.h"

enum { FORMAT_OF_DESCRIPTOR = ~0U >> 1 };
Wide formatted_load(Lower *l, Buffer buffer, u32 format, u32 components, u32 bits);
void formatted_store(Lower *l, Buffer buffer, u32 format, Wide data, u32 components, u32 bits);
