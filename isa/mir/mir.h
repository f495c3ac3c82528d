/* Machine functions in memory. Everything in a module lives in its arena, and a function's edits in its own. */
#pragma once

#include "isa/abi.h"
#include "isa/fields.h"
#include "isa/intrinsic.h"
#include "isa/mir/emission.h"
#include "isa/mir/ir.h"
#include "isa/mir/limits.h"
#include "isa/mir/memory_operand.h"
#include "isa/mir/release.h"
#include "isa/opcode.h"

/* A generic type. `count` is 0 for a scalar, and `bits` is one element's. */
typedef struct {
    u32 bits, count, space;
    bool is_pointer;
} Llt;

static inline u32 llt_elements(Llt type) { return MAX(type.count, 1U); }
static inline u32 llt_bits(Llt type) { return type.bits * llt_elements(type); }

typedef enum { BANK_NONE, BANK_SGPR, BANK_VGPR, BANK_AGPR, BANK_VCC } Bank;

typedef struct {
    const char *name;       /* without its % */
    const char *class_name; /* a class, a bank or "_"; NULL until one is seen */
    RegClass class;         /* no files unless it has a real class */
    u8 bank;
    bool is_argument; /* the function's `liveins` list names it */
    Llt type;
    u32 declared_at, declared_length; /* of the class in the `registers` list */
} VirtualReg;

typedef enum {
    OPERAND_VIRTUAL,
    OPERAND_PHYSICAL,
    OPERAND_NO_REGISTER,
    OPERAND_IMMEDIATE,
    OPERAND_TYPED_CONSTANT, /* "i32 5" or "float 1.0"; `value` has the low 64 bits */
    OPERAND_FRAME,          /* `index` is into the function's stack */
    OPERAND_BLOCK,          /* `index` is the block's place in the layout */
    OPERAND_SUBREG_INDEX,
    OPERAND_SYMBOL, /* `symbol` plus `value` */
    OPERAND_INTRINSIC,
    OPERAND_PREDICATE, /* `value` has a bit for each relation that makes it true */
    OPERAND_OTHER,
} OperandKind;

enum {
    PREDICATE_LESS = 1,
    PREDICATE_EQUAL = 2,
    PREDICATE_GREATER = 4,
    PREDICATE_ORDERED = PREDICATE_LESS | PREDICATE_EQUAL | PREDICATE_GREATER,
    PREDICATE_UNORDERED = 8,
    PREDICATE_SIGNED = 16,
};

enum {
    IS_DEF = 1 << 0,
    IS_IMPLICIT = 1 << 1,
    IS_INTERNAL = 1 << 2,
    IS_DEAD = 1 << 3,
    IS_KILLED = 1 << 4,
    IS_UNDEF = 1 << 5,
    IS_EARLY_CLOBBER = 1 << 6,
    IS_RENAMABLE = 1 << 7,
    IS_DEBUG_USE = 1 << 8,
    SHOWS_TYPE = 1 << 9,
};

typedef struct {
    u32 keeps;             /* for a CustomRegMask, what the callee's convention does */
    const UnitSet *listed; /* by a CustomRegMask; else NULL */
} RegisterMask;

typedef struct {
    u8 kind;
    u8 tied_to; /* from "(tied-def N)", plus one */
    u16 flags;
    SubReg sub;
    union {
        u32 index;
        PhysReg phys;
        const char *symbol;
        const Intrinsic *intrinsic;
        const RegisterMask *mask; /* of OPERAND_OTHER; NULL unless it is one */
    };
    i64 value;
    const char *text; /* as written, for all but registers and new operands */
} Operand;

enum {
    FLAG_NNAN = 1 << 0,
    FLAG_NINF = 1 << 1,
    FLAG_NSZ = 1 << 2,
    FLAG_ARCP = 1 << 3,
    FLAG_CONTRACT = 1 << 4,
    FLAG_AFN = 1 << 5,
    FLAG_REASSOC = 1 << 6,
    FLAG_NUW = 1 << 7,
    FLAG_NSW = 1 << 8,
    FLAG_EXACT = 1 << 9,
    FLAG_DISJOINT = 1 << 10,
    FLAG_NNEG = 1 << 11,
    FLAG_SAMESIGN = 1 << 12,
    FLAG_NUSW = 1 << 13,
};

