/* A function decoded for execution: an array of small steps over one file of 32-bit slots.
 *
 * A scalar is one slot, and a vector register a row of one slot for each lane. An instruction becomes as many steps
 * as its modifiers need, so no step tests for a modifier when it runs. */
#pragma once

#include "isa/mir/mir.h"
#include "sim/exec/excuses.h"
#include "sim/exec/lanes.h"

typedef struct Wave Wave;
typedef struct Op Op;
/* Returns the next step, or NULL once the wave has stopped. */
typedef const Op *Handler(Wave *wave, const Op *op);

enum { MAX_LANES = 64 };

/* Slots that every program has. The first 64 are zero, so slot 0 stands for an absent operand of either shape. */
enum {
    SLOT_ZERO = 0,
    SLOT_EXEC = MAX_LANES,
    SLOT_ALL = SLOT_EXEC + 2,
    SLOT_DRAW = SLOT_ALL + 2, /* which way approximate results lean; 0 for not at all */
    SLOT_JUNK,                /* what every undefined value reads as in this trial */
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
    STEP_CHECK, /* stops the wave if a lane is in both masks */
    STEP_JUMP,
    STEP_JUMP_IF_ZERO,
    STEP_JUMP_UNLESS_ZERO,
    STEP_RECONVERGE,
    STEP_CALL,
    STEP_RETURN,
    STEP_END,
    STEP_BARRIER,
    STEP_FENCE,
    STEP_ROUNDING, /* sets the host's rounding from two bits of src0 */
    STEP_BLOCK_MOVE,
    STEP_WATCH,
    STEP_UNSUPPORTED,
    STEP_COUNT,
} StepKind;

struct Op {
    Handler *run;
    u32 dst[2], src[3][2]; /* low and high words */
    u32 mask;              /* two slots that hold the lanes to write */
    u32 k;
    const void *data;
    u32 serial; /* of its instruction */
    u16 lane;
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

/* The address is base + address + offset; the base is a scalar. */
typedef struct {
    u32 base[2], address[2];
    i64 offset;
    u32 bytes, align;
    u32 data[MAX_ACCESS_WORDS], result[MAX_ACCESS_WORDS]; /* an atomic's second value follows its first */
    u32 alias_tag;
    u16 atomic; /* its lane function, or LANE_none */
    u8 space;
    bool loads, stores;
    bool is_invariant, is_synchronised;
    bool drops_low_bits;              /* a scalar access ignores the last two bits of its address */
    bool within_frame, outside_frame; /* what the address was made from says where it must land */
} Access;

typedef enum { EVENT_EXIT, EVENT_NOP, EVENT_KILL, EVENT_CALL, EVENT_KINDS } EventKind;
typedef enum { EXIT_END, EXIT_RETURN, EXIT_TAIL_CALL, EXIT_OFF_THE_END } ExitKind;

typedef struct {
    Place place;
    u32 valid; /* the bits that the operand has here */
    u16 position, word;
    u16 unit; /* plus one; 0 for a virtual register */
    bool is_lane_bit;
    const Operand *operand; /* may be NULL */
} ObservedWord;

/* Register values that the world outside can see. Also lists an instruction's results, for STEP_WATCH. */
typedef struct {
    u8 kind, exit;
    bool only_outermost; /* a return is seen only where it leaves the function under test */
    const char *callee;
    VEC(ObservedWord) words;
} Event;

/* A register whose value at entry can be read. */
typedef struct {
    Place place;
    u32 unit;
} Input;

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

/* What launches give to generic code, which asks by meaning and not by register. */
typedef struct {
    Place place[2];
    bool is_used;
} Meaning;

typedef struct Program {
    Arena arena;
    const Function *function;
    const struct Kernels *kernels;
    u32 lanes;
    VEC(Op) ops;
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
    VEC(Place) junk; /* virtual registers that can be read where nothing wrote them */
    Meaning meanings[ARG_COUNT];
    u32 stack_unit;
    u32 spare_rows; /* eight, for whoever steps through the program */

    VEC(Extent) objects; /* of the frame, from its base */
    u32 frame_size, frame_align;
    u32 lds_size;
    Indexes symbols; /* the numbers of those that it names */

    PointerUse pointer_uses[UNIT_COUNT];
    u32 largest_align;
    bool loads_pointers, has_barriers, has_stores, has_calls, has_global_atomics, is_approximate, has_loops;
} Program;

typedef struct {
    /* The other side of a comparison, with which placeholders, stack objects and symbols must agree. */
    const Function *peer;
    bool is_original;              /* its undefined behaviour voids a trial */
    bool has_freedoms;             /* adds the steps that mark poison and approximation */
    bool is_watched;               /* adds a STEP_WATCH after each instruction */
    bool is_launch;                /* runs on real buffers, and names every register of its last instruction */
    const struct Kernels *kernels; /* NULL for the best that the host has */
} DecodeOptions;

/* Never fails: what has no semantics becomes a step that says so. */
Program *program_decode(const Function *function, DecodeOptions options);
void program_free(Program *program);
/* Makes placeholders that the original uses as pointers come out aligned in `program` too. */
void program_share_alignment(Program *program, const Program *original);

static inline Source program_source(const Program *program, const Op *op) { return program->sources.at[op->serial]; }

/* The high words of the addresses that mirsim hands out. */
enum {
    APERTURE_SHARED = 0x7e5d0000,
    APERTURE_PRIVATE = 0x7e5e0000,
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

/* A symbol has the same number, and so the same address, on both sides. */
u32 symbol_number(const Module *module, const Module *first, const char *name);
const IrSymbol *symbol_by_number(const Module *module, const Module *first, u32 number);
static inline u64 symbol_address(u32 number) { return (u64)(REGION_SYMBOLS + number) << 32; }
