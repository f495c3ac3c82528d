/* Physical registers, register classes and sub-register indices. */
#pragma once

#include "isa/base.h"

#include <stdio.h>

/* Every 32-bit physical register is one unit. */
enum {
    UNIT_SGPR = 0,
    UNIT_RETURN_ADDRESS = 30,
    UNIT_STACK_POINTER = 32,
    UNIT_FRAME_POINTER = 33,
    UNIT_BASE_POINTER = 34,
    SGPR_COUNT = 106,
    UNIT_VCC = 106,
    UNIT_TTMP = 108,
    UNIT_M0 = 124,
    UNIT_EXEC = 126,
    UNIT_FLAT_SCR = 128,
    UNIT_XNACK_MASK = 130,
    UNIT_NULL = 132,
    UNIT_SHARED_BASE = 134,
    UNIT_SHARED_LIMIT = 136,
    UNIT_PRIVATE_BASE = 138,
    UNIT_PRIVATE_LIMIT = 140,
    UNIT_SP = 142,
    UNIT_FP = 143,
    UNIT_PRIVATE_RSRC = 144,
    UNIT_SCC = 148,
    UNIT_MODE = 149,
    UNIT_VCCZ = 150,
    UNIT_EXECZ = 151,
    UNIT_SRC_SCC = 152,
    UNIT_UNMODELLED = 160, /* named registers with no semantics, from here on */
    UNIT_VGPR = 256,
    VGPR_COUNT = 1024,
    UNIT_AGPR = UNIT_VGPR + VGPR_COUNT,
    AGPR_COUNT = 256,
    UNIT_COUNT = UNIT_AGPR + AGPR_COUNT,
};

enum { TTMP_COUNT = 16, ADDRESSABLE_VGPRS = 256, SHORT_FORM_VGPRS = 128, MOST_TUPLE_WORDS = 32 };
enum { MOST_TUPLE_BITS = MOST_TUPLE_WORDS * 32 };

enum { FILE_SGPR = 1, FILE_VGPR = 2, FILE_AGPR = 4, FILE_VECTOR = FILE_VGPR | FILE_AGPR };

/* LLVM has more than one spelling for an index of more bits than this. */
enum { MOST_PLAIN_SUBREG_BITS = 192 };

/* A run of bits within a register. All zero means the whole register. */
typedef struct {
    u16 offset, bits;
} SubReg;

/* `offset` is 16 for a high half, else 0. */
typedef struct {
    u16 unit, bits;
    u8 offset;
} PhysReg;

enum {
    CLASS_ALIGN2 = 1,
    CLASS_LO128 = 2,
    CLASS_NO_M0 = 4,
    CLASS_NO_EXEC = 8,
    CLASS_NO_EXEC_HI = 16,
    CLASS_LANE_BOOL = 32, /* vreg_1: one truth value for each lane */
};

typedef struct {
    u16 bits;
    u8 files, limits;
} RegClass;

typedef struct {
    u64 bits[UNIT_COUNT / 64];
} UnitSet;

/* A name for one generation's encoding of a register, such as m0_gfx11plus, gives that register. */
bool phys_parse(const char *name, size_t length, PhysReg *reg);
/* Without those names. */
bool phys_parse_plain(const char *name, size_t length, PhysReg *reg);
/* Writes the name without its `$`. */
void phys_print(FILE *out, PhysReg reg);
PhysReg phys_part(PhysReg reg, SubReg sub);

static inline PhysReg phys_reg(u32 unit, u32 bits) { return (PhysReg){(u16)unit, (u16)bits, 0}; }
static inline u8 unit_file(u32 unit)
{
    if (unit >= UNIT_AGPR)
        return FILE_AGPR;
    return unit >= UNIT_VGPR ? FILE_VGPR : FILE_SGPR;
}
/* An SGPR, VGPR or AGPR, as opposed to a register with a name of its own. */
static inline bool unit_is_numbered(u32 unit) { return unit < SGPR_COUNT || unit >= UNIT_VGPR; }
static inline bool unit_is_unmodelled(u32 unit) { return unit >= UNIT_UNMODELLED && unit < UNIT_VGPR; }
static inline bool is_tuple_size(u32 words) { return (words >= 1 && words <= 12) || words == 16 || words == 32; }
static inline bool phys_covers(PhysReg reg, u32 unit)
{
    return unit >= reg.unit && unit < reg.unit + words_for(reg.bits);
}
static inline bool phys_overlap(PhysReg a, PhysReg b) { return phys_covers(a, b.unit) || phys_covers(b, a.unit); }
static inline bool phys_equal(PhysReg a, PhysReg b)
{
    return a.unit == b.unit && a.bits == b.bits && a.offset == b.offset;
}

bool class_parse(const char *name, RegClass *class);

bool subreg_parse(const char *name, size_t length, SubReg *sub);
bool subreg_from_number(i64 number, SubReg *sub);
void subreg_print(FILE *out, SubReg sub);

static inline SubReg subreg_word(u32 word) { return (SubReg){(u16)(word * 32), 32}; }

static inline SubReg subreg_compose(SubReg outer, SubReg inner)
{
    return inner.bits ? (SubReg){(u16)(outer.offset + inner.offset), inner.bits} : outer;
}
