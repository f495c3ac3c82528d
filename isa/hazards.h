/* The table of hazards: sequences of instructions whose dependence the hardware does not check. */
#pragma once

#include "isa/opcode.h"

/* What an instruction is, as far as hazards tell instructions apart. A row asks for any one of a set. */
typedef u64 Kinds;

#define KIND(bit) (1ULL << (bit))

enum {
    /* Each VALU instruction is just one of these. The names of the matrix kinds are AMD's. */
    KIND_PLAIN = KIND(0),
    KIND_TRANS = KIND(1),
    KIND_DOT = KIND(2),
    KIND_XDL_2_PASS = KIND(3), /* an MFMA of inputs narrower than f32; on gfx90a, of f32 too */
    KIND_XDL_LONGER = KIND(4),
    KIND_SGEMM_2_PASS = KIND(5), /* from gfx942 on, an MFMA of f32 inputs */
    KIND_SGEMM_LONGER = KIND(6),
    KIND_DGEMM_4X4 = KIND(7),
    KIND_DGEMM_16X16 = KIND(8),
    KIND_WMMA = KIND(9),

    KIND_SALU = KIND(10),
    KIND_SMEM = KIND(11),
    KIND_VMEM = KIND(12),
    KIND_DS = KIND(13),

    KIND_DPP = KIND(14),
    KIND_READLANE = KIND(15),
    KIND_READFIRSTLANE = KIND(16),
    KIND_WRITELANE = KIND(17),
    KIND_PERMLANE = KIND(18),
    KIND_DIV_FMAS = KIND(19),
    KIND_PACKS_FP8 = KIND(20),
    KIND_SHIFTS_RESULT = KIND(21), /* by SDWA or op_sel */
    KIND_WIDE_STORE = KIND(22),    /* of over 64 bits, and with no SGPR for a buffer's offset */
    KIND_WIDE_STORE_AT_SGPR = KIND(23),
    KIND_XDL_GFX950 = KIND(24), /* one of the deeper products that gfx950 added */
    KIND_XDL_OLDER = KIND(25),
    KIND_SCALAR_LOAD = KIND(26),
    KIND_VECTOR_LOAD = KIND(27),
    KIND_SCALAR_LOAD_OVER_SOURCE = KIND(28),
    KIND_VECTOR_LOAD_OVER_SOURCE = KIND(29),
    KIND_READS_M0_EARLY = KIND(30), /* messages, GDS, add-TID, loads into LDS and S_MOVREL */
    KIND_SETS_VSKIP = KIND(31),
    KIND_RELEASES_VGPRS = KIND(32),
    KIND_NOT_NOP = KIND(33), /* any instruction but S_NOP */

    KIND_XDL = KIND_XDL_2_PASS | KIND_XDL_LONGER,
    KIND_SGEMM = KIND_SGEMM_2_PASS | KIND_SGEMM_LONGER,
    KIND_DGEMM = KIND_DGEMM_4X4 | KIND_DGEMM_16X16,
    KIND_MFMA = KIND_XDL | KIND_SGEMM | KIND_DGEMM,
    KIND_ORDINARY = KIND_PLAIN | KIND_TRANS | KIND_DOT,
    KIND_VALU = KIND_ORDINARY | KIND_MFMA | KIND_WMMA,
    KIND_MEMORY = KIND_VMEM | KIND_DS,
};

#undef KIND

/* What an instruction does with a register. */
enum {
    USE_WRITE = 1 << 0,
    USE_SOURCE = 1 << 1,      /* none of those below */
    USE_ADDEND = 1 << 2,      /* the third source: a matrix's C, or a dot product's sum */
    USE_KEPT = 1 << 3,        /* the old value of a result that it writes in part */
    USE_DATA = 1 << 4,        /* of a store */
    USE_LANE_SELECT = 1 << 5, /* of V_READLANE and V_WRITELANE */
    USE_CONDITION = 1 << 6,   /* a lane mask that is no carry */
    USE_CARRY = 1 << 7,
    USE_ZERO_TEST = 1 << 8, /* VCCZ and EXECZ, as uses of VCC and EXEC */
    USE_PAIR = 1 << 9,      /* the aligned pair of SGPRs that a VALU reads any of */

    USE_MASK = USE_CONDITION | USE_CARRY,
    USE_READ = USE_SOURCE | USE_ADDEND | USE_KEPT | USE_DATA | USE_LANE_SELECT | USE_MASK,
    USE_ANY = USE_READ | USE_WRITE,
};

