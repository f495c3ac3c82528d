/* Follows the original's undefined bits through a run, to tell which of its results the new code may change.
 *
 * This is slow, so it runs only on trials where the two sides differ. */
#pragma once

#include "sim/verify/side.h"

/* Who has touched one byte since the last fence, and what is known of its value. */
typedef struct {
    u64 readers, writers, earlier_writers;
    u32 store_serial, alias_tag;
    u8 value, earlier_value, undefined, cause;
    bool is_written, is_poison, is_contested, was_contested, is_invariant;
} ShadowByte;

typedef struct {
    u64 key;
    u32 epoch;
    u32 spreads[LINE_BYTES / 4]; /* see spread_between */
    ShadowByte bytes[LINE_BYTES];
} ShadowLine;

typedef struct {
    u32 *undefined;            /* bits, for each slot */
    u64 *poison;               /* lanes, for each row or scalar */
    u8 *causes;                /* the excuse behind either, for each row or scalar */
    Indexes observed_causes;   /* for each observed word */
    Indexes observed, spreads; /* beside the outcome's values */
} ShadowWave;

typedef struct {
    Memory memory; /* first, so that a wave's pointer leads here */
    Side *side;
    bool placeholders_are_inputs;
    ShadowWave waves[MOST_WAVES];
    LineTable lines;
    u32 epoch, store_serial;
    u32 in_transit[MAX_LANES][2]; /* undefined bits of what an atomic or a block move has just loaded */

    ExcuseId voided; /* why the trial says nothing */
    bool has_race;
} Shadow;

/* Takes over the side, whose program was decoded with freedoms. */
Shadow *shadow_new(Side *side, bool placeholders_are_inputs);
void shadow_free(Shadow *shadow);
void shadow_run(Shadow *shadow);

/* shadow_memory.c */
void shadow_memory_init(Shadow *shadow);
/* The undefined bits of an aligned word after the run, and its line if it has one. */
u32 shadow_memory_word(const Shadow *shadow, u64 key, u32 word, ShadowLine **line);

static inline void shadow_void(Shadow *shadow, ExcuseId why) { shadow->voided = shadow->voided ? shadow->voided : why; }
