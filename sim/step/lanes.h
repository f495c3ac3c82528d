/* The table of lane functions, from which every arithmetic step of a program is made. */
#pragma once

#include "isa/base.h"

typedef enum {
#define LANE(name, ...) LANE_##name,
#include "sim/step/lanes.def"
#undef LANE
    LANE_COUNT
} LaneId;

typedef enum {
    LANE_NO,
    LANE_BOOL,
    LANE_U16,
    LANE_I16,
    LANE_U32,
    LANE_I32,
    LANE_PAIR, /* two 16-bit floats */
    LANE_U64,
    LANE_I64,
    LANE_F16, /* floats from here on */
    LANE_B16,
    LANE_F32,
    LANE_B32,
    LANE_F64,
    LANE_B64,
} LaneType;

/* Which bits of the result an undefined bit of an operand reaches. */
typedef enum {
    FLOW_ANY,   /* all of them */
    FLOW_CARRY, /* those at and above it */
    FLOW_BITS,  /* those that change when it does */
    FLOW_BY_B,  /* as FLOW_BITS, but b steers the others, and so reaches all */
    FLOW_BY_C,
    FLOW_BY_BC,
    FLOW_SELECT, /* as FLOW_BY_C, and poison comes only from the side taken */
    FLOW_POISON_IF,
    FLOW_UNDEFINE_IF, /* k's bits, where b */
    FLOW_INHERIT,
    FLOW_FREEZE,
} Flow;

typedef struct {
    const char *name;
    u64 (*compute)(u64 a, u64 b, u64 c, u32 k);
    u8 result, operands[3];
    u8 flow;
} Lane;

extern const Lane lane_table[LANE_COUNT];
static inline const Lane *lane_of(LaneId id) { return &lane_table[id]; }

static inline u32 lane_type_bits(LaneType type)
{
    static const u8 bits[] = {0, 1, 16, 16, 32, 32, 32, 64, 64, 16, 16, 32, 32, 64, 64};
    return bits[type];
}

static inline bool lane_type_is_float(LaneType type) { return type >= LANE_F16; }

/* The function for floats of this size, given the one for f16. */
static inline LaneId lane_for_size(LaneId f16, u32 bits) { return f16 + bits / 32; }
