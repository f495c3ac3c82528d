/* Which LLVM release printed a function, and what follows from that. */
#pragma once

#include "isa/base.h"

/* A major version. Where a file fits several, the oldest of them. */
typedef u8 Release;

enum {
    RELEASE_UNTOLD = 0, /* a file written by hand, which is held to the newest release's rules */
    RELEASE_OLDEST = 16,
    RELEASE_NEWEST = 22,

    /* The first release with each change. */
    SINCE_STATED_LDS_ADDRESSES = 17,
    SINCE_CODE_OBJECT_5 = 18,       /* as the default */
    SINCE_BARE_PC_OFFSETS = 18,     /* SI_PC_ADD_REL_OFFSET leaves its addends to the expansion */
    SINCE_WHOLE_PACKED_INLINE = 18, /* an immediate in a packed operand is the 32 bits that the hardware reads */
    SINCE_NARROW_BFLOAT = 18,       /* before, SelectionDAG passed it as a float, and GlobalISel as 16 bits */
    SINCE_NO_EXEC_ADDRESS = 20,     /* the class of a global access's scalar address leaves out EXEC */
    SINCE_PASSED_QUEUE = 20,        /* before, a kernel of code object 5 had no queue pointer to give its callees */
    SINCE_NO_M0_LANE_READ = 21,     /* and that of V_READLANE_B32's result, M0 */
    SINCE_STRIPED_SGPRS = 21,       /* before, a callee kept every SGPR from s30 on */
    SINCE_STATED_PRELOAD = 22,
    SINCE_WHOLE_TRANSLATION = 22,  /* the IRTranslator keeps inbounds, and refuses bfloat */
    SINCE_NARROW_HALF_SELECT = 22, /* V_CNDMASK_B16's short forms take the first 128 VGPRs */
};

static inline bool release_predates(Release release, Release other)
{
    return release != RELEASE_UNTOLD && release < other;
}

/* The releases that could have printed what has been seen. Zero-initialise to start one. */
typedef struct {
    Release first, last;
} ReleaseClues;

void clues_from_ir(ReleaseClues *clues, const char *ir);
/* A key of a function's document, of its frameInfo or of its machineFunctionInfo. */
void clues_from_key(ReleaseClues *clues, const char *key);
Release release_of(ReleaseClues clues);
