/* Lowering's inside: how an instruction's meaning is written down as steps.
 *
 * A lowering reads its operands as values, combines them with lane functions, and queues its writes, which all land
 * together when the instruction ends. It need not care whether a value is a constant, a scalar or a row. */
#pragma once

#include "sim/lower/layout.h"
#include "sim/step/lane_math.h"

typedef enum { CONSTANT, SCALAR, ROW } Shape;

/* Up to 64 bits. `at` is a slot, or the value of a constant; all zero is the constant 0. */
typedef struct {
    u32 at[2];
    u8 shape[2];
} Val;

/* Any number of bits, as 32-bit values. Bits past the end of the last are zero. */
typedef struct {
    Val *words;
    u32 bits;
} Wide;

typedef struct {
    u32 *slots; /* NULL until first named */
    const Inst *def;
    u32 def_count, words;
    u32 home, last_use; /* its stretch of code with one EXEC, and the serial after which its slots are free */
    bool is_row, is_local, is_whole_wave, is_read;
    bool is_mask;      /* a generic s1 kept as one bit for each lane */
    bool is_lane_bool; /* vreg_1 */
    u8 links;          /* of the instruction that defines it */
    bool holds_lanes;  /* a mask from the control-flow intrinsics, which is one value whatever its bank */
    u32 *incoming;     /* of a PHI: where predecessors leave its value */
} Register;

/* What fast-math flags allow between an operation and a neighbour. */
enum { LINK_FUSES = 1, LINK_REGROUPS = 2, LINK_INVERSE_ROOT = 4 };

/* Counts the instructions of one opcode as they are lowered. */
typedef struct {
    const Inst *last;
    u32 seen, total, largest;
} Ordinals;

/* One function within a program. */
typedef struct {
    const Function *function;
    Register *registers;
    Label first_block; /* the labels of the others follow */
    u32 first_serial;
    Callee callee;
    VEC(Place) places; /* of its virtual registers */
    bool *scc_live_out;
    const u64 *named_units; /* found at the first call that needs them */
    Names *relative_symbols;
    u32 *fed_by; /* for each block, the last predecessor to have fed its PHIs */
    u32 next_placeholder, next_nop_input;

    i64 *object_offsets;
    u32 **spill_slots; /* of objects that live in registers */
    u32 frame_size, frame_align;
    Wide scratch_descriptor; /* as it was at entry; no bits where that is not known */
    Val entry_stack, frame;  /* the second is realigned */
    Val entry_exec, else_lanes, next_exec;
    bool frame_is_lowered, moves_stack_pointer;

    bool has_calls, has_internal_calls, lanes_vary, writes_mode, writes_rounding, enters_whole_wave;
    Names promises;       /* of its callees */
    Ordinals ordinals[2]; /* divisions and roots */
    u8 links;             /* that some two of its instructions could have */
    bool diverges;        /* lanes take generic branches apart, and a schedule brings them together */
    Schedule schedule;
    u32 *block_turn, *latch_turn; /* places in the schedule */
} Routine;

typedef struct {
    Val to, from;
    u32 mask;
    bool is_unread;
} Write;

typedef struct {
    Program *program;
    const Layout *layout;
    Arena *arena, scratch;
    Target target;
    VEC(Routine *) routines;
    Names routine_by_name, constants, lds_addresses;
    u32 next_scalar, constant_rows, gds_size;
    u64 seen_units[UNIT_COUNT / 64];
    Indexes temps[3], free_slots[3]; /* by Shape */

    Routine *routine;
    const Function *function;
    const Block *block;
    bool in_prefix; /* nothing has branched yet */
    bool scc_is_row, index_mode, defers_exec, regroups_itself;
    u32 scc_row, earliest_turn;

    const Inst *inst;
    u32 argument; /* of its row */
    u32 exec;     /* the slot of the mask that vector results are written under */
    u32 temps_used[3];
    bool writes_are_unread; /* see Step */
    VEC(Write) writes;
    struct Spread {
        u32 scalar, row;
    } last_spread; /* since the last commit: a sum and its carry share one */
    const char *unsupported;
} Lower;

