/* What the parts of the translation from LLVM IR to generic MIR share. The MIR is made as text. */
#pragma once

#include "isa/mir/mir.h"

#include <llvm-c/Core.h>
#include <llvm-c/Target.h>
#include <llvm/Config/llvm-config.h>
#include <setjmp.h>
#include <stdio.h>

#if LLVM_VERSION_MAJOR < 21
#error "mirsim-ir needs the C API of LLVM 21 or later"
#endif

/* A virtual register. */
typedef struct {
    const char *name; /* with its % */
    Llt type;
} Reg;

/* An IR value has one register for each leaf of its type. */
typedef VEC(Reg) Regs;

/* A scalar or vector within a type. */
typedef struct {
    LLVMTypeRef type;
    u32 offset; /* in memory */
} Leaf;

typedef VEC(Leaf) Leaves;

#define EACH_SOURCE_BLOCK(block, function) \
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block; block = LLVMGetNextBasicBlock(block))
#define EACH_SOURCE_INST(inst, block) \
    for (LLVMValueRef inst = LLVMGetFirstInstruction(block); inst; inst = LLVMGetNextInstruction(inst))

/* The module being translated. */
typedef struct {
    Arena arena;
    LLVMModuleRef module;
    LLVMContextRef context;
    LLVMTargetDataRef layout;
    LLVMBuilderRef folder; /* has no place to insert at, and is given constants only */
    Os os;
    Release release;              /* whose calling convention the other side follows */
    bool has_replaced_intrinsics; /* which that release has, and this library reads as atomics */
    Names places;                 /* the debug-location of each instruction, by its address */
    Names node_numbers;
    u32 node_count;
    Strings added_nodes; /* lines to follow the IR */
    struct LdsLayout *lds;
} Unit;

typedef struct {
    LLVMBasicBlockRef source;
    u32 number; /* of its first block in MIR; a switch takes one for each case */
    Strings phis, lines;
    u32 next_successor;
    LLVMValueRef last_fed; /* the phi that it has last given a value */
    bool is_reached;
} SourceBlock;

/* The function being translated. */
typedef struct {
    Arena arena;
    Unit *unit;
    LLVMValueRef function;
    Convention convention;
    Target target;

    Names values, blocks, labels, objects; /* by the address of a value or block */
    Names taken;                           /* the names of registers, each with its next suffix */
    const char *stem;                      /* of the names of new registers */
    Strings prologue, *out;
    u32 first_line;             /* in `out`, of the value being translated */
    Strings stack, fixed_stack; /* the fields of each object */
    Reg launch[ARG_COUNT];      /* as a callable function got them */
    Reg result_pointer;         /* where it returns in memory */
    u32 kernarg_bytes;

    const char *open_body, *open_signature; /* as in Origin */
    u64 choices;                            /* likewise */
    bool is_unsettled, places_lds;
    const char *refusal;
    jmp_buf refused;
} Translator;

static inline Llt scalar_type(u32 bits) { return (Llt){bits}; }
static inline Llt pointer_type(u32 space) { return (Llt){pointer_bits(space), 0, space, true}; }
static inline Llt element_type(Llt type) { return (Llt){type.bits, 0, type.space, type.is_pointer}; }
/* Integers of so many bits, as many as the type has elements. */
static inline Llt with_bits(Llt type, u32 bits) { return (Llt){bits, type.count}; }
static inline LLVMValueRef operand_of(LLVMValueRef user, u32 index) { return LLVMGetOperand(user, index); }

/* types.c */
Llt llt_of(Translator *t, LLVMTypeRef type);
Leaves leaves_of(Translator *t, LLVMTypeRef type);
LLVMTypeRef scalar_of(LLVMTypeRef type);
bool is_bfloat(LLVMTypeRef type);
u32 size_of(Translator *t, LLVMTypeRef type);
const char *llt_text(Translator *t, Llt type);

/* attributes.c. `owner` is a function or a call, whose callee's attributes count too. */
LLVMAttributeRef attribute_at(LLVMValueRef owner, LLVMAttributeIndex index, const char *name);
/* A function's string attribute, or NULL. */
const char *text_attribute(Arena *arena, LLVMValueRef function, const char *name);
LLVMValueRef metadata_of(Unit *unit, LLVMValueRef value, const char *kind);
const char *name_of(LLVMValueRef value);
/* As IR and MIR spell it after a sigil. */
const char *quoted_name(Arena *arena, const char *name);
const char *yaml_quoted(Arena *arena, const char *text);
Convention convention_of(unsigned llvm_convention);

