/* A function decoded for execution: an array of small steps over one file of 32-bit slots.
 *
 * A scalar is one slot, and a vector register a row of one slot for each lane. An instruction becomes as many steps
 * as its modifiers need, so no step tests for a modifier when it runs. */
#pragma once

#include "isa/mir/signature.h"
#include "sim/step/excuses.h"
#include "sim/step/lanes.h"

typedef struct Wave Wave;
typedef struct Step Step;
/* Returns the next step, or NULL once the wave has stopped. */
typedef const Step *Handler(Wave *wave, const Step *step);

enum { MAX_LANES = 64, STACK_ALIGN = 16, LARGEST_STACK = 1 << 17 /* of a lane */ };

/* Slots that every program has. The first 64 are zero, so slot 0 stands for an absent operand of either shape. */
enum {
    SLOT_ZERO = 0,
    SLOT_EXEC = MAX_LANES,
    SLOT_ALL = SLOT_EXEC + 2,
    SLOT_DRAW = SLOT_ALL + 2, /* which way errors and choices go; 0 for the exact way */
    SLOT_UNDEF,               /* what every undefined value reads as in this trial */
    SLOT_FIRST_FREE,
};

typedef enum {
    STEP_LANES,      /* dst = lane function of src */
    STEP_BROADCAST,  /* row = scalar */
    STEP_PACK,       /* a lane mask = which lanes of a row are nonzero */
    STEP_UNPACK,     /* a row of 0 and 1 = a lane mask */
    STEP_PERMUTE,    /* dst[lane] = src0[src1[lane]] */
    STEP_SCATTER,    /* dst[src1[lane]] = src0[lane], for the lanes in the mask src2, and zero elsewhere */
    STEP_READ_LANE,  /* scalar = src0[scalar src1] */
    STEP_FIRST_LANE, /* scalar = src0[first lane in the mask] */
    STEP_INPUT,      /* a value that the trial chooses, by the key k */
    STEP_PLACEHOLDER,
    STEP_MEMORY,
    STEP_MATRIX,
    STEP_OBSERVE,
    STEP_FAULT, /* notes the fault k if a lane is in the mask src0 */
    STEP_CHECK, /* stops the wave if a lane is in both masks */
    STEP_JUMP,
    STEP_JUMP_IF_ZERO,
    STEP_JUMP_UNLESS_ZERO,
    STEP_RECONVERGE,
    STEP_CALL,
    STEP_RETURN,
    STEP_END,
    STEP_BARRIER,
    STEP_FENCE,    /* k is its order */
    STEP_ROUNDING, /* sets the host's rounding from two bits of src0 */
    STEP_BLOCK_MOVE,
    STEP_WATCH,
    STEP_UNSUPPORTED,
    STEP_COUNT,
} StepKind;

struct Step {
    Handler *run;
    u32 dst[2], src[3][2]; /* low and high words */
    u32 mask;              /* two slots that hold the lanes to write */
    u32 k;
    const void *data;
    u32 serial; /* of its instruction */
    u16 lane_function;
    u8 kind;
    bool is_scalar;
};

/* One 32-bit piece of a register. */
typedef struct {
    u32 slot;
    bool is_row;
} Place;

/* The address spaces that hardware tells apart. */
typedef enum { MEMORY_GLOBAL, MEMORY_FLAT, MEMORY_LDS, MEMORY_GDS, MEMORY_PRIVATE } MemorySpace;

enum { MAX_ACCESS_WORDS = 16 };
/* Null is based on no object, so it is apart from every other pointer. Tags from metadata are odd. */
enum { ALIAS_TAG_OF_NULL = 2 };

/* The address is base + address + offset; the base is a scalar. */
typedef struct {
    u32 base[2], address[2];
    i64 offset;
    u32 bytes;
    u32 align;          /* that a trial must keep for the original */
    u32 promised_align; /* by the memory operand, which hand-written tests often get wrong */
    u32 needed_align;   /* by the hardware; 0 for none */
    u32 data[MAX_ACCESS_WORDS], result[MAX_ACCESS_WORDS]; /* an atomic's second value follows its first */
    u32 alias_tag;
    u32 object;        /* the one stack object that its address can come from, plus one; else 0 */
    u32 denormal_mode; /* for an atomic that `flushes`: the slot with MODE's two bits for it */
    u16 atomic;        /* its lane function, or LANE_none */
    u16 frame_words;   /* of the data, those that hold the address of a stack object */
    u8 space, order;
    bool loads, stores;
    bool is_invariant, is_synchronised, is_volatile;
    bool is_bounded;                  /* by a buffer descriptor */
    bool is_harmless;                 /* it cannot fault, wherever it is moved */
    bool reads_runtime_table;         /* through a pointer that the original never looks at */
    bool is_unused;                   /* nothing reads what it loads */
    bool combines_floats;             /* so that the order of the lanes matters */
    bool flushes, may_flush;          /* denormals: as a machine atomic does, or as a generic one is free to */
    bool within_frame, outside_frame; /* what the address was made from says where it must land */
} Access;

typedef enum {
    EVENT_EXIT,
    EVENT_NOP,
    EVENT_KILL,
    EVENT_CALL,
    EVENT_KINDS,       /* those before are compared */
    EVENT_OBJECT_DIES, /* at a LIFETIME_END */
} EventKind;
typedef enum { EXIT_END, EXIT_RETURN, EXIT_TAIL_CALL, EXIT_OFF_THE_END } ExitKind;

/* Observed words that are no operand, numbered after the units. */
enum { OBSERVED_CALLEE = UNIT_COUNT, OBSERVED_MODE = OBSERVED_CALLEE + 2 };

