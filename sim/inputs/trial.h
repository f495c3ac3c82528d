/* The inputs of one trial, as plain data from which both sides are set up. */
#pragma once

#include "sim/exec/launch.h"
#include "sim/inputs/generator.h"

enum { MOST_OVERRIDES = 96, NAME_KERNARG = 2 * UNIT_COUNT };

/* An index with one of these set is small once it has been scaled in 32 bits. */
#define WRAPPING_BITS 0xc0000000U

/* What functions outside the file do to memory. */
typedef enum {
    CALLEES_REWRITE, /* they read all that they can reach, and leave new values there */
    CALLEES_RESTORE, /* they leave the values of the start, so that constants stay constant */
    CALLEES_IDLE,
} CalleeHabit;

/* Ways to make a trial milder, where what it gave the original may have been unfair. */
enum {
    TAME_DESCRIPTORS = 1, /* none swizzles or adds the lane's number */
    TAME_ALIGNMENT = 2,   /* pointers are as aligned as any access says */
    TAME_CONSTANTS = 4,
    TAME_CALLEES = 8,
};

typedef enum { ALIGNS_NOTHING, ALIGNS_MEMORY, ALIGNS_ALL } Alignment;

typedef struct {
    u32 round;         /* trials that are bent from one another share it */
    u64 step_limit;    /* of the original */
    bool avoids_traps; /* it is of no use if the original traps */
    bool is_traced;    /* by an InputFlow */
    u32 undef;
    u64 exec; /* narrows the lanes that the geometry gives */
    Geometry geometry;
    u32 group[3], wave; /* which workgroup runs, and which wave of it unless all do */
    u32 dynamic_lds;
    u32 frame_step;    /* the frame's base, in multiples of STACK_ALIGN */
    u32 lane_choice;   /* picks the lane whose accesses are followed */
    u32 window_choice; /* picks the part of a large stack object that callees touch */
    u8 callees, tamed;
    bool checks_poison; /* of the new code */
    u32 register_mask;  /* clears bits of every input, as a last resort against misalignment */

    u16 fill_owners[MOST_FILLS]; /* the names of the high words of their pointers */

    u32 override_count;
    Generator generator;

    /* Inputs that are fixed in all lanes: a unit, or NAME_KERNARG plus a word. */
    struct {
        u32 name, value;
    } overrides[MOST_OVERRIDES];
} Trial;

/* What trials are drawn from. */
typedef struct {
    u64 seed;
    u32 lanes;
    VEC(u64) constants; /* from the code */
    bool is_kernel, runs_whole_group;
    u32 least_block, most_block, most_items[3], most_groups[3];
    const u32 *required_block; /* NULL unless the shape is fixed */
} InputDomain;

void domain_init(Arena *arena, InputDomain *domain, const Function *original, const Function *changed, u64 seed);
void trial_generate(Trial *trial, const InputDomain *domain, u32 round);
/* Leaves out the unused fills and overrides, which are most of a trial. */
void trial_copy(Trial *to, const Trial *from);
/* Cuts the workgroup's shape to what the function allows. */
void trial_fit_block(Trial *trial, const InputDomain *domain);
/* As near to `id` as the function's limits allow, with up to `spare` workgroups after it. */
void trial_set_group(Trial *trial, const InputDomain *domain, u32 axis, u32 id, u32 spare);
/* Leaves only small values, which end most loops soon. */
void trial_make_small(Trial *trial);
void trial_align(Trial *trial, u32 align, Alignment alignment);
/* `align` is for TAME_ALIGNMENT. */
void trial_tame(Trial *trial, u32 ways, u32 align);
/* Narrows it to one lane, this one where that is allowed. False if it cannot be. */
bool trial_keep_one_lane(Trial *trial, const InputDomain *domain, u32 lane);
bool trial_override(Trial *trial, u32 name, u32 value);
const u32 *trial_overridden(const Trial *trial, u32 name);
