/* Follows a trial's inputs through a run, to learn how each is used and which comparisons it steers. A register has one
 * set of inputs for all its lanes, so the answers err toward more. It is slow, and only a few trials ask for it. */
#pragma once

#include "sim/exec/lines.h"
#include "sim/inputs/setup.h"

typedef enum { FROM_REGISTER, FROM_KERNARG, FROM_GROUP_ID, FROM_BUFFER, FROM_OTHER_MEMORY } InputKind;

/* What has been done with an input. Its own bits have been read as the ELEMENTs with a bit in the low byte. */
enum {
    USE_ELEMENTS = 0xff,
    USE_COMPARED = 1 << 8,
    USE_ADDRESS = 1 << 9,
    USE_HIGH_ADDRESS = 1 << 10,
};

typedef struct {
    InputKind kind;
    u32 number; /* its unit, word, axis or fill */
    u32 uses;
} FlowInput;

enum { MOST_FLOW_INPUTS = 64 }; /* further ones are not followed */

/* One execution of a comparison. */
typedef struct {
    u32 occurrence, lane;
    u64 gap; /* the first operand's bits less the second's */
    bool is_seen;
} Instance;

typedef struct {
    u32 serial, bits; /* the second of its operands */
    bool is_original;
    u64 inputs; /* a bit for each that it has depended on */
    bool was_equal, was_unequal;

    /* In the last traced trial. */
    u32 runs;
    Instance closest;
    u32 most_runs; /* in any */
} ComparisonSite;

/* The inputs, and the changed instructions, that a slot's value comes from. */
typedef struct {
    u64 depends;
    u64 carries; /* those whose bits have only been moved */
    u64 shifted; /* and of those, the ones that have changed place in their word */
    u64 changes;
} Taint;

enum { TAINT_BUCKETS = 64 };

typedef struct {
    Arena arena;
    const Setup *setup;
    const u8 *change_bits; /* by serial of the new code: the bit that stands for it plus one, or 0 if it is unchanged */

    FlowInput inputs[MOST_FLOW_INPUTS];
    u32 input_count;
    u32 values[MOST_FLOW_INPUTS]; /* the first that each was seen with in the last traced trial */
    u64 has_value;
    VEC(ComparisonSite) sites;
    u32 focus;        /* a site's index plus one, or 0 */
    Instance focused; /* which of its executions is wanted, and what that gave */
    u64 changes_run, changes_observed;

    LineTable site_numbers; /* by side and step */

    /* For each side. */
    VEC(Taint) taints; /* by wave and slot */
    bool is_original;
    Taint stored[2][TAINT_BUCKETS]; /* in LDS and on the stack, by address */
    Slots reads, writes;
} InputFlow;

void flow_free(InputFlow *flow);
void flow_begin_trial(InputFlow *flow);
/* Once the side's waves have their registers. */
void flow_begin_run(InputFlow *flow, Wave *const *waves, const Bindings *bindings, bool is_original);
/* Runs the step, as a host's callback with the flow for its context. */
const Step *flow_step(void *context, Wave *wave, const Step *step);
/* 0 where it has not been met. */
u32 flow_uses(const InputFlow *flow, InputKind kind, u32 number);

/* A traced trial, and what its inputs were. */
typedef struct {
    Trial trial;
    u32 values[MOST_FLOW_INPUTS];
} Seed;

const Seed *seed_of(Arena *arena, const Trial *trial, const InputFlow *flow);
/* Gives the input this value in all lanes, or all through its memory. */
void trial_set_input(Trial *trial, const InputDomain *domain, FlowInput input, u32 value);
