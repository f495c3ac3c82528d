/* A step's operands and result, as the shadow's rules see them. A scalar step has one lane. */
#pragma once

#include "sim/verify/shadow.h"

typedef struct {
    Wave *wave;
    ShadowWave *shadow;
    const Step *step;
    size_t count;
    u64 lanes;
    bool is_of_new_code, has_nan;

    u32 undefined[2][MAX_LANES];
    u64 poison;
    u32 tainted;        /* a bit for each operand that has undefined bits */
    ExcuseId own_cause; /* of what the step itself leaves open */
} ShadowStep;

static inline const u32 *undefined_at(const ShadowStep *shadowed, u32 source, u32 half)
{
    return shadowed->shadow->undefined + shadowed->step->src[source][half];
}
static inline const u32 *values_at(const ShadowStep *shadowed, u32 source, u32 half)
{
    return shadowed->wave->file + shadowed->step->src[source][half];
}
static inline u64 poison_of(const ShadowStep *shadowed, u32 source)
{
    return shadowed->shadow->poison[shadowed->step->src[source][0]] |
           shadowed->shadow->poison[shadowed->step->src[source][1]];
}
static inline u64 operand_value(const ShadowStep *shadowed, u32 source, size_t lane)
{
    return values_at(shadowed, source, 0)[lane] | (u64)values_at(shadowed, source, 1)[lane] << 32;
}
static inline u64 operand_undefined(const ShadowStep *shadowed, u32 source, size_t lane)
{
    return undefined_at(shadowed, source, 0)[lane] | (u64)undefined_at(shadowed, source, 1)[lane] << 32;
}

/* shadow_bits.c: undefined bits and poison. The first two come before the step runs, and the third after. */
void follow_lanes(ShadowStep *shadowed);
void follow_movement(ShadowStep *shadowed);
void free_nan_payloads(ShadowStep *shadowed);

/* shadow_forms.c: before the step runs, and once its undefined bits are known. */
void follow_forms(const ShadowStep *shadowed, Mark *marks);