typedef struct Inst {
    struct Inst *prev, *next;
    struct Block *block;
    const Opcode *opcode;
    Operand *operands; /* results, other explicit operands, then implicit ones */
    u32 results, explicit_count, count;
    u32 line;
    u16 flags;
    bool in_bundle;                  /* with the instruction before */
    const char *flag_text, *trailer; /* as written; "" for none */
    const MemoryOperand *memory;     /* the first */
} Inst;

typedef struct Block {
    Inst *first, *last;
    u32 index, number, line;
    const char *header;    /* without its colon */
    Strings prologue;      /* the successors and liveins lines */
    bool lists_successors; /* else they follow from the branches */
    Indexes listed_successors;
    VEC(PhysReg) live_ins;
} Block;

typedef struct {
    const char *name;
    u32 id, size, align;
    i64 offset, local_offset;
    bool is_fixed, is_spill, is_variable, has_local_offset, in_registers;
} StackObject;

typedef struct {
    PhysReg reg; /* no bits where the argument is absent */
    u32 mask;
} ArgumentPlace;

/* A number of the file's that a pass may change. Its length is 0 where the file has none. */
typedef struct {
    u32 value, at, length;
} StatedNumber;

/* What a function that mirsim has translated from LLVM IR keeps of that. */
typedef struct {
    bool is_ir;
    bool places_lds;        /* in one of several ways */
    Strings argument_names; /* each with its % */
    /* Something that the IR leaves to the compiler, and in which the translation has made its own choice; or NULL. The
     * first shows in the function's callers too. */
    const char *open_in_body, *open_in_signature;
    const char *choices; /* the same for two bodies that have chosen alike; NULL where that cannot be told */
} Origin;

typedef struct Function {
    struct Module *module;
    Arena arena;
    Names opcodes;
    const char *name;
    const IrSymbol *ir; /* may be NULL */
    Origin origin;
    Target target;
    const char *target_error; /* why it has no target, where module_set_targets found none */
    Release release;
    const Emission *emission; /* NULL unless it comes from assembly or a code object */
    u32 line;

    VEC(Block *) blocks;
    VEC(VirtualReg) vregs;
    u32 next_vreg_number;
    VEC(StackObject) stack;

    bool legalized, banks_selected, selected, failed_isel, is_entry;
    bool has_call_frame_size;
    bool is_finalized;           /* the file shows that finalize-isel is past; it need not show that */
    bool preload_is_inferred;    /* the file does not state ARG_PRELOAD, but leaves room for it */
    const UnitSet *listed_saves; /* calleeSavedRegisters; NULL where the convention decides */
    u16 float_flags;             /* that its attributes give to every instruction */
    u32 stack_size, lds_size, explicit_kernarg_size, preloaded_sgprs, mode, high_address_bits;
    StatedNumber stated_occupancy;
    ArgumentPlace arguments[ARG_COUNT];
    PhysReg scratch_rsrc, stack_pointer, frame_pointer;

    u32 start, end; /* of its document in the module's text */
    u32 body_start, body_end;
} Function;

typedef struct Module {
    Arena arena;
    const char *path, *text;
    u32 length;
    u32 ir_start, ir_end;
    IrModule ir;
    VEC(Function *) functions;
    Names by_name;
    Names assembly;    /* an AssemblyBody for each text of inline assembly, once assemble_inline has run */
    const char *error; /* "path:line:column: error: ...", the line and a caret */
} Module;

static inline Function *module_find(const Module *module, const char *name)
{
    return names_get(&module->by_name, name);
}

#define EACH_INST(inst, function) \
    EACH(block_, (function)->blocks) \
        for (Inst *inst = (*block_)->first; inst; inst = inst->next)
#define EACH_OPERAND(operand, inst) \
    for (Operand *operand = (inst)->operands; operand < (inst)->operands + (inst)->count; operand++)