typedef void Lowering(Lower *l, const Inst *inst);

/* Values. */
static inline Val constant(u64 value) { return (Val){.at = {(u32)value, (u32)(value >> 32)}}; }
static inline Val low(Val value) { return (Val){{value.at[0]}, {value.shape[0]}}; }
static inline Val high(Val value) { return (Val){{value.at[1]}, {value.shape[1]}}; }
static inline Val pair(Val lo, Val hi) { return (Val){{lo.at[0], hi.at[0]}, {lo.shape[0], hi.shape[0]}}; }
static inline Val scalar_at(u32 slot) { return (Val){{slot}, {SCALAR}}; }
static inline Val value_at(Place place) { return (Val){{place.slot}, {place.is_row ? ROW : SCALAR}}; }
static inline Val undef(void) { return scalar_at(SLOT_UNDEF); }
static inline bool is_constant(Val value) { return !value.shape[0] && !value.shape[1]; }
static inline bool is_row(Val value) { return value.shape[0] == ROW || value.shape[1] == ROW; }
static inline bool never(Val condition) { return is_constant(condition) && !condition.at[0]; }
static inline u64 constant_value(Val value) { return value.at[0] + value.at[1] * (1ULL << 32); }
#define NOTHING ((Val){{0}, {0}})

/* emit.c: steps and slots. */
Step *emit_step(Lower *l, StepKind kind);
Val emit(Lower *l, LaneId lane, Val a, Val b, Val c, u32 k);
#define OP1(name, a) emit(l, LANE_##name, a, NOTHING, NOTHING, 0)
#define OP2(name, a, b) emit(l, LANE_##name, a, b, NOTHING, 0)
#define OP3(name, a, b, c) emit(l, LANE_##name, a, b, c, 0)
#define COMPARE(type, a, relations, b) emit(l, LANE_compare_##type, a, b, NOTHING, relations)
enum { LESS = PREDICATE_LESS, EQUAL = PREDICATE_EQUAL, GREATER = PREDICATE_GREATER, UNORDERED = PREDICATE_UNORDERED };
Val bit_field(Lower *l, Val word, u32 offset, u32 bits, bool is_signed);
Val with_field(Lower *l, Val word, Val field, u32 offset, u32 bits);
Val choose(Lower *l, Val condition, Val if_true, Val if_false);

u32 new_slots(Lower *l, Shape shape, u32 count);
Val new_temp(Lower *l, Shape shape);
u32 row_slot(Lower *l, Val word);
u32 scalar_slot(Lower *l, Val word);
Place place_of(Lower *l, Val word);
Val row_constant(Lower *l, const u32 *values);
Val lane_ids(Lower *l);
void queue_write(Lower *l, Val to, Val from);
/* What a word will hold once the queued writes land. */
Val pending_value(const Lower *l, Val word);
void commit_writes(Lower *l);
void unsupported(Lower *l, const char *format, ...) PRINTF_LIKE(2);

/* masks.c: lane masks and movement between lanes. */
Val mask_at(const Lower *l, u32 slot);
Val exec_mask(const Lower *l);
u32 mask_slot(Lower *l, Val mask);
/* A bitwise lane function, in the wave's width. */
Val mask_op(Lower *l, LaneId lane, Val a, Val b);
Val mask_of_lanes(Lower *l, Val condition); /* the active lanes where it is nonzero */
Val lanes_of_mask_value(Lower *l, Val mask);
Val any_set(Lower *l, Val mask);
Val permute(Lower *l, Val word, Val from_lane);
Val read_lane(Lower *l, Val word, Val lane);
Val first_lane(Lower *l, Val word);
/* One value for the wave. If lanes disagree, the behaviour is undefined. */
Val uniform(Lower *l, Val value);
/* A step of a kind that tests a mask, on the active lanes where the condition holds. NULL if it never does. */
Step *emit_test(Lower *l, StepKind kind, Val condition);
/* For the kinds whose payload is a text. */
void stop_if(Lower *l, Val condition, StepKind kind, const char *why);
/* Even where no lane is on. */
Step *stop_wave(Lower *l, StepKind kind);
void fault_if(Lower *l, Val condition, FaultId fault);
void write_exec(Lower *l, Val mask);

