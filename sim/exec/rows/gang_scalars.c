/* Handlers that compute a scalar for all members of a gang at once. */
#include "sim/exec/rows/octets.h"
#include "sim/step/lane_functions.h"

#define LANE(name, ...) OPERAND_TYPES(name, __VA_ARGS__)
#define OPERAND_TYPES(name, R, A, B, C, ...) \
    typedef Bits##A name##_0; \
    typedef Bits##B name##_1; \
    typedef Bits##C name##_2;
#include "sim/step/lanes.def"
#undef LANE

#define WORDS(source, word) (wave_slot(wave, step->src[source][word]) + at)
#define WHOLE(name, source) (name##_##source)(WORDS(source, 0)[member] | (u64)WORDS(source, 1)[member] << 32)
#define HIGH(name, source) WORDS(source, sizeof(name##_##source) == sizeof(u64))[member]

#define SINGLE(name) \
    static const Step *gang_##name(Wave *wave, const Step *step) \
    { \
        const u32 members = wave->members; \
        EACH_OCTET(at, members) { \
            u32 results[OCTET]; \
            EACH_OCTET_WORD(member) \
                results[member] = lane_##name(WHOLE(name, 0), WHOLE(name, 1), WHOLE(name, 2), step->k); \
            store_octet(wave_slot(wave, step->dst[0]) + at, results, members >> at); \
        } \
        return step_after(step); \
    }
#define PAIR(name, by_word) \
    static const Step *gang_##name(Wave *wave, const Step *step) \
    { \
        const u32 members = wave->members; \
        EACH_OCTET(at, members) { \
            u32 low[OCTET], high[OCTET]; \
            EACH_OCTET_WORD(member) { \
                low[member] = lane_##by_word(WORDS(0, 0)[member], WORDS(1, 0)[member], WORDS(2, 0)[member], 0); \
                high[member] = lane_##by_word(HIGH(name, 0), HIGH(name, 1), HIGH(name, 2), 0); \
            } \
            store_octet(wave_slot(wave, step->dst[0]) + at, low, members >> at); \
            store_octet(wave_slot(wave, step->dst[1]) + at, high, members >> at); \
        } \
        return step_after(step); \
    }
#include "sim/exec/rows/gang_scalars.def"
#undef SINGLE
#undef PAIR

Handler *const FOR_THIS_LEVEL(gang_scalars)[LANE_COUNT] = {
#define SINGLE(name) [LANE_##name] = gang_##name,
#define PAIR(name, by_word) [LANE_##name] = gang_##name,
#include "sim/exec/rows/gang_scalars.def"
};
