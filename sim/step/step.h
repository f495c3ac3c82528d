/* A step is one small action on a file of 32-bit slots. steps.def lists the kinds.
 *
 * A scalar is one slot, and a vector register a row of one slot for each lane. An instruction becomes as many steps
 * as its modifiers need, so no step tests for a modifier when it runs. */
#pragma once

#include "isa/counters.h"
#include "sim/step/access.h"
#include "sim/step/event.h"
#include "sim/step/excuses.h"
#include "sim/step/faults.h"
#include "sim/step/matrix.h"

typedef enum {
#define STEP(kind, ...) STEP_##kind,
#include "sim/step/steps.def"
#undef STEP
    STEP_COUNT,
} StepKind;

/* Traits of a kind. */
enum {
    STEP_IS_PURE = 1 << 0,     /* it does nothing but write dst */
    STEP_IS_STRAIGHT = 1 << 1, /* it touches only the slots that it names, and the next step follows */
    STEP_IS_OPTIONAL = 1 << 2, /* binding may leave it out */
    STEP_JUMPS = 1 << 3,
    STEP_TESTS = 1 << 4, /* what it does depends on whether src0 is zero */
    STEP_LASTS = 1 << 5, /* once bound, it may be pointed to for good; any other only while a wave is at it */
};

typedef enum { SHAPE_NONE, SHAPE_VALUE, SHAPE_ROW, SHAPE_SCALAR, SHAPE_MASK } OperandShape;

typedef enum {
    PAYLOAD_none,
    PAYLOAD_lane_function, /* with k, and for a marker perhaps excuse */
    PAYLOAD_input,         /* key and cleared_bits */
    PAYLOAD_code,
    PAYLOAD_page, /* with first_in_page */
    PAYLOAD_product,
    PAYLOAD_shift,
    PAYLOAD_access,
    PAYLOAD_move,
    PAYLOAD_order,
    PAYLOAD_wait,
    PAYLOAD_label,    /* once bound, target and target_serial instead */
    PAYLOAD_schedule, /* with first_turn */
    PAYLOAD_callee,
    PAYLOAD_excuse,
    PAYLOAD_text,
    PAYLOAD_fault,
    PAYLOAD_event,
} Payload;

enum { STEP_SOURCES = 3 };

typedef struct {
    const char *name;
    u8 payload, traits;
    u8 dst, src[STEP_SOURCES]; /* shapes */
} StepSpec;

/* Where a jump lands. They are numbered within a program. */
typedef u32 Label;

typedef struct {
    Label entry;
    Indexes saved_scalars, saved_rows; /* slots that the caller finds unchanged */
} Callee;

/* For generic branches that lanes may take apart: where each waiting group goes on, earliest first. */
typedef VEC(struct Waiting {
    u32 mask;
    Label label;
}) Schedule;

typedef struct Step {
    u32 dst[2], src[STEP_SOURCES][2]; /* low and high words */
    u32 mask;                         /* the first of two slots */
    union {
        u32 k;
        u32 key; /* names an input, alike on both sides of a comparison */
        u32 shift, order, first_turn, target_serial, series_length, code_offset, first_in_page;
        Label label;
        FaultId fault;
    };
    union {
        const void *payload;
        const Excuse *excuse;
        const MatrixProduct *product;
        const Access *access;
        const BlockMove *move;
        const Schedule *schedule;
        const Callee *callee;
        const char *text;
        const Event *event;
        const struct Step *target;
        Wait wait;
        u32 page;
        u32 cleared_bits; /* so that the input can serve as an aligned pointer */
    };
    u32 serial; /* of its instruction */
    u16 lane_function;
    u8 kind;
    bool is_scalar : 1;
    bool is_unread : 1;       /* a move to a register that nothing reads, though an observer may look */
    bool may_ignore_mask : 1; /* nothing uses what it would write in the other lanes */
} Step;

extern const StepSpec step_specs[STEP_COUNT];

static inline bool step_has(const Step *step, u32 traits) { return step_specs[step->kind].traits & traits; }
static inline u32 step_result_words(const Step *step)
{
    return (u32)(step->dst[0] != SLOT_ZERO) + (step->dst[1] != SLOT_ZERO);
}
static inline bool step_is_input(const Step *step) { return step_specs[step->kind].payload == PAYLOAD_input; }
static inline bool step_applies(const Step *step, LaneId id)
{
    return step->kind == STEP_LANES && step->lane_function == id;
}

static inline bool step_computes_scalar(const Step *step) { return step->kind == STEP_LANES && step->is_scalar; }
static inline bool step_computes_row(const Step *step) { return step->kind == STEP_LANES && !step->is_scalar; }

static inline bool step_reads_row(const Step *step, u32 source)
{
    const OperandShape shape = step_specs[step->kind].src[source];
    return shape == SHAPE_ROW || (shape == SHAPE_VALUE && !step->is_scalar);
}

/* A marker gives src0 as it is, and tells whoever follows the run what the instruction leaves open. */
static inline bool step_is_marker(const Step *step)
{
    return step->kind == STEP_LANES && (step->excuse || lane_of(step->lane_function)->flow >= FLOW_POISON_IF);
}

static inline Doer step_doer(const Step *step, u32 lane)
{
    return (Doer){step->serial, step->is_scalar ? -1 : (i32)lane};
}

static inline void faults_add(Faults *faults, FaultId id, const Step *at, u64 lanes)
{
    if (!lanes || faults->kinds >> id & 1)
        return;
    faults->kinds |= 1U << id;
    faults->first[id] = step_doer(at, (u32)__builtin_ctzll(lanes));
}

typedef VEC(u32) Slots;

/* Each replaces the list's contents, and leaves out the zero slot. A row is listed by its first slot. Calls, returns
 * and STEP_RECONVERGE also change the registers and masks that their payloads name. */
void step_list_reads(Arena *arena, const Step *step, u32 lanes, Slots *slots);
void step_list_writes(Arena *arena, const Step *step, Slots *slots);
