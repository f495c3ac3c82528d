/* Lowering's inside: how an instruction's meaning is written down as steps.
 *
 * A lowering reads its operands as values, combines them with lane functions, and queues its writes, which all land
 * together when the instruction ends. It need not care whether a value is a constant, a scalar or a row. */
#pragma once

#include "sim/lower/layout.h"
#include "sim/lower/value.h"
#include "sim/step/lane_math.h"

typedef struct {
    u32 *slots; /* NULL until first named */
    const Inst *def;
    u32 def_count, words;
    u32 home, last_use; /* its stretch of code with one EXEC, and the serial after which its slots are free */
    bool is_row, is_local, is_whole_wave, is_read;
    bool is_read_late; /* by a block move, which looks back through a G_TRUNC */
    bool is_spent;     /* its rows have been given up */
    u32 first_block;   /* in which it, or its `incoming`, got slots */
    bool is_mask;      /* a generic s1 kept as one bit for each lane */
    bool is_lane_bool; /* vreg_1 */
    u8 links;          /* of the instruction that defines it */
    bool holds_lanes;  /* a mask from the control-flow intrinsics, which is one value whatever its bank */
    u32 *incoming;     /* of a PHI: where predecessors leave its value */
} Register;

/* A trial gives each input word its value by a key. These keep clear of one another, and of the units. */
enum { FIRST_HWREG_KEY = 1 << 15, FIRST_PLACEHOLDER_KEY = 1 << 16, FIRST_INPUT_KEY = 1 << 30 };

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
    struct Recycling *recycling; /* NULL until some rows are given up */
    Names contracts;             /* of its callees */
    Ordinals ordinals[2];        /* divisions and roots */
    u8 links;                    /* that some two of its instructions could have */
    bool diverges;               /* lanes take generic branches apart, and a schedule brings them together */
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
    Arena values; /* each Wide lasts until the next instruction */
    Target target;
    VEC(Routine *) routines;
    Names routine_by_name, constants, lds_addresses;
    u32 next_scalar, constant_rows, gds_size;
    u32 signalled; /* the slot that says whether the wave has signalled a split barrier; 0 before gfx12 */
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
    } spreads[2 * STEP_SOURCES]; /* the latest since the last commit: a sum and its carry share them */
    u32 spread_count;
    const char *unsupported;
} Lower;

typedef void Lowering(Lower *l, const Inst *inst);
