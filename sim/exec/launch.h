/* What a dispatch gives a wave: ids, kernel arguments, the dispatch packet and the module's globals. */
#pragma once

#include "sim/exec/wave.h"

enum { DISPATCH_BYTES = 64, QUEUE_BYTES = 256, REGION_PADDING = 256 };

static inline Region new_region(Arena *arena, u64 size)
{
    return (Region){arena_alloc_aligned(arena, size + REGION_PADDING, CACHE_LINE), size};
}

typedef struct {
    u32 grid[3], block[3]; /* workgroups, and work-items in each */
} Geometry;

static inline u32 block_items(const Geometry *geometry)
{
    return geometry->block[0] * geometry->block[1] * geometry->block[2];
}

/* Where a kernel's arguments lie in their segment. */
typedef struct {
    u32 explicit_start, hidden_start, size;
} KernargLayout;

KernargLayout kernarg_layout(const Function *function, u32 explicit_bytes);
/* Writes the hidden arguments, the dispatch packet and the queue, which are regions[0] to [2]. */
void describe_dispatch(const Function *function, const Geometry *geometry, KernargLayout layout, const Region *regions);
/* Adds to that description the LDS that a launch asks for beyond the kernel's own. */
void describe_lds(const Program *program, u32 dynamic_bytes, KernargLayout layout, const Region *regions);
/* A variable's initial bytes, with the addresses of other symbols filled in; NULL if the module does not say. */
u8 *symbol_contents(Arena *arena, const Module *module, const Module *first, const IrSymbol *symbol);

/* One register word, or the slot of a launch value, that a launch sets. */
typedef struct {
    Place place;
    u8 argument, word, shift;
    bool shares_word;  /* with the binding before */
    bool packs_groups; /* it has the workgroup's Y in its low half, and Z in its high half */
} Binding;

typedef VEC(Binding) Bindings;

/* Binds the arguments with a bit in `wanted`, where the function or else its peer places them, and every launch value.
 */
Bindings bind_arguments(Arena *arena, const Program *program, const Function *peer, u32 wanted);

typedef struct {
    u32 group[3];
    const u32 *items[3]; /* rows of work-item ids */
    u64 exec;
    KernargLayout layout;
    const u8 *kernargs;
    u32 frame_base, wave_id;
} WaveStart;

/* Fills rows with the ids of a wave's lanes, and returns the lanes that exist. */
u64 wave_item_ids(const Geometry *geometry, u32 wave, u32 lanes, u32 ids[3][MAX_LANES]);

/* Where Y and Z share a register, no launch has more than 16 bits of either. */
static inline u32 group_argument(const Target *target, const Binding *binding, const u32 *group)
{
    const u32 axis = binding->argument - (u32)ARG_GROUP_X;
    const u32 id = axis && target->architected_sgprs ? (u16)group[axis] : group[axis];

    return id | (binding->packs_groups ? group[2] << 16 : 0);
}

/* Slot 0 where the code sets up its own. */
Place stack_pointer_at_start(const Program *program);
void start_wave(Wave *wave, const Bindings *bindings, const WaveStart *start);
