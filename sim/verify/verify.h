/* Decides whether one function refines another, by running both on the same generated inputs. */
#pragma once

#include "isa/mir/finding.h"
#include "sim/exec/wave.h"
#include "sim/hazards/duties.h"

typedef enum {
    VERDICT_MATCH,
    VERDICT_MISMATCH,
    VERDICT_ILLEGAL,
    VERDICT_UNSUPPORTED,
    VERDICT_INCONCLUSIVE,
    VERDICT_CRASH, /* the optimizer died or hung, so there is nothing to run */
    VERDICT_COUNT
} Verdict;

enum { DEFAULT_TRIALS = 256 };

struct Setup;

typedef struct {
    u64 seed;
    u32 trials;
    bool placeholders_are_inputs;  /* for passes that keep IMPLICIT_DEF as it is */
    bool skips_legality;           /* for stages that llc has yet to make legal */
    bool skips_ordering;           /* and races, where another fault is being looked for */
    bool skips_explanation;        /* only the verdict is wanted */
    Owed owed;                     /* the rules of final code that each side is held to */
    const Function *inputs_as_for; /* where set, trials are those that this function would get as the new code */
    const struct RowHandlers *rows;
    struct TrialSource *(*source)(Arena *arena, const struct Setup *setup); /* NULL for all_sources */
    const char *stored_trial; /* a counterexample's, to try before any other */
} VerifyOptions;

typedef struct {
    const char *name, *value;
} NamedValue;

/* What one side gave, and the instruction that it came from. */
typedef struct {
    const char *value, *instruction;
    u32 line;
    const Inst *inst; /* may be NULL */
} Witness;

typedef struct {
    const char *kind;     /* docs/verdicts.md lists them */
    const char *location; /* a register or an address */
    i32 lane;             /* -1 where no lane is to blame */
    Witness before, after;
    VEC(NamedValue) inputs;
    const char *trial; /* JSON: every value that the two runs read, from which they can be made again */
} Counterexample;

/* Trials in which the sides differed for one reason that is no fault. */
typedef struct {
    const char *excuse; /* its name in the table */
    bool voids;         /* the trials do not count; else they count as agreeing */
    u32 trials;
} ExcuseCount;

/* Changed instructions that the trials say nothing about, by their lines in ascending order. */
typedef struct {
    Indexes never_ran_before; /* of the original, which the new code lacks */
    Indexes never_ran_after;
    Indexes unobserved; /* of the new code: they ran, and their results reached nothing that is compared */
} Gaps;

typedef struct {
    Verdict verdict;
    const char *reason;         /* NULL for a match */
    const char *blocker;        /* the opcode that had no semantics */
    u32 trials;                 /* that were compared */
    u32 executed, instructions; /* of the changed function: how many ran in some trial, out of how many */
    u32 line;                   /* in the changed function, of what is illegal or wrong; else 0 */
    const Inst *inst;           /* that is illegal */
    const char *rule;           /* that illegal code breaks: the reason, less what depends on the function */
    const Counterexample *counterexample;
    bool is_replayed;         /* the stored trial failed */
    bool change_never_ran;    /* and that alone makes it inconclusive */
    bool shows_nothing;       /* likewise */
    bool original_is_blocked; /* what has no semantics is in the original */
    VEC(ExcuseCount) excuses;
    Gaps gaps; /* for a match or an inconclusive verdict */
} Judgement;

typedef struct Comparison Comparison;

/* With no `changed`, it only finds inputs on which the original ends. */
Comparison *comparison_new(const Function *original, const Function *changed, VerifyOptions options);
void comparison_free(Comparison *comparison);
/* The judgement's text goes to `arena`. */
Judgement comparison_judge(Comparison *comparison, Arena *arena);

enum { MOST_SAMPLES = 4, THE_COUNTEREXAMPLE = MOST_SAMPLES };

u32 comparison_lanes(const Comparison *comparison);
/* After judging: how many of the first trials were kept. */
u32 comparison_samples(const Comparison *comparison);
/* Runs one side again for these observers. Returns whether it ended. */
bool comparison_watch(Comparison *comparison, bool changed, u32 sample, const Observers *observers);
/* Frees what the last watch keeps for the next. */
void comparison_end_watch(Comparison *comparison);

Judgement verify(Arena *arena, const Function *original, const Function *changed, VerifyOptions options);
Judgement judge_finding(Arena *arena, const Function *changed, Finding finding);
const char *verdict_name(Verdict verdict);
static inline bool verdict_is_alarm(Verdict verdict)
{
    return verdict == VERDICT_MISMATCH || verdict == VERDICT_ILLEGAL || verdict == VERDICT_CRASH;
}
