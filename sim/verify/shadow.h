/* Follows what the original leaves open through a run, to tell which of its results the new code may change. On the
 * new code, it follows poison alone.
 *
 * This is slow, so it runs only on trials where the two sides differ, and on a few others for the new code. */
#pragma once

#include "sim/verify/side.h"

/* What is known of a word besides its undefined bits: a type in the low bits, and flags. */
enum {
    TYPE_BITS, /* each stands alone */
    TYPE_INTEGER,
    TYPE_HALVES,
    TYPE_F32,
    TYPE_F64_LOW,
    TYPE_F64_HIGH,
    FORM_TYPE = 7,

    FORM_VARIES = 8,   /* with the draw; only then is there a type */
    FORM_SPREADS = 16, /* and may lie anywhere between the draws' values */
    FORM_FROZEN = 32,  /* its undefined bits are a simple function of frozen values */
    FORM_ADDRESS = 64, /* in the frame */
};

typedef struct {
    u8 form, cause; /* the excuse behind whatever is open */
} Mark;

/* Who has touched one byte since the last fence, and what is known of its value. */
typedef struct {
    u64 readers, writers, earlier_writers;
    u32 store_serial, alias_tag, other_tag;
    u8 value, earlier_value, undefined;
    Mark mark;
    bool is_written, is_poison, is_contested, was_contested, is_invariant;
} ShadowByte;

typedef struct {
    u64 key;
    u32 epoch;
    u16 touched; /* the other bytes are not initialised */
    ShadowByte bytes[LINE_BYTES];
} ShadowLine;

typedef struct {
    u64 poison;
    Mark mark;
} ObservedRow;

typedef struct {
    u32 *undefined;   /* bits, for each slot */
    bool *is_open;    /* for each row or scalar; where false, it has no undefined bit */
    u64 *poison;      /* lanes, for each row or scalar */
    Mark *marks;      /* for each row or scalar */
    Indexes observed; /* undefined bits, beside the shown values */
    VEC(ObservedRow) rows;
} ShadowWave;

/* One lane of a word in a register or in memory. */
typedef struct {
    u32 undefined;
    Mark mark;
    bool is_poison;
} Openness;

typedef struct {
    Memory memory; /* first, so that a wave's pointer leads here */
    Side *side;
    bool placeholders_are_inputs;
    bool ends_once_void;
    u32 thaw; /* where set, picks other values for what is frozen */
    ShadowWave waves[MOST_WAVES];
    LineTable lines;
    u32 epoch, store_serial;
    Openness in_transit[MAX_LANES][2]; /* what an atomic or a block move has just loaded */

    ExcuseId voided; /* why the trial says nothing */
    u32 voided_at;   /* a serial */
    u32 wishes;      /* ways to tame the trial, should it fail */
    bool is_steered; /* by a value that varies: other draws may take other paths */
    bool has_open_memory, has_poison;
    u8 stored_forms; /* the flags of all that has been stored */
} Shadow;

/* Takes over the side, which must keep its markers. */
Shadow *shadow_new(Side *side, bool placeholders_are_inputs);
void shadow_free(Shadow *shadow);
void shadow_run(Shadow *shadow);

/* shadow_memory.c */
void shadow_memory_init(Shadow *shadow);
/* Of an aligned word after the run. */
Openness shadow_memory_word(const Shadow *shadow, MemorySpace space, u64 place);

static inline void shadow_void(Shadow *shadow, ExcuseId why, const Step *at)
{
    if (shadow->voided)
        return;
    shadow->voided = why;
    shadow->voided_at = at->serial;
}

/* Stops the wave if nothing more is wanted of the run. */
static inline bool shadow_is_spent(const Shadow *shadow, Wave *wave, const Step *step)
{
    const bool is_spent = shadow->voided && shadow->ends_once_void;

    if (is_spent)
        wave_undefined(wave, step, shadow->voided, 0);
    return is_spent;
}

/* For a word that has parts or lanes of both. The excuse of a NaN's payload gives way, since it seldom spreads. */
static inline Mark joined_marks(Mark a, Mark b)
{
    const u8 type = a.form & FORM_TYPE ? a.form & FORM_TYPE : b.form & FORM_TYPE;
    const bool prefers_b = !a.cause || (a.cause == EXCUSE_nan_payload && b.cause);

    return (Mark){(u8)(type | ((a.form | b.form) & (FORM_VARIES | FORM_SPREADS | FORM_ADDRESS))),
                  prefers_b ? b.cause : a.cause};
}