/* wide.c: integers of any width. */
static inline Val word_of(Wide value, u32 index)
{
    return index < words_for(value.bits) ? value.words[index] : NOTHING;
}
static inline Val narrow(Wide value) { return pair(word_of(value, 0), word_of(value, 1)); }
Wide wide_zero(Lower *l, u32 bits);
Wide wide_undef(Lower *l, u32 bits);
Wide wide(Lower *l, Val value, u32 bits);
Wide wide_slice(Lower *l, Wide value, u32 offset, u32 bits);
void wide_place(Lower *l, Wide into, Wide piece, u32 offset);
typedef enum { EXTEND_ZERO, EXTEND_SIGN, EXTEND_ANY } Extension;
Wide wide_resize(Lower *l, Wide value, u32 bits, Extension extension);
Wide wide_bitwise(Lower *l, LaneId lane, Wide a, Wide b);
Wide wide_select(Lower *l, Val condition, Wide if_true, Wide if_false);
Wide wide_add(Lower *l, Wide a, Wide b, bool subtract);
Wide wide_multiply(Lower *l, Wide a, Wide b);
Val wide_compare(Lower *l, Wide a, u32 relations, Wide b, bool is_signed);
typedef enum { SHIFT_LEFT, SHIFT_RIGHT, SHIFT_ARITHMETIC } Shift;
Wide wide_shift(Lower *l, Wide value, Val amount, Shift shift);

/* registers.c: operands. */
const Operand *operand_at(Lower *l, u32 index); /* never NULL: one that is missing makes the instruction unsupported */
const Operand *operand_for(Lower *l, Role role);
u32 immediate_at(Lower *l, u32 index);
Register *register_of(const Lower *l, const Operand *operand); /* NULL unless it is virtual */
Place unit_place(Lower *l, u32 unit);
Val read_unit(Lower *l, u32 unit);
void write_unit(Lower *l, u32 unit, Val word);
Wide read_bits(Lower *l, const Operand *operand);
void write_bits(Lower *l, const Operand *operand, Wide value);
/* What a result's register holds before it is written. */
Wide read_old(Lower *l, const Operand *result);
Val read_as(Lower *l, const Operand *operand, ValueType type);
void write_value(Lower *l, const Operand *operand, Val value);
Val read_mask(Lower *l, const Operand *operand);
Val read_lane_bits(Lower *l, const Operand *operand);
void write_mask(Lower *l, const Operand *operand, Val mask);
Operand vcc_operand(const Lower *l);
/* As generic code sees them: at their type's width, and an s1 as 0 or 1. */
Llt type_of(const Lower *l, const Operand *operand);
Wide read_generic(Lower *l, const Operand *operand);
void write_generic(Lower *l, const Operand *operand, Wide value);
void release_registers(Lower *l, const Inst *inst);
static inline Wide source_at(Lower *l, u32 index) { return read_generic(l, operand_at(l, index)); }
static inline void set_result(Lower *l, u32 index, Val value)
{
    write_generic(l, operand_at(l, index), wide(l, value, 64));
}

/* analysis.c */
void analyse_routine(Lower *l, Routine *routine);
bool scc_is_read_later(const Lower *l, const Inst *inst);
/* The mask that an SI_END_CF, SI_ELSE or their intrinsics bring back, or NULL. */
const Operand *restored_mask(const Inst *inst);

/* symbols.c */
Val symbol_value(Lower *l, const Operand *operand);