typedef struct {
    Place place;
    u32 valid; /* the bits that the operand has here */
    u16 position, word;
    u16 unit; /* plus one; 0 for a virtual register */
    bool is_lane_bit;
    bool is_ambient;        /* it comes with every such event, and is no result of the code's */
    bool is_frame_address;  /* perhaps, by where it comes from */
    const Operand *operand; /* may be NULL */
} ObservedWord;

/* A register whose value at entry can be read, or that a callee fills. */
typedef struct {
    Place place;
    u32 unit;
} Input;

typedef struct {
    const char *name; /* NULL for a call through a pointer */
    const IrCall *promises;
    ArgumentRegisters arguments;
    u32 stack_pointer; /* the slot that has it, in bytes of one lane */
    u32 stack_bytes;   /* of arguments there */
    VEC(Input) results;
    bool is_tail;
} OutsideCall;

/* Register values that the world outside can see. Also lists an instruction's results, for STEP_WATCH. */
typedef struct {
    u8 kind, exit;
    bool only_outermost; /* a return is seen only where it leaves the function under test */
    const OutsideCall *call;
    u32 object;              /* that dies */
    Place return_address[2]; /* slot 0 where the return does not name it */
    VEC(ObservedWord) words;
} Event;

/* What an input must be like to serve as an address. */
typedef struct {
    u32 align;
    bool is_private;
} PointerUse;

typedef struct {
    const Function *function;
    const Inst *inst;
} Source;

typedef struct {
    u32 start, end;
} Extent;

/* A stack object. A fixed one is placed from the stack pointer at entry, and any other from there rounded up to the
 * frame's alignment. */
typedef struct {
    Extent extent;
    const StackObject *declared;
} FrameObject;

/* What launches give to generic code, which asks by meaning and not by register. */
typedef struct {
    Place place[2];
    bool is_used;
} LaunchValue;

typedef struct Program {
    Arena arena;
    const Function *function;
    const struct RowHandlers *rows;
    u32 lanes;
    VEC(Step) steps;
    VEC(Source) sources; /* by serial, from 1 */
    u32 own_sources;     /* the first so many are the function's own, the rest its callees' */

    u32 slot_count;
    VEC(struct Preset {
        u32 slot;
        u32 value;
    }) presets;
    Place units[UNIT_COUNT]; /* slot 0 where a unit is never named */
    u64 written_units[UNIT_COUNT / 64];
    VEC(Input) inputs;
    VEC(Place) undefined_places; /* virtual registers that can be read where nothing wrote them */
    LaunchValue launch_values[ARG_COUNT];
    u32 stack_unit;
    u32 spare_rows;              /* eight, for whoever steps through the program */
    u32 callee_row, callee_mask; /* for whoever stands in for an outside function */

    VEC(FrameObject) objects; /* one for each of the function's, empty where it lives in registers */
    u32 frame_size, frame_align;
    u32 own_align; /* to which the function under test rounds its frame up */
    u32 lds_size;
    Indexes symbols; /* the numbers of those that it names */

    PointerUse pointer_uses[UNIT_COUNT];
    u32 largest_align, largest_promised_align;
    bool has_ordered_accesses, has_block_moves, has_dereferenceable_loads, uses_apertures;
    bool loads_pointers, has_barriers, has_stores, has_calls, has_global_atomics, has_loops;
    bool has_inside_calls, has_outside_calls, grows_stack, has_new_freedoms;
    bool writes_idle_lanes; /* of a virtual register, by an operation that ignores EXEC */
} Program;

typedef struct {
    /* The other side of a comparison, with which placeholders, stack objects and symbols must agree. */
    const Function *peer;
    bool is_original;               /* its undefined behaviour voids a trial */
    bool has_freedoms;              /* adds the steps that mark poison and approximation */
    bool is_watched;                /* adds a STEP_WATCH after each instruction */
    bool peer_dereferences;         /* the original knows of memory that is always there, and so may the new code */
    bool is_launch;                 /* runs on real buffers, and names every register of its last instruction */
    const struct RowHandlers *rows; /* NULL for the best that the host has */
} DecodeOptions;

/* Never fails: what has no semantics becomes a step that says so. */
Program *program_decode(const Function *function, DecodeOptions options);
void program_free(Program *program);
/* Makes placeholders that the original uses as pointers come out aligned in `program` too. */
void program_share_alignment(Program *program, const Program *original);

static inline Source program_source(const Program *program, const Step *step)
{
    return program->sources.at[step->serial];
}

enum { ADDRESS_BITS = 48, SCRATCH_ADDRESS_BITS = 24 };

/* The high words of the addresses that mirsim hands out. */
enum {
    APERTURE_SHARED = 0x7e5d0000,
    APERTURE_PRIVATE = 0x3ac60000, /* no round number of bytes away */
    REGION_FIRST = 0x7000,
    REGION_KERNARG = REGION_FIRST,
    REGION_DISPATCH,
    REGION_QUEUE,
    REGION_GOT,
    REGION_CODE,
    REGION_BUFFERS,
    MAX_BUFFERS = 251,
    REGION_SYMBOLS = REGION_BUFFERS + MAX_BUFFERS,
};

/* Stack objects of the two sides are the same one if they have the same key. */
static inline const char *stack_object_key(Arena *arena, const StackObject *object)
{
    return arena_printf(arena, "%s %u %u", object->name, *object->name ? 0 : object->id, object->size);
}

/* A symbol has the same number, and so the same address, on both sides. */
u32 symbol_number(const Module *module, const Module *first, const char *name);
const IrSymbol *symbol_by_number(const Module *module, const Module *first, u32 number);
static inline u64 symbol_address(u32 number) { return (u64)(REGION_SYMBOLS + number) << 32; }
