/* Accesses through a buffer descriptor, with their bounds.
 *
 * A trial's descriptors are random bits, all of which are taken as valid. On real buffers, one that swizzles or adds
 * the lane's number is unsupported where generations differ: out of bounds, and across its elements. */
#pragma once

#include "sim/lower/lower.h"

typedef struct {
    Wide descriptor;
    Val index, offset, scalar_offset, address64;
    bool is_indexed, is_unchecked, is_private, is_swizzled, has_format;
    u32 align;
    Val whole_bytes; /* where set, the access is inside only if so many bytes are */
    Val is_skipped;  /* 1 in the lanes that act as if they were outside */
} Buffer;
Wide buffer_load(Lower *l, Buffer buffer, u32 bytes);
void buffer_store(Lower *l, Buffer buffer, Wide data, u32 bytes);
Val buffer_atomic(Lower *l, Buffer buffer, LaneId lane, u32 bytes, Val data, Val second);
/* The bytes from `first` on. The parts of one access share `layout`, which starts as NOTHING. */
Wide buffer_load_part(Lower *l, Buffer buffer, u32 first, u32 bytes, Val *layout);
void buffer_store_part(Lower *l, Buffer buffer, u32 first, Wide data, u32 bytes, Val *layout);
Wide scalar_buffer_load(Lower *l, Wide descriptor, Val offset, u32 bytes);
/* Of the operand that holds a generic access's cache policy. */
bool asks_for_swizzling(Lower *l, u32 operand);