/* schedule.c, program.c */
void schedule_blocks(Lower *l, Routine *routine);
Routine *routine_for(Lower *l, const Function *function);
Label new_label(Lower *l);
static inline Label block_label(const Routine *routine, u32 block) { return routine->first_block + block; }
void place_label(Lower *l, Label label);
void lower_instruction(Lower *l, const Inst *inst);
/* Hands values to the PHIs of the block's successors: those that a terminator defines, or all the others. */
void feed_phis(Lower *l, bool from_terminators);

/* arithmetic.c: a lane function under MODE and the instruction's flags. */
Val arithmetic(Lower *l, LaneId lane, Traits traits, Val a, Val b, Val c, u32 k);
static inline u16 float_flags(const Lower *l) { return l->inst->flags | l->function->float_flags; }
Val mode_bits(Lower *l);
u32 mode_bit(const Lower *l, u32 bit);
Val with_sign_modifiers(Lower *l, Val value, u32 bits, u32 modifiers);
Val is_class(Lower *l, Val value, u32 bits, u32 classes);
enum {
    CLASS_SNAN = 1,
    CLASS_NAN = 3,
    CLASS_INFINITE = 0x204,
    CLASS_DENORMAL = 0x90,
    CLASS_ZERO = 0x60,
    CLASS_NEGATIVE = 0x1c
};
void set_rounding(Lower *l, Val mode, u32 field);
Val launch_value(Lower *l, Argument argument);

/* freedoms.c: what the instruction leaves open. */
void undefined_if(Lower *l, Val condition, ExcuseId excuse); /* undefined behaviour */
Val poison_if(Lower *l, Val value, Val condition, ExcuseId excuse);
Wide wide_poison_if(Lower *l, Wide value, Val condition, ExcuseId excuse);
Val undefined_bits_if(Lower *l, Val value, u64 bits, Val condition, ExcuseId excuse);
/* For each element of the promise's size. */
Wide poison_outside_ranges(Lower *l, Wide value, const Promise *promise);
Wide with_promised_range(Lower *l, Wide loaded);

/* fast_math.c */
void link_fast_math(Lower *l, Routine *routine);

/* calls.c: an intrinsic's result, under the ranges that the IR's calls of it state. */
Val with_promised_result(Lower *l, Val value, u32 bits);

/* valu.c */
typedef struct {
    OperationId id;
    Val sources[3]; /* with their modifiers applied */
    Val condition;  /* of V_DIV_FMAS */
    u32 k;
    bool clamps;
    Val *carry; /* where set, receives each lane's second result */
} Computation;
Val compute_row(Lower *l, Computation computation);

/* cross_lane.c */
typedef struct {
    u32 control, row_mask, bank_mask;
    bool zeroes_unbound;
} Dpp;
/* Sets `enabled` to 1 in the lanes that write. */
Val dpp_move(Lower *l, Val value, Dpp dpp, Val *enabled);
Val dpp8_move(Lower *l, Val value, u32 selectors, bool fetches_inactive);
Val active_permute(Lower *l, Val word, Val from_lane);
Val backward_permute(Lower *l, Val address, Val word);
Val forward_permute(Lower *l, Val address, Val word);
Val swizzle(Lower *l, Val word, u32 pattern);
Val permlane16(Lower *l, Val old, Val word, Val selectors, bool crosses, bool fetches_inactive, bool zeroes_unbound);
Val permlane64(Lower *l, Val word);
Val wave_reduce(Lower *l, LaneId lane, Val value, Val identity);
void write_all_lanes(Lower *l, const Operand *result, Wide value);
Wide multiply_matrices(Lower *l, MatrixProduct product, Wide a, Wide b, Wide c, Val index);

/* memory.c */
typedef struct {
    MemorySpace space;
    Val base, address;
    i64 offset;
    u32 align;
    u32 mask; /* 0 for EXEC */
    bool is_scalar, is_unordered, is_bounded, combines_floats;
} Address;
Wide load_from(Lower *l, Address address, u32 bytes);
void store_to(Lower *l, Address address, Wide data, u32 bytes);
Val atomic_at(Lower *l, Address address, LaneId lane, u32 bytes, Val data, Val second);
LaneId atomic_lane(OperationId id);
Val append_counter(Lower *l, Val address, bool consumes);

