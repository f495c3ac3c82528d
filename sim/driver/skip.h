/* Why something that was given is not checked, though nobody is at fault. */
#pragma once

typedef enum {
    SKIP_NONE,
    SKIP_NO_LLC,
    SKIP_EXCLUDED,
    SKIP_MUST_FAIL,
    SKIP_OTHER_INPUT,
    SKIP_SUBSTITUTION,
    SKIP_ARCHITECTURE,
    SKIP_NO_PROCESSOR,
    SKIP_PROCESSOR,
    SKIP_FEATURE,
    SKIP_REFUSED,
    SKIP_KINDS,
} SkipKind;

typedef struct {
    SkipKind kind;
    const char *detail; /* may be NULL */
} Skip;

static inline const char *skip_reason(SkipKind kind)
{
    static const char *const reasons[SKIP_KINDS] = {
        [SKIP_NO_LLC] = "no RUN line runs llc",        [SKIP_EXCLUDED] = "lit expects no success",
        [SKIP_MUST_FAIL] = "llc is meant to fail",     [SKIP_OTHER_INPUT] = "the input comes from elsewhere",
        [SKIP_SUBSTITUTION] = "a flag needs lit",      [SKIP_ARCHITECTURE] = "another architecture",
        [SKIP_NO_PROCESSOR] = "no processor is named", [SKIP_PROCESSOR] = "mirsim lacks the processor",
        [SKIP_FEATURE] = "mirsim refuses a feature",   [SKIP_REFUSED] = "this llc refuses the flags",
    };
    return reasons[kind];
}