/* Where a register lies. */
enum {
    IN_VECTORS = 1 << 0,
    IN_SGPRS = 1 << 1,
    IN_VCC = 1 << 2,
    IN_EXEC = 1 << 3,
    IN_M0 = 1 << 4,
    IN_HWREGS = 1 << 5, /* those of S_SETREG and S_GETREG */

    IN_SCALARS = IN_SGPRS | IN_VCC | IN_EXEC | IN_M0,
    IN_ANY = IN_VECTORS | IN_SCALARS | IN_HWREGS,
};

/* What ends a hazard at once. */
enum {
    CURE_VA_VDST = 1 << 0, /* these four: a wait for zero of that dependency counter */
    CURE_VA_SDST = 1 << 1,
    CURE_VA_VCC = 1 << 2,
    CURE_SA_SDST = 1 << 3,
    CURE_VALU_READS_SGPR = 1 << 4,
    CURE_NOT_SMEM = 1 << 5, /* these two end a clause */
    CURE_NOT_VMEM = 1 << 6,
    CURE_DS_NOP = 1 << 7,

    CURE_ANY_WAIT = CURE_VA_VDST | CURE_VA_SDST | CURE_VA_VCC | CURE_SA_SDST,
};

/* What must follow an instruction for the hazard to pass. Any one of the counts or cures does. */
typedef struct {
    i8 states;
    bool adds_passes; /* of the instruction, to `states` */
    u8 valus, transcendentals, salus;
    u8 cures;
    bool lingers; /* else overwriting its register ends it too */
} Gap;

/* How a register relates to that of the link before. */
typedef enum {
    TIE_OVERLAPS,
    TIE_EQUALS,
    TIE_OVERLAPS_PARTLY,
    TIE_OTHER_PASSES,    /* it is equal, and the instructions differ in their passes */
    TIE_OTHER_OPERATION, /* it overlaps, and the instructions have different rows */
    TIE_NONE,
    TIE_SECOND, /* it is another, and the last link must use both */
} Tie;

/* One instruction of a hazard. */
typedef struct {
    Kinds kinds;
    u16 uses; /* 0: whatever its registers */
    u8 places;
    u8 tie;
    Gap gap; /* if empty, the one before goes on */
} Link;

/* The processors that a row holds on, and what must be true of the target besides. */
enum {
    ON_GFX90A = 1 << 0,
    ON_GFX942 = 1 << 1,
    ON_GFX950 = 1 << 2,
    ON_GFX1100 = 1 << 3,
    ON_GFX1150 = 1 << 4,
    ON_GFX1200 = 1 << 5,
    ON_GFX11 = ON_GFX1100 | ON_GFX1150,
    ON_GFX11_UP = ON_GFX11 | ON_GFX1200,
    ON_CDNA3_UP = ON_GFX942 | ON_GFX950,
    ON_CDNA2_UP = ON_GFX90A | ON_CDNA3_UP,

    IF_WAVE64 = 1 << 14,
    IF_XNACK = 1 << 15,
};

enum { MOST_LINKS = 4 };

typedef struct {
    const char *name;
    u16 where;
    const char *what, *source;
    Link links[MOST_LINKS];
} Hazard;

typedef enum {
#define HAZARD(name, ...) HAZARD_##name,
#include "isa/hazards.def"
#undef HAZARD
    HAZARD_COUNT
} HazardId;

const Hazard *hazard(HazardId id);
bool hazard_holds_on(HazardId id, Target target);

static inline bool hazard_ends_at(const Hazard *row, u32 link)
{
    return link + 1 == MOST_LINKS || !row->links[link + 1].kinds;
}
static inline bool gap_is_empty(Gap gap)
{
    return !gap.states && !gap.adds_passes && !gap.valus && !gap.salus && !gap.cures;
}

/* Those that the opcode alone tells. */
Kinds opcode_kinds(const Opcode *opcode, Target target);
u32 mfma_passes(const Operation *row, Target target, u32 cbsz, u32 blgp);

/* A field of S_WAITCNT_DEPCTR. */
typedef struct {
    u8 cure;
    u16 mask;
    const char *name;
} DependencyCounter;

/* The cures of an S_WAITCNT_DEPCTR with this immediate. */
u8 dependency_wait_cures(u32 immediate);
/* The counter that suits best among these cures, or NULL. */
const DependencyCounter *dependency_counter_for(u8 cures);