static inline bool operand_is_register(const Operand *operand)
{
    return operand->kind == OPERAND_VIRTUAL || operand->kind == OPERAND_PHYSICAL;
}
static inline bool operand_is_register_or_none(const Operand *operand)
{
    return operand_is_register(operand) || operand->kind == OPERAND_NO_REGISTER;
}
/* How many units it names, from `phys.unit` on: none unless it is physical. */
static inline u32 operand_units(const Operand *operand)
{
    return operand->kind == OPERAND_PHYSICAL ? words_for(operand->phys.bits) : 0;
}
static inline bool operand_defines(const Operand *operand)
{
    return operand_is_register(operand) && operand->flags & IS_DEF;
}
static inline bool operand_reads(const Operand *operand)
{
    return operand_is_register(operand) && !(operand->flags & (IS_DEF | IS_UNDEF));
}
static inline bool operand_covers(const Operand *operand, u32 unit)
{
    return operand->kind == OPERAND_PHYSICAL && phys_covers(operand->phys, unit);
}
static inline bool inst_is(const Inst *inst, OperationId id) { return inst->opcode->id == id; }
static inline bool inst_is_phi(const Inst *inst) { return inst_is(inst, OP_PHI) || inst_is(inst, OP_G_PHI); }
static inline bool inst_is_generic(const Inst *inst) { return inst->opcode->row->family == FAMILY_GENERIC; }
static inline bool inst_is_bundled(const Inst *inst)
{
    return inst->in_bundle || (inst->next && inst->next->in_bundle);
}

/* What a G_INTRINSIC or its kin calls, or NULL. */
static inline const Intrinsic *inst_intrinsic(const Inst *inst)
{
    const bool names_one = inst->results < inst->count && inst->operands[inst->results].kind == OPERAND_INTRINSIC;
    return names_one ? inst->operands[inst->results].intrinsic : NULL;
}

static inline bool inst_calls(const Inst *inst, IntrinsicId id)
{
    return inst_intrinsic(inst) && inst_intrinsic(inst)->id == id;
}

static inline bool inst_loads_into_lds(const Inst *inst)
{
    const Intrinsic *intrinsic = inst_intrinsic(inst);

    return inst->opcode->form & FORM_TO_LDS || (intrinsic && intrinsic->form & BUFFER_TO_LDS) ||
           inst_calls(inst, INTRINSIC_global_load_lds) || inst_calls(inst, INTRINSIC_load_to_lds);
}

/* For messages: its intrinsic's, or else its opcode's. */
static inline const char *inst_name(const Inst *inst)
{
    return inst_intrinsic(inst) ? inst_intrinsic(inst)->name : inst->opcode->name;
}

/* Those of its opcode and of its intrinsic. */
static inline Traits inst_traits(const Inst *inst)
{
    return inst->opcode->traits | (inst_intrinsic(inst) ? inst_intrinsic(inst)->traits : 0);
}

/* The place of its first source, after its results and its intrinsic's name. */
static inline u32 inst_first_source(const Inst *inst) { return inst->results + (inst_intrinsic(inst) ? 1 : 0); }

/* The operand with this role, or NULL. */
static inline Operand *inst_operand(const Inst *inst, Role role)
{
    const i8 place = inst->opcode->place[role];
    return place >= 0 && (u32)place < inst->explicit_count ? &inst->operands[place] : NULL;
}

static inline u32 inst_field(const Inst *inst, Role role)
{
    const Operand *operand = inst_operand(inst, role);
    return operand && operand->kind == OPERAND_IMMEDIATE ? (u32)operand->value : 0;
}

static inline Operand use_of(u32 vreg) { return (Operand){OPERAND_VIRTUAL, .index = vreg}; }
static inline Operand def_of(u32 vreg) { return (Operand){OPERAND_VIRTUAL, .flags = IS_DEF, .index = vreg}; }
static inline Operand immediate(i64 value) { return (Operand){OPERAND_IMMEDIATE, .value = value}; }
static inline Operand physical(PhysReg reg, u16 flags)
{
    return (Operand){OPERAND_PHYSICAL, .flags = flags, .phys = reg};
}
static inline Operand implicit_exec(void) { return physical(phys_reg(UNIT_EXEC, 64), IS_IMPLICIT); }
