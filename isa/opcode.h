/* An opcode is a row of the table of operations in one form, with the operand list that follows. */
#pragma once

#include "isa/operation.h"
#include "isa/reg.h"

/* Forms, mostly one to each suffix of a name. */
enum {
    FORM_E32 = 1 << 0,
    FORM_E64 = 1 << 1,
    FORM_SDWA = 1 << 2,
    FORM_DPP = 1 << 3,
    FORM_DPP8 = 1 << 4,
    FORM_TRUE16 = 1 << 5,
    FORM_FAKE16 = 1 << 6,
    FORM_OP_SEL = 1 << 7,
    FORM_CMPX = 1 << 8,
    FORM_NO_SDST = 1 << 9,
    FORM_TERMINATOR = 1 << 10,
    FORM_NO_M0 = 1 << 11,
    FORM_SADDR = 1 << 12,
    FORM_SVS = 1 << 13,
    FORM_NO_VADDR = 1 << 14,
    FORM_RETURNS = 1 << 15,
    FORM_AGPR = 1 << 16,
    FORM_OFFEN = 1 << 17,
    FORM_IDXEN = 1 << 18,
    FORM_ADDR64 = 1 << 19,
    FORM_IMM = 1 << 20,
    FORM_SGPR = 1 << 21,
    FORM_TIED = 1 << 22,
    FORM_VGPR_RESULT = 1 << 23,
    FORM_WAVE64 = 1 << 24,
    FORM_VARIANT = 1 << 25,  /* a suffix that changes nothing here */
    FORM_TO_LDS = 1 << 26,   /* a load whose data goes to LDS, at M0, and to no register */
    FORM_STATUS = 1 << 27,   /* TFE: a word after the data tells of pages that are not resident */
    FORM_UNPACKED = 1 << 28, /* each 16-bit component has a word to itself */
    FORM_GFX12 = 1 << 30,    /* of a WMMA, a VOPD pair or a buffer access */
};

/* Ways in which the operand lists of earlier releases differ. */
enum {
    DIALECT_WHOLE_REGISTERS = 1 << 0, /* _t16 is what is now _fake16 */
    DIALECT_FEWER_FIELDS = 1 << 1,    /* 16-bit forms and class tests have only the modifiers of the plain form */
    DIALECT_MORE_FIELDS = 1 << 2,     /* integer rows keep modifiers that they have since lost */
};

typedef enum { SEGMENT_NONE, SEGMENT_GLOBAL, SEGMENT_FLAT, SEGMENT_SCRATCH, SEGMENT_BUFFER, SEGMENT_TBUFFER } Segment;

typedef enum {
    ROLE_OTHER,
    ROLE_DST,
    ROLE_SDST,
    ROLE_SRC0,
    ROLE_SRC1,
    ROLE_SRC2,
    ROLE_MODS0,
    ROLE_MODS1,
    ROLE_MODS2,
    ROLE_OLD,
    ROLE_DST_IN,
    ROLE_CLAMP,
    ROLE_OMOD,
    ROLE_OP_SEL,
    ROLE_TRUTH_TABLE,
    ROLE_DST_SEL,
    ROLE_DST_UNUSED,
    ROLE_SEL0,
    ROLE_SEL1,
    ROLE_DPP_CTRL,
    ROLE_ROW_MASK,
    ROLE_BANK_MASK,
    ROLE_BOUND_CTRL,
    ROLE_FETCH_INACTIVE,
    ROLE_VADDR,
    ROLE_SADDR,
    ROLE_RSRC,
    ROLE_SOFFSET,
    ROLE_DATA0,
    ROLE_DATA1,
    ROLE_OFFSET0,
    ROLE_OFFSET1,
    ROLE_FORMAT,
    ROLE_SWIZZLED,
    ROLE_GDS,
    ROLE_CBSZ,
    ROLE_ABID,
    ROLE_BLGP,
    ROLE_SPARSE_INDEX,
    ROLE_INDEX_KEY,
    ROLE_SCALE0,
    ROLE_SCALE1,
    ROLE_BYTE_SEL,
    ROLE_CACHE_POLICY,
    ROLE_COUNT,
} Role;

static inline bool role_is_source(Role role) { return role >= ROLE_SRC0 && role <= ROLE_SRC2; }

/* Bits of a source's modifier operand. */
enum { MOD_NEG = 1, MOD_ABS = 2, MOD_NEG_HI = 2, MOD_OP_SEL = 4, MOD_OP_SEL_HI = 8, MOD_DST_OP_SEL = 8, MOD_SEXT = 16 };

typedef enum {
    TAKES_REGISTER,
    TAKES_INLINE,    /* or a register */
    TAKES_LITERAL,   /* or a register, or an inline constant */
    TAKES_KIMM,      /* always the literal slot */
    TAKES_IMMEDIATE, /* a field of the encoding */
    TAKES_ANYTHING,
} Takes;

typedef struct {
    RegClass class; /* bits 0: any size, or the wave's for T_MASK */
    u8 role, type, takes;
    bool tied; /* to the first result */
} OperandSpec;

enum { MAX_EXPLICIT = 20 };

typedef struct Opcode {
    const char *name;
    OperationId id;
    const Operation *row;
    Traits traits; /* of the row and the form */
    u32 form;
    u8 segment, dialect;
    u8 results, count; /* explicit operands; the results come first */
    bool variadic;
    u8 element_bits[2]; /* that the registers of each factor have room for, where the row PICKS_FORMATS */
    OperandSpec operands[MAX_EXPLICIT];
    i8 place[ROLE_COUNT];         /* of each role, or -1 */
    const struct Opcode *dual[2]; /* the halves of a VOPD pair */
} Opcode;

/* Never fails: a name with no row gives OP_UNKNOWN. */
const Opcode *opcode_derive(Arena *arena, const char *name);
const Opcode *opcode_derive_in(Arena *arena, const char *name, u8 dialect);
bool opcode_exists_on(const Opcode *opcode, Target target);
/* The name of a row in one encoding: FORM_E32, FORM_E64, FORM_SDWA, FORM_DPP, or 0 for none. */
const char *opcode_name(Arena *arena, OperationId id, u32 encoding);
/* The name of another row with the opcode's suffixes. Its form must show in those alone, which CMPX does not. */
const char *opcode_name_with_row(Arena *arena, const Opcode *opcode, OperationId id);

static inline bool opcode_is_vector_alu(const Opcode *opcode) { return opcode->traits & VECTOR_UNIT; }
static inline bool opcode_is_vop3(const Opcode *opcode) { return opcode->form & FORM_E64 || opcode->traits & VOP3P; }
static inline bool opcode_is_buffer(const Opcode *opcode)
{
    return opcode->segment == SEGMENT_BUFFER || opcode->segment == SEGMENT_TBUFFER;
}
static inline bool opcode_is_memory(const Opcode *opcode) { return opcode->row->access; }

static inline bool opcode_reads_vcc(const Opcode *opcode)
{
    if (opcode->dual[0])
        return opcode->dual[0]->traits & SELECTS || opcode->dual[1]->traits & SELECTS;
    return opcode->traits & READS_VCC || (opcode->row->sources[2] == T_MASK && !opcode_is_vop3(opcode));
}

static inline bool opcode_writes_vcc(const Opcode *opcode)
{
    const bool has_other_place = opcode->place[ROLE_SDST] >= 0 || opcode->form & FORM_NO_SDST;
    return opcode->traits & WRITES_VCC || (opcode->traits & (VOPC | CARRY_OUT) && !has_other_place);
}