/* scratch.c: the hardware's rules for addresses in scratch. */
void note_scratch_descriptor(Lower *l);
void check_scratch_descriptor(Lower *l, const Operand *descriptor);
void check_scratch_address(Lower *l, Val scalar, Val vector, i64 offset);

/* buffer.c */
typedef struct {
    Wide descriptor;
    Val index, offset, scalar_offset, address64;
    bool is_indexed, is_unchecked, is_private, is_swizzled;
    u32 align;
    u32 whole_bytes; /* where set, the access is inside only if so many bytes are */
} Buffer;
Wide buffer_load(Lower *l, Buffer buffer, u32 bytes);
void buffer_store(Lower *l, Buffer buffer, Wide data, u32 bytes);
Val buffer_atomic(Lower *l, Buffer buffer, LaneId lane, u32 bytes, Val data, Val second);
enum { FORMAT_OF_DESCRIPTOR = ~0U >> 1 };
Wide formatted_load(Lower *l, Buffer buffer, u32 format, u32 components, u32 bits);
void formatted_store(Lower *l, Buffer buffer, u32 format, Wide data, u32 components, u32 bits);
Wide scalar_buffer_load(Lower *l, Wide descriptor, Val offset, u32 bytes);
/* Of the operand that holds a generic access's cache policy. */
bool asks_for_swizzling(Lower *l, u32 operand);

/* control.c */
void jump(Lower *l, StepKind kind, Val condition, Label target);
void lay_out_frame(Lower *l, Routine *routine);
Val frame_address(Lower *l, u32 object);
void enter_routine(Lower *l);
void restore_exec_early(Lower *l, const Block *block);
void leave_block(Lower *l, const Block *block);
Event *new_event(Lower *l, EventKind kind);
void observe_operand(Lower *l, Event *event, const Operand *operand, u32 position);
void observe_unit(Lower *l, Event *event, u32 unit);
void observe_value(Lower *l, Event *event, Val word, u32 number);
void observe_mode(Lower *l, Event *event);
void end_lifetime(Lower *l, const Inst *inst);
void trap_lanes(Lower *l);
void emit_event(Lower *l, const Event *event);
void emit_exit(Lower *l, Event *event, ExitKind exit);
void release_frame(Lower *l);

/* generic.c, integer.c and float.c. An element function fills `results` from one element of each source. */
typedef void ElementFunction(Lower *l, OperationId id, const Wide *sources, Wide *results);
void for_each_element(Lower *l, OperationId id, u32 first_source, ElementFunction *function);
ElementFunction integer_element, float_element;
Wide cast_address(Lower *l, Wide pointer, u32 from, u32 to, bool may_be_null);
void copy_register(Lower *l, const Operand *to, const Operand *from);
Wide indexed_element(Lower *l, Wide vector, u32 bits, Val index);
Wide with_indexed_element(Lower *l, Wide vector, Wide element, Val index);

/* The lowerings that the opcode table names. */
Lowering lower_valu, lower_dual, lower_salu, lower_vmem, lower_ds, lower_smem, lower_matrix;
LaneId float_lane(OperationId id);
/* The lane function of a VALU instruction or a generic float one, else LANE_none. */
LaneId arithmetic_lane(const Inst *inst);
LaneId valu_lane(OperationId id);
#define VALU(...)
#define SALU(...)
#define VMEM(...)
#define DS(...)
#define SMEM(...)
#define MATRIX(...)
#define SPECIAL(name, operands, feature, cost, traits, lowering, ...) Lowering lower_##lowering;
#define GENERIC(name, traits, lowering, argument) Lowering lower_##lowering;
#include "isa/operations.def"

Lowering lower_alu_intrinsic, lower_buffer_intrinsic;
#define ALU(...)
#define BUFFER(...)
#define INTRINSIC(id, name, traits, lowering, ...) Lowering lower_##lowering;
#include "isa/intrinsics.def"
