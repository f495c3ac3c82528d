#include "isa/object/descriptor.h"

typedef struct {
    u32 lds_bytes, scratch_bytes, kernarg_bytes, reserved;
    i64 entry_offset;
    u32 unused[5], rsrc3, rsrc1, rsrc2;
    u16 properties, preload;
    u32 last;
} Words;

_Static_assert(sizeof(Words) == DESCRIPTOR_BYTES, "a descriptor has no padding");

/* clang-format off */
static const BitField
    VGPR_BLOCKS = {0, 6}, SGPR_BLOCKS = {6, 4}, FLOAT_MODE = {12, 8}, DX10_CLAMP = {21, 1}, IEEE_MODE = {23, 1},
    FP16_OVERFLOW = {26, 1}, WGP_MODE = {29, 1},                                                  /* of rsrc1 */
    HAS_SCRATCH = {0, 1}, USER_SGPR_COUNT = {1, 5}, GROUP_IDS = {7, 3}, GROUP_INFO = {10, 1},
    LAST_ITEM_ID = {11, 2},                                                                       /* of rsrc2 */
    ACCUM_OFFSET = {0, 6}, TG_SPLIT = {16, 1},                                                    /* of rsrc3 */
    WAVE32 = {10, 1}, DYNAMIC_STACK = {11, 1},                                                    /* of properties */
    PRELOAD_LENGTH = {0, 7}, PRELOAD_OFFSET = {7, 9};
/* clang-format on */

static u32 bits_of(u32 word, BitField field) { return word >> field.offset & (u32)low_bits(field.bits); }

static void allot_registers(const Words *words, Target target, Allotment *allotment)
{
    enum { SGPR_BLOCK = 8, GFX9_SGPR_GRANULE = 16, ACCUM_GRANULE = 4 };
    const u32 vgpr_block = target_has(target, HAS_GFX90A) || target.lanes == 32 ? 8 : 4;
    const u32 vectors = (bits_of(words->rsrc1, VGPR_BLOCKS) + 1) * vgpr_block;
    const u32 scalars = (bits_of(words->rsrc1, SGPR_BLOCKS) + 1) * SGPR_BLOCK;

    allotment->vgprs = allotment->agprs = vectors;
    if (target_has(target, HAS_GFX90A)) {
        allotment->vgprs = MIN((bits_of(words->rsrc3, ACCUM_OFFSET) + 1) * ACCUM_GRANULE, vectors);
        allotment->agprs = vectors - allotment->vgprs;
    }
    allotment->sgprs = target_has(target, HAS_GFX9) ? round_up(scalars, GFX9_SGPR_GRANULE) : scalars;
    if (target_has(target, HAS_GFX10))
        allotment->sgprs = UINT32_MAX;
}

static void place(Descriptor *descriptor, Argument argument, u32 *next, u32 count)
{
    descriptor->arguments[argument] = (ArgumentPlace){phys_reg(UNIT_SGPR + *next, count * 32), ~0U};
    *next += count;
}

/* "Initial Kernel Execution State". Registers past the stated count of user SGPRs are not set up. */
static void place_scalars(const Words *words, Target target, Descriptor *descriptor)
{
    static const u8 sizes[] = {
        [ARG_PRIVATE_BUFFER] = 4, [ARG_DISPATCH_PTR] = 2,      [ARG_QUEUE_PTR] = 2,   [ARG_KERNARG_PTR] = 2,
        [ARG_DISPATCH_ID] = 2,    [ARG_FLAT_SCRATCH_INIT] = 2, [ARG_PRIVATE_SIZE] = 1};
    const u32 count = descriptor->allotment.user_sgprs = bits_of(words->rsrc2, USER_SGPR_COUNT);
    u32 next = 0;

    for (Argument argument = 0; argument < COUNT(sizes); argument++)
        if (words->properties >> argument & 1 && next + sizes[argument] <= count)
            place(descriptor, argument, &next, sizes[argument]);
    if (target_has(target, HAS_GFX90A))
        descriptor->preloaded_sgprs = MIN(bits_of(words->preload, PRELOAD_LENGTH), count - next);
    if (descriptor->preloaded_sgprs)
        place(descriptor, ARG_PRELOAD, &next, 1);
    next = count;
    descriptor->declines_group_z = !(bits_of(words->rsrc2, GROUP_IDS) >> (ARG_GROUP_Z - ARG_GROUP_X));
    for (u32 axis = 0; axis < 3 && !target.architected_sgprs; axis++)
        if (bits_of(words->rsrc2, GROUP_IDS) >> axis & 1)
            place(descriptor, ARG_GROUP_X + axis, &next, 1);
    if (bits_of(words->rsrc2, HAS_SCRATCH) && !target.flat_scratch)
        place(descriptor, ARG_WAVE_OFFSET, &next, 1);
}

static void place_item_ids(const Words *words, Target target, Descriptor *descriptor)
{
    const u32 last = MIN(bits_of(words->rsrc2, LAST_ITEM_ID), 2U);
    const bool is_packed = target_has(target, HAS_PACKED_IDS) && last;

    for (u32 axis = 0; axis <= last; axis++)
        descriptor->arguments[ARG_ITEM_X + axis] =
            is_packed ? (ArgumentPlace){phys_reg(UNIT_VGPR, 32), launch_argument(ARG_ITEM_X + axis)->mask}
                      : (ArgumentPlace){phys_reg(UNIT_VGPR + axis, 32), ~0U};
}

/* gfx12 has given two of the bits other meanings, and has no such modes to set. */
static u32 mode_of(const Words *words, Target target)
{
    const u32 rsrc1 = words->rsrc1, is_fixed = target_has(target, HAS_GFX12);

    return bits_of(rsrc1, FLOAT_MODE) | (bits_of(rsrc1, DX10_CLAMP) | is_fixed) << MODE_DX10_CLAMP |
           (bits_of(rsrc1, IEEE_MODE) | is_fixed) << MODE_IEEE | bits_of(rsrc1, FP16_OVERFLOW) << MODE_FP16_OVERFLOW;
}

static char sign_of(bool is_on) { return is_on ? '+' : '-'; }

Descriptor descriptor_read(Arena *arena, const u8 *bytes, const Processor *processor)
{
    Target target = target_default(processor);
    Words words;

    memcpy(&words, bytes, sizeof words);
    Descriptor descriptor = {{.lds_bytes = words.lds_bytes,
                              .scratch_bytes = bits_of(words.rsrc2, HAS_SCRATCH) ? words.scratch_bytes : 0,
                              .has_dynamic_stack = bits_of(words.properties, DYNAMIC_STACK)},
                             .mode = mode_of(&words, target),
                             .entry_offset = words.entry_offset,
                             .features = arena_printf(arena, "%cwavefrontsize64,%ccumode,%ctgsplit",
                                                      sign_of(!bits_of(words.properties, WAVE32)),
                                                      sign_of(!bits_of(words.rsrc1, WGP_MODE)),
                                                      sign_of(bits_of(words.rsrc3, TG_SPLIT)))};
    target_apply_attributes(&target, descriptor.features);
    allot_registers(&words, target, &descriptor.allotment);
    place_scalars(&words, target, &descriptor);
    place_item_ids(&words, target, &descriptor);
    if (bits_of(words.rsrc2, GROUP_INFO))
        descriptor.obstacle = "LAUNCH_WITH_WORKGROUP_INFO";
    if (descriptor.preloaded_sgprs && bits_of(words.preload, PRELOAD_OFFSET))
        descriptor.obstacle = "LAUNCH_WITH_PRELOAD_OFFSET";
    return descriptor;
}
