/* Binding makes a program ready to run: it strips the steps that this use does not want, removes the moves that
 * lowering leaves, fuses neighbours, and gives each step its handler. */
#pragma once

#include "sim/exec/observer.h"

/* Takes a step. Returns the next, or NULL once the wave has stopped, or the members of a gang have parted. */
typedef const Step *Handler(Wave *wave, const Step *step);

typedef struct {
    Step step; /* first, so that a pointer to it leads here */
    Handler *run;
} BoundStep;

/* For steps that are part of a BoundStep, as all that a wave meets are. */
static inline const Step *step_after(const Step *step) { return (const Step *)((const BoundStep *)step + 1); }
static inline const Step *step_run(Wave *wave, const Step *step) { return ((const BoundStep *)step)->run(wave, step); }

typedef struct {
    const Step *step;
    u32 serial;
} JumpTarget;

typedef VEC(BoundStep) BoundSteps;

typedef struct {
    Page page;
    u32 first_number;          /* counts the steps of the pages before */
    const BoundStep *unpacked; /* for good, as the first few are; else NULL */
} BoundPage;

typedef struct {
    Arena arena;
    const Program *program;
    const struct RowHandlers *rows;
    u32 topics;
    bool can_make_poison;
    BoundSteps steps;
    VEC(BoundPage) pages; /* where the program has pages: all but the steps that last */
    JumpTarget *targets;  /* by label */
    u32 *ranks;           /* by step, for gangs: those who are at the lowest go first */
    u8 *code;             /* of its compiled steps */
    size_t code_bytes;
} Executable;

static inline u32 step_rank(const Executable *executable, const Step *step)
{
    return executable->ranks[(const BoundStep *)step - executable->steps.at];
}

/* Asked of each marker, and of each optional step that no topic needs. */
typedef bool StepFilter(const void *context, const Program *program, const Step *step);

typedef struct {
    StepFilter *keeps;
    u32 topics;                     /* that observers will want */
    bool is_launch;                 /* memory is real buffers, and nobody steps through the program */
    const struct RowHandlers *rows; /* NULL for the best that the host has */
    const void *context;            /* for `keeps` */
    bool is_for_gangs;              /* of a launch that has no observer */
    bool compiles;                  /* for gangs, where `rows` has stencils */
} BindOptions;

/* The program must outlive the result. */
Executable *bind_program(const Program *program, BindOptions options);
void executable_free(Executable *executable);
