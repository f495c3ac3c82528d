/* Yes-or-no facts about a row of the table of operations, or of intrinsics. */
#pragma once

#include "isa/base.h"

typedef u64 Traits;

#define TRAIT(bit) (1ULL << (bit))

enum {
    /* Encodings. VOP1, VOP2 and VOPC rows also have VOP3, SDWA and DPP forms. */
    VOP1 = TRAIT(0),
    VOP2 = TRAIT(1),
    VOPC = TRAIT(2),
    VOP3 = TRAIT(3),
    VOP3P = TRAIT(4),
    LITERAL_ADDEND = TRAIT(5), /* MADAK */
    LITERAL_FACTOR = TRAIT(6), /* MADMK */
    SIMM16 = TRAIT(7),
    WMMA = TRAIT(8), /* RDNA's matrix layout; any other matrix row has MFMA's */
    SPARSE = TRAIT(9),

    /* Fields that a row has, or lacks, against the rule for its types. */
    INT_CLAMP = TRAIT(10),
    NO_CLAMP = TRAIT(11),
    NO_OMOD = TRAIT(12),
    NO_DST_SEL = TRAIT(13),
    OP_SEL = TRAIT(14),
    TRUTH_TABLE = TRAIT(15),
    ALIGNS = TRAIT(16),  /* the third source is a shift, which the 16-bit forms take from a half */
    SELECTS = TRAIT(17), /* CNDMASK: integer sources that take float modifiers */
    MIXED = TRAIT(18),   /* each source may be a half or a float */

    /* Sources and results. */
    COMMUTES = TRAIT(19),
    REVERSED = TRAIT(20),     /* the first two sources change places */
    ZERO_EXTENDS = TRAIT(21), /* its SIMM16 */
    ACCUMULATES = TRAIT(22),  /* the last source is tied to the result */
    KEEPS_REST = TRAIT(23),   /* writes part of the result, whose old value is a tied operand */
    CARRY_OUT = TRAIT(24),
    FLUSHES = TRAIT(25), /* never keeps denormals */
    KEEPS_DENORMALS = TRAIT(26),
    QUIETS = TRAIT(27),   /* a generic opcode that never passes a signalling NaN on */
    FORWARDS = TRAIT(28), /* fast-math flags join the operations before and after it */

    /* Implicit registers. */
    READS_VCC = TRAIT(29),
    WRITES_VCC = TRAIT(30), /* in every form, unlike VOPC and CARRY_OUT rows */
    READS_SCC = TRAIT(31),
    WRITES_SCC = TRAIT(32),
    WRITES_EXEC = TRAIT(33),
    WRITES_MODE = TRAIT(34),

    /* Control flow. */
    TERMINATOR = TRAIT(35),
    CALLS = TRAIT(36),
    EXITS = TRAIT(37),
    SAVES_LANES = TRAIT(38),    /* its results hold lanes that structured control flow has set aside */
    RESTORES_LANES = TRAIT(39), /* adds those of its first source to EXEC */
    UNITES = TRAIT(40),         /* a scalar OR, which restores lanes where it writes EXEC */
    BARRIER = TRAIT(41),        /* waits for the workgroup's other waves */

    /* Lanes. */
    VECTOR_UNIT = TRAIT(42),
    CROSS_LANE = TRAIT(43),     /* sees lanes other than its own, or inactive ones */
    WHOLE_WAVE = TRAIT(44),     /* its source is computed in all lanes */
    SETS_INACTIVE = TRAIT(45),  /* takes its first source in the active lanes only */
    UNIFORM_RESULT = TRAIT(46), /* one for all lanes, even from sources that differ */
    INVARIANT = TRAIT(47),      /* one for all lanes, whenever it is computed */

    /* What passes and measures need to know. */
    EFFECTS = TRAIT(48),
    META = TRAIT(49),           /* its operands are not real uses */
    DEBUG_INFO = TRAIT(50),     /* nor do they keep a value alive */
    SPILL = TRAIT(51),          /* saves a register, or restores one from a stack object */
    FOLDS_AWAY = TRAIT(52),     /* a generic opcode that selection leaves no code for */
    INDEXED = TRAIT(53),        /* it may reach any register of its implicit operands */
    CONTROLS_CACHE = TRAIT(54), /* writes back or invalidates a cache of vector memory */

    /* The halves of a split barrier. */
    SIGNALS = TRAIT(55),
    AWAITS_SIGNALS = TRAIT(56),

    /* Rows of gfx950 and gfx12. */
    PSEUDO_SCALAR = TRAIT(59), /* the vector unit computes one value, from SGPRs into one, whatever EXEC is */
    PICKS_BYTE = TRAIT(60),    /* a field names the byte that it reads, or with KEEPS_REST, writes */
    PICKS_FORMATS = TRAIT(61), /* CBSZ and BLGP name the formats of a product's factors */
    SCALED = TRAIT(62),        /* by powers of two that further sources give */
    STOCHASTIC = TRAIT(63),    /* rounds by a source of random bits */
};

#undef TRAIT
