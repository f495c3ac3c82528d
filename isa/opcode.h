/* The opcode table. An Operation is one row; an Opcode is a row in one form, with the operand list that follows. */
#pragma once

#include "isa/reg.h"
#include "isa/target.h"

typedef enum {
#define ROW(name, ...) OP_##name,
#include "isa/operations.def"
    OP_UNKNOWN, /* no row: it reads and prints, but is a barrier and cannot run */
} OperationId;

typedef enum {
    FAMILY_UNKNOWN,
    FAMILY_VALU,
    FAMILY_DUAL,
    FAMILY_SALU,
    FAMILY_VMEM,
    FAMILY_DS,
    FAMILY_SMEM,
    FAMILY_MATRIX,
    FAMILY_SPECIAL, /* the row spells out its operands */
    FAMILY_GENERIC,
} Family;

typedef enum {
    T_NONE,
    T_I16,
    T_I32,
    T_I64,
    T_MASK, /* one bit for each lane */
    T_V2I16,
    T_I4,
    T_I8,
    T_F16, /* floats from here on */
    T_BF16,
    T_F32,
    T_F64,
    T_V2F16,
    T_V2BF16,
    T_V2F32,
    T_XF32,
    T_FP8,
    T_BF8,
} ValueType;

typedef enum {
    COST_FREE, /* emits no code */
    COST_VALU,
    COST_CONVERT,
    COST_MULTIPLY,
    COST_TRANS,
    COST_F64,
    COST_F64_TRANS,
    COST_MATRIX,
    COST_SALU,
    COST_BRANCH,
    COST_WAIT,
    COST_SMEM,
    COST_VMEM,
    COST_LDS,
    COST_COUNT,
} CostClass;

/* Traits of a row. */
enum {
    VOP1 = 1 << 0, /* VOP1, VOP2 and VOPC rows also have VOP3, SDWA and DPP forms */
    VOP2 = 1 << 1,
    VOPC = 1 << 2,
    VOP3 = 1 << 3,
    VOP3P = 1 << 4,
    LITERAL_ADDEND = 1 << 5, /* MADAK */
    LITERAL_FACTOR = 1 << 6, /* MADMK */
    COMMUTES = 1 << 7,
    INT_CLAMP = 1 << 8,
    NO_CLAMP = 1 << 9,
    NO_OMOD = 1 << 10,
    OP_SEL = 1 << 11,
    ACCUMULATES = 1 << 12, /* the last source is tied to the result */
    KEEPS_REST = 1 << 13,  /* writes part of the result, whose old value is a tied operand */
    CARRY_OUT = 1 << 14,
    SELECTS = 1 << 15, /* CNDMASK: integer sources that take float modifiers */
    MIXED = 1 << 16,
    REVERSED = 1 << 17, /* the first two sources change places */
    FLUSHES = 1 << 18,  /* never keeps denormals */
    KEEPS_DENORMALS = 1 << 19,
    READS_VCC = 1 << 20,
    READS_SCC = 1 << 21,
    WRITES_SCC = 1 << 22,
    WRITES_EXEC = 1 << 23,
    SIMM16 = 1 << 24,
    EFFECTS = 1 << 25,
    TERMINATOR = 1 << 26,
    CROSS_LANE = 1 << 27, /* sees lanes other than its own, or inactive ones */
    VECTOR_UNIT = 1 << 28,
    META = 1 << 29, /* debug information and the like: its operands are not real uses */
    CALLS = 1 << 30,
};

/* What a memory row does. */
enum {
    LOADS = 1 << 0,
    STORES = 1 << 1,
    ATOMIC = LOADS | STORES,
    SIGNED = 1 << 2,
    D16 = 1 << 3,
    D16_HI = 1 << 4,
    TWO_VALUES = 1 << 5,    /* compare-and-swap, masked or */
    COMPARE_FIRST = 1 << 6, /* the older order of those two values */
    TWO_ADDRESSES = 1 << 7,
    STRIDE64 = 1 << 8,
    FORMATTED = 1 << 9,
    BY_LANE = 1 << 10, /* ADDTID: the lane number is the address */
    THROUGH_DESCRIPTOR = 1 << 11,
};

typedef struct {
    const char *name;
    u8 family, feature, cost;
    u8 result, sources[3];
    u32 traits;
    u16 access;
    u8 bytes;
    u8 size, depth, blocks; /* of a matrix product: size x size x depth */
    const char *shape;
} Operation;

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
    FORM_VARIANT = 1 << 25, /* a suffix that changes nothing here */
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
    ROLE_COUNT,
} Role;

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
    u32 form, traits;
    u8 segment, dialect;
    u8 results, count; /* explicit operands; the results come first */
    bool variadic;
    OperandSpec operands[MAX_EXPLICIT];
    i8 place[ROLE_COUNT];         /* of each role, or -1 */
    const struct Opcode *dual[2]; /* the halves of a VOPD pair */
} Opcode;

const Operation *operation(OperationId id);
/* Never fails: a name with no row gives OP_UNKNOWN. */
const Opcode *opcode_derive(Arena *arena, const char *name);
const Opcode *opcode_derive_in(Arena *arena, const char *name, u8 dialect);
bool opcode_exists_on(const Opcode *opcode, Target target);

/* The row that computes the same with its first two sources swapped, or OP_UNKNOWN. */
OperationId operation_commuted(OperationId id);

u32 type_bits(ValueType type);
static inline bool type_is_float(ValueType type) { return type >= T_F16; }
bool is_inline_constant(i64 value, ValueType type);
/* What the hardware reads for an immediate, which a literal's 32 bits may cut short. */
u64 constant_as_encoded(i64 value, ValueType type);

static inline bool opcode_is_vector_alu(const Opcode *opcode) { return opcode->traits & VECTOR_UNIT; }
static inline bool opcode_is_vop3(const Opcode *opcode) { return opcode->form & FORM_E64 || opcode->traits & VOP3P; }
static inline bool opcode_is_memory(const Opcode *opcode) { return opcode->row->access; }

static inline bool opcode_reads_vcc(const Opcode *opcode)
{
    if (opcode->dual[0])
        return opcode->dual[0]->traits & SELECTS || opcode->dual[1]->traits & SELECTS;
    return opcode->traits & READS_VCC || (opcode->row->sources[2] == T_MASK && !opcode_is_vop3(opcode));
}

static inline bool opcode_writes_vcc(const Opcode *opcode)
{
    return (opcode->traits & (VOPC | CARRY_OUT) && opcode->place[ROLE_SDST] < 0 && !(opcode->form & FORM_NO_SDST)) ||
           opcode->id == OP_V_ADD_U64_PSEUDO || opcode->id == OP_V_SUB_U64_PSEUDO;
}

/* Fills in the operand list from row and form; false where the row has no such form. */
bool opcode_lay_out(Opcode *opcode);
