#include "sim/driver/reduction.h"

#include "isa/mir/edit.h"
#include "isa/mir/print.h"
#include "sim/driver/clock.h"
#include "sim/fuzz/reduce.h"

typedef struct {
    ReductionSettings settings;
    Cause cause;
} Goal;

static bool still_fails(void *context, const Function *candidate)
{
    const Goal *goal = context;
    Arena arena = {0};

    if (seconds_now() >= goal->settings.deadline)
        return false;
    const Screening screening = screen_alone(&arena, goal->settings.judging, goal->settings.optimizer, candidate);
    const bool is_same = cause_is_same_kind(screening.cause, goal->cause);
    arena_free(&arena);
    return is_same;
}

const char *reduce_alarm(Arena *arena, ReductionSettings settings, const Function *function, Cause cause)
{
    Function *reduced = reduce_function(function, still_fails, &(Goal){settings, cause});
    const char *text = function_text(arena, reduced, true);

    function_free(reduced);
    return text;
}
