/* The files of this folder are compiled once for each SIMD level. This is what they share. */
#pragma once

#include "sim/exec/gathers.h"
#include "sim/exec/handlers.h"
#include "sim/exec/rows.h"

extern Handler *const FOR_THIS_LEVEL(lane_handlers)[], *const FOR_THIS_LEVEL(form_handlers)[];
extern const Twins FOR_THIS_LEVEL(twin_handlers)[];
extern const Shortcut FOR_THIS_LEVEL(shortcuts)[];
extern Handler *const FOR_THIS_LEVEL(gang_scalars)[LANE_COUNT];
Handler FOR_THIS_LEVEL(run_matrix), FOR_THIS_LEVEL(run_load_series);
Handler *FOR_THIS_LEVEL(mapped_access)(const Access *access);
Handler *FOR_THIS_LEVEL(gang_handler)(const Step *step);

/* `index` is its place in a row, and that of its word in a mask. */
typedef struct {
    size_t index, member;
    bool is_high;
} Chunk;

LANE_INLINE Chunk chunk_at(size_t index, size_t spread)
{
    return (Chunk){index, index & ((1U << spread) - 1), index >> spread};
}
