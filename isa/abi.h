/* What a launch hands to a kernel and a caller to a function, and where (LLVM's AMDGPUUsage). */
#pragma once

#include "isa/reg.h"
#include "isa/target.h"

/* The runtime that a triple names. */
typedef enum { OS_UNSTATED, OS_HSA, OS_PAL, OS_MESA, OS_NONE } Os;

Os os_of_triple(const char *triple); /* which may be NULL */
/* A file without a triple is launched as under HSA. */
static inline bool os_launches_as_hsa(Os os) { return os == OS_HSA || os == OS_UNSTATED; }

/* What a launch or a caller hands over in registers. */
typedef enum {
    ARG_PRIVATE_BUFFER,
    ARG_DISPATCH_PTR,
    ARG_QUEUE_PTR,
    ARG_KERNARG_PTR,
    ARG_DISPATCH_ID,
    ARG_FLAT_SCRATCH_INIT,
    ARG_PRIVATE_SIZE,
    ARG_GROUP_X,
    ARG_GROUP_Y,
    ARG_GROUP_Z,
    ARG_LDS_KERNEL_ID,
    ARG_WAVE_OFFSET,
    ARG_IMPLICIT_PTR,
    ARG_ITEM_X,
    ARG_ITEM_Y,
    ARG_ITEM_Z,
    ARG_WAVE_ID, /* within the workgroup; only with architected SGPRs */
    ARG_PRELOAD, /* the first register of preloaded kernel arguments */
    ARG_COUNT,
} Argument;

static inline bool argument_is_group_id(Argument argument)
{
    return argument >= ARG_GROUP_X && argument <= ARG_GROUP_Z;
}
static inline bool argument_is_item_id(Argument argument) { return argument >= ARG_ITEM_X && argument <= ARG_ITEM_Z; }

typedef struct {
    const char *key;    /* in a MIR file's argumentInfo */
    const char *waiver; /* the attribute by which a function goes without it, or NULL */
    PhysReg reg;        /* in which a call passes it; no bits where none does */
    u32 mask;           /* of the bits that it takes in each word */
} LaunchArgument;

const LaunchArgument *launch_argument(Argument argument);

enum {
    ITEM_ID_BITS = 10,
    USER_SGPRS = 16,
    SCRATCH_DESCRIPTOR_SGPRS = 4, /* from s0 on, unless the target has flat scratch */
    RETURN_REGISTERS = 32,        /* a larger result is returned in memory */
    LARGEST_WORKGROUP = 1024,

    /* With architected SGPRs. */
    UNIT_GROUP_X = UNIT_TTMP + 9,
    UNIT_GROUP_YZ = UNIT_TTMP + 7,
    UNIT_WAVE_ID = UNIT_TTMP + 8,
    WAVE_ID_SHIFT = 25,
};

/* Without flat scratch, the stack pointer counts bytes for the whole wave: a lane's address, shifted left by this. */
static inline u32 stack_shift(Target target) { return target.flat_scratch ? 0 : (u32)__builtin_ctz(target.lanes); }

enum { CODE_OBJECT_5 = 500 };

/* Offsets among the hidden arguments of code objects 5 and 6 ("Code Object V5 Metadata"). Earlier ones have only global
 * offsets and the runtime's pointers. */
enum {
    HIDDEN_BLOCK_COUNT = 0,
    HIDDEN_GROUP_SIZE = 12,
    HIDDEN_GRID_DIMS = 64,
    HIDDEN_DYNAMIC_LDS_SIZE = 120,
    HIDDEN_PRIVATE_BASE = 192,
    HIDDEN_SHARED_BASE = 196,
    HIDDEN_QUEUE_PTR = 200,
    HIDDEN_BYTES = 256,
    HIDDEN_BYTES_BEFORE_5 = 56,
};

/* Offsets in HSA's dispatch packet, and in AMD's queue. */
enum {
    PACKET_SETUP = 2,
    PACKET_WORKGROUP_SIZE = 4,
    PACKET_GRID_SIZE = 12,
    PACKET_PRIVATE_SIZE = 24,
    PACKET_GROUP_SIZE = 28,
    PACKET_KERNARG_ADDRESS = 40,
    QUEUE_SHARED_BASE = 64,
    QUEUE_PRIVATE_BASE = 68,
};

/* Under OS_NONE, the launch sizes come before the arguments. */
enum { BARE_GROUP_COUNT = 0, BARE_GLOBAL_SIZE = 12, BARE_LOCAL_SIZE = 24, BARE_BYTES = 36 };
