#include "isa/counters.h"

typedef struct {
    u8 shift, bits;
} Field;

/* Where S_WAITCNT keeps each count (AMDGPUBaseInfo.cpp, decodeWaitcnt). Before gfx11, vmcnt is in two parts. */
typedef struct {
    Field vm_low, vm_high, lgkm;
} Encoding;

static Encoding encoding_on(Target target)
{
    if (target_has(target, HAS_GFX11))
        return (Encoding){.vm_low = {10, 6}, .lgkm = {4, 6}};
    return (Encoding){.vm_low = {0, 4}, .vm_high = {14, 2}, .lgkm = {8, target_has(target, HAS_GFX10) ? 6 : 4}};
}

static u8 field_of(u32 immediate, Field field) { return (u8)(immediate >> field.shift & low_bits(field.bits)); }

Wait wait_of(OperationId id, u32 immediate, Target target)
{
    const Encoding encoding = encoding_on(target);
    const u8 count = (u8)MIN(immediate, ANY_COUNT);
    Wait wait = {{ANY_COUNT, ANY_COUNT, ANY_COUNT}};

    switch (id) {
    case OP_S_WAITCNT:
        wait.allowed[COUNTER_VM] =
            (u8)(field_of(immediate, encoding.vm_low) | field_of(immediate, encoding.vm_high) << encoding.vm_low.bits);
        wait.allowed[COUNTER_LGKM] = field_of(immediate, encoding.lgkm);
        break;
    case OP_S_WAITCNT_VMCNT:
        wait.allowed[COUNTER_VM] = count;
        break;
    case OP_S_WAITCNT_LGKMCNT:
        wait.allowed[COUNTER_LGKM] = count;
        break;
    case OP_S_WAITCNT_VSCNT:
        wait.allowed[COUNTER_VS] = count;
        break;
    default:
        break;
    }
    return wait;
}

Counter counter_of_access(CostClass unit, bool only_stores, Target target)
{
    if (unit != COST_VMEM)
        return COUNTER_LGKM;
    return only_stores && target_has(target, HAS_GFX10) ? COUNTER_VS : COUNTER_VM;
}

const char *counter_name(Counter counter)
{
    static const char *const names[COUNTERS] = {"vmcnt", "lgkmcnt", "vscnt"};
    return names[counter];
}
