#include "isa/abi.h"

Os os_of_triple(const char *triple)
{
    static const struct {
        const char *name;
        Os os;
    } systems[] = {{"amdhsa", OS_HSA}, {"amdpal", OS_PAL}, {"mesa3d", OS_MESA}};

    if (!triple)
        return OS_UNSTATED;
    for (u32 i = 0; i < COUNT(systems); i++)
        if (strstr(triple, systems[i].name))
            return systems[i].os;
    return OS_NONE;
}

/* clang-format off */
#define SGPRS(first, count) {UNIT_SGPR + (first), (count) * 32}, ~0U
#define ITEM_ID(axis)       {UNIT_VGPR + 31, 32}, ((1U << ITEM_ID_BITS) - 1) << (axis) * ITEM_ID_BITS

/* The registers are those of "Non-Kernel Functions". */
static const LaunchArgument arguments[ARG_COUNT] = {
    [ARG_PRIVATE_BUFFER]    = {"privateSegmentBuffer"},
    [ARG_DISPATCH_PTR]      = {"dispatchPtr",    "amdgpu-no-dispatch-ptr",    SGPRS(4, 2)},
    [ARG_QUEUE_PTR]         = {"queuePtr",       "amdgpu-no-queue-ptr",       SGPRS(6, 2)},
    [ARG_KERNARG_PTR]       = {"kernargSegmentPtr"},
    [ARG_DISPATCH_ID]       = {"dispatchID",     "amdgpu-no-dispatch-id",     SGPRS(10, 2)},
    [ARG_FLAT_SCRATCH_INIT] = {"flatScratchInit"},
    [ARG_PRIVATE_SIZE]      = {"privateSegmentSize"},
    [ARG_GROUP_X]           = {"workGroupIDX",   "amdgpu-no-workgroup-id-x",  SGPRS(12, 1)},
    [ARG_GROUP_Y]           = {"workGroupIDY",   "amdgpu-no-workgroup-id-y",  SGPRS(13, 1)},
    [ARG_GROUP_Z]           = {"workGroupIDZ",   "amdgpu-no-workgroup-id-z",  SGPRS(14, 1)},
    [ARG_LDS_KERNEL_ID]     = {"LDSKernelId",    "amdgpu-no-lds-kernel-id",   SGPRS(15, 1)},
    [ARG_WAVE_OFFSET]       = {"privateSegmentWaveByteOffset"},
    [ARG_IMPLICIT_PTR]      = {"implicitArgPtr", "amdgpu-no-implicitarg-ptr", SGPRS(8, 2)},
    [ARG_ITEM_X]            = {"workItemIDX",    "amdgpu-no-workitem-id-x",   ITEM_ID(0)},
    [ARG_ITEM_Y]            = {"workItemIDY",    "amdgpu-no-workitem-id-y",   ITEM_ID(1)},
    [ARG_ITEM_Z]            = {"workItemIDZ",    "amdgpu-no-workitem-id-z",   ITEM_ID(2)},
    [ARG_WAVE_ID]           = {"waveID"},
    [ARG_PRELOAD]           = {"firstKernArgPreloadReg"},
};
/* clang-format on */

const LaunchArgument *launch_argument(Argument argument) { return &arguments[argument]; }
