/* Handlers for whole rows. The folder rows is compiled once for each SIMD level, and all levels give the same bits. */
#pragma once

#include "sim/exec/wave.h"

typedef enum { SIMD_baseline, SIMD_avx2, SIMD_avx512 } SimdLevel;

/* The k that a row of forms.def is for. One that names none, which gives 0, is for any. */
#define FORM_K(relations) RELATIONS_##relations
enum {
    RELATIONS_ = 0,
    RELATIONS_LT = PREDICATE_LESS,
    RELATIONS_EQ = PREDICATE_EQUAL,
    RELATIONS_GT = PREDICATE_GREATER,
    RELATIONS_LE = RELATIONS_LT | RELATIONS_EQ,
    RELATIONS_GE = RELATIONS_GT | RELATIONS_EQ,
    RELATIONS_NE = RELATIONS_LT | RELATIONS_GT,
};

enum { LONGEST_SERIES = 64 };

/* For a row of twins.def. */
typedef struct {
    Handler *first, *second, *both;
} Twins;

/* For a row of shortcuts.def. */
typedef struct {
    Handler *form, *quick;
} Shortcut;

typedef struct RowHandlers {
    const char *name;
    SimdLevel level;
    Handler *const *lanes;      /* by lane function */
    Handler *const *forms;      /* in the order of forms.def */
    const Twins *twins;         /* the last is empty */
    const Shortcut *shortcuts;  /* likewise */
    Handler *steps[STEP_COUNT]; /* NULL where plain_handler serves */
    /* For a load or a store of real memory by a row; NULL where run_access serves. */
    Handler *(*mapped_access)(const Access *access);
    /* NULL where the handler for a wave alone serves a gang too. */
    Handler *(*gang_handler)(const Step *step);
    /* Takes `series_length` steps, which load words of LDS at rising offsets from one address. */
    Handler *load_series;
    const struct Stencils *stencils; /* NULL at a level that compiles nothing */
} RowHandlers;

extern const RowHandlers row_handlers_baseline, row_handlers_avx2, row_handlers_avx512;

/* The levels that the host can run, from 0 for the baseline; NULL past the last. */
const RowHandlers *row_handlers_at(u32 level);
/* The highest, or the one that $MIRSIM_SIMD names if the host has it. */
const RowHandlers *row_handlers_best(void);
