/* Makes the array `references` from the file that REFERENCES names. Its rows are
 *
 *     INTEGER(rows, traits, value, other fields of the Answer)
 *     REAL(rows, traits, value, other fields of the Answer)
 *
 * An integer is cut to the result's size, and a real is rounded to its type. */
#include "tests/operations/reference.h"

#define ANSWER_NAMED(line) answer_##line
#define ANSWER_AT(line) ANSWER_NAMED(line)
#define ANSWER(...) \
    static Answer ANSWER_AT(__LINE__)(const Operands *in) \
    { \
        __attribute__((unused)) const Integer a = in->sources[0], b = in->sources[1], c = in->sources[2], \
                                              bits = in->bits; \
        __attribute__((unused)) const double x = in->values[0], y = in->values[1], z = in->values[2]; \
        return (Answer){__VA_ARGS__}; \
    }

#define INTEGER(rows, traits, ...) ANSWER(.integer = __VA_ARGS__)
#define REAL(rows, traits, ...) ANSWER(.real = __VA_ARGS__)
#include REFERENCES
#undef INTEGER
#undef REAL

static const Reference references[] = {
#define INTEGER(rows, traits, ...) {rows, traits, false, ANSWER_AT(__LINE__)},
#define REAL(rows, traits, ...) {rows, traits, true, ANSWER_AT(__LINE__)},
#include REFERENCES
#undef INTEGER
#undef REAL
};

#define EACH_REFERENCE(reference) \
    for (const Reference *reference = references; reference < references + COUNT(references); reference++)
