/* LLVM's address spaces for AMDGPU (AMDGPUUsage, "Address Spaces"). */
#pragma once

#include "isa/base.h"

typedef enum {
    SPACE_FLAT = 0,
    SPACE_GLOBAL = 1,
    SPACE_REGION = 2,
    SPACE_LDS = 3,
    SPACE_CONSTANT = 4,
    SPACE_PRIVATE = 5,
    SPACE_CONSTANT32 = 6,
    SPACE_BUFFER_FAT = 7,
    SPACE_BUFFER_RESOURCE = 8,
    SPACE_BUFFER_STRIDED = 9,
} AddressSpace;

static inline u32 pointer_bits(u32 space)
{
    switch (space) {
    case SPACE_REGION:
    case SPACE_LDS:
    case SPACE_PRIVATE:
    case SPACE_CONSTANT32:
        return 32;
    case SPACE_BUFFER_FAT:
        return 160;
    case SPACE_BUFFER_RESOURCE:
        return 128;
    case SPACE_BUFFER_STRIDED:
        return 192;
    default:
        return 64;
    }
}