/* emit.c */
void *find_by_address(const Names *names, const void *address);
void add_by_address(Arena *arena, Names *names, const void *address, void *value);
/* Gives up on the function. `what` is in capitals, and becomes an opcode without semantics. */
_Noreturn void refuse(Translator *t, const char *what);
/* Notes a choice that the IR leaves to the compiler, and that each translation makes alike. Takes NULL too. */
void leave_open(Translator *t, const char *what);
/* One that even a pass on IR may make otherwise. */
void leave_unsettled(Translator *t, const char *what);
const char *unique_name(Translator *t, const char *wanted);
Reg new_reg(Translator *t, Llt type);
void emit_line(Translator *t, const char *format, ...) PRINTF_LIKE(2);
/* The format gives what follows the equals sign. */
Reg emit(Translator *t, Llt type, const char *format, ...) PRINTF_LIKE(3);
/* Likewise, with a result for each leaf of the type. */
Regs emit_all(Translator *t, LLVMTypeRef type, const char *text);
Regs only(Translator *t, Reg reg);
const char *list_text(Translator *t, Regs regs);
/* These fill each element of a vector. */
Reg number(Translator *t, Llt type, u64 value);
Reg undefined(Translator *t, Llt type);
Reg poison(Translator *t, Llt type);
Reg splat(Translator *t, Reg element, u32 count);
Reg binary(Translator *t, const char *opcode, Reg a, Reg b);
Reg with_number(Translator *t, const char *opcode, Reg a, u64 b);
Reg compared(Translator *t, const char *predicate, Reg a, Reg b);
Reg selected(Translator *t, Reg condition, Reg chosen, Reg otherwise);
/* Truncates each integer, or widens it with the given opcode. */
Reg resized(Translator *t, Reg value, u32 bits, const char *extension);
/* The same bits as another type. */
Reg reinterpreted(Translator *t, Reg value, Llt type);
Regs split(Translator *t, Reg whole, Llt piece);
Reg joined(Translator *t, Regs pieces, Llt whole);
Reg offset_pointer(Translator *t, Reg pointer, u32 offset);

/* constant.c */
Regs regs_of(Translator *t, LLVMValueRef value);
/* Of a value that has one leaf. */
Reg reg_of(Translator *t, LLVMValueRef value);
static inline Reg operand_reg(Translator *t, LLVMValueRef user, u32 index)
{
    return reg_of(t, operand_of(user, index));
}

/* instruction.c. Takes a constant expression too, but no phi and no terminator. */
Regs translate_operation(Translator *t, LLVMValueRef value, LLVMOpcode opcode);
/* The fast-math flags, each followed by a space. */
const char *float_flags_text(Translator *t, LLVMValueRef value);

/* float.c. The operands are the first `count` of `value`; any of them, and the results, may be bfloat. */
Regs float_operation(Translator *t, LLVMValueRef value, const char *opcode, u32 count);
Reg float_conversion(Translator *t, LLVMValueRef value, const char *opcode);
Reg float_sign(Translator *t, LLVMValueRef value, const char *opcode);
/* The value in a format that generic opcodes take. */
Reg computable(Translator *t, Reg value, LLVMTypeRef type);

/* memory.c */
Reg translate_address(Translator *t, LLVMValueRef gep);
Reg cast_pointer(Translator *t, Reg pointer, Llt type);
Reg translate_alloca(Translator *t, LLVMValueRef alloca);
/* A pointer to a new object in the frame. */
Reg add_stack_object(Translator *t, const char *name, u32 size, u32 align);
/* `access` is the instruction, or NULL for an access that the calling convention makes. */
Regs load_value(Translator *t, LLVMValueRef access, LLVMTypeRef type, Reg pointer, u32 align);
void store_value(Translator *t, LLVMValueRef access, LLVMTypeRef type, Regs value, Reg pointer, u32 align);
Regs translate_atomic(Translator *t, LLVMValueRef atomic);
void translate_fence(Translator *t, LLVMValueRef fence);
void translate_block_move(Translator *t, LLVMValueRef call, const char *opcode);
/* Its metadata on aliasing, as a memory operand ends. */
const char *alias_text(Translator *t, LLVMValueRef access);

/* intrinsic.c */
Regs translate_intrinsic(Translator *t, LLVMValueRef call);

/* convention.c */
void take_arguments(Translator *t);
void translate_return(Translator *t, LLVMValueRef ret);
/* An exit that returns nothing. */
void emit_exit(Translator *t);
Regs translate_call(Translator *t, LLVMValueRef call);

/* promises.c. Each gives the value, with poison where it breaks what is promised of it. */
Regs with_return_promises(Translator *t, LLVMValueRef value);
Regs with_argument_promises(Translator *t, LLVMValueRef call, u32 index);
Regs with_result_promises(Translator *t, LLVMValueRef call, Regs result);
Regs with_load_promises(Translator *t, LLVMValueRef load, Regs loaded);
void emit_assumption(Translator *t, Reg condition);
void translate_assumption(Translator *t, LLVMValueRef call);

/* launch.c */
void take_launch_arguments(Translator *t);
/* Returns the registers that it has filled, as implicit operands. */
const char *pass_launch_arguments(Translator *t, LLVMValueRef call);
bool waives_launch_argument(LLVMValueRef function);
/* The lines of argumentInfo. */
Strings launch_argument_lines(Translator *t);

/* lds.c */
void lay_out_lds(Unit *unit);
/* False for a variable that the layout does not place. */
bool lds_address(Translator *t, LLVMValueRef variable, u32 *address);
/* Also notes where the IR leaves the function's layout open. */
u32 lds_size(Translator *t);

/* function.c */
void set_value(Translator *t, LLVMValueRef value, Regs regs);
/* Makes the value's name the stem of new registers. */
void start_value(Translator *t, LLVMValueRef value);
/* Prints its MIR document. */
void translate_function(Unit *unit, LLVMValueRef function, Target target, FILE *out);

/* debug.c */
void drop_debug_information(Unit *unit);
/* To the lines from that one on, which the instruction has become. */
void add_place(Translator *t, LLVMValueRef inst, u32 first_line);
