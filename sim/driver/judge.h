/* From one function under an optimizer to its verdict. */
#pragma once

#include "sim/driver/cause.h"
#include "sim/driver/launch.h"
#include "sim/driver/optimizer.h"
#include "sim/verify/tolerance.h"

typedef struct {
    u64 seed;
    u32 trials;
    bool keeps_programs; /* results carry their code and pressure curves, to be stored */
    /* Where set, judge_function compares its buffers and generates no trials. For an optimizer of one stage. */
    const Launch *launch;
    Tolerance tolerance;
    bool is_final; /* the user says that the new code is ready for hardware */
} JudgeSettings;

typedef struct {
    Verdict verdict;
    Result result;
    const char *error; /* with its place: the optimizer refused the function, or the launch does not fit it */
} Ruling;

/* With metrics, the counterexample and blame. The text lasts while both the arena and the compilation do. */
Ruling judge_function(Arena *arena, JudgeSettings settings, Compilation *compilation, const char *name);

/* The verdict alone, which costs far less. The text is all in the arena. */
typedef struct {
    Cause cause;
    const char *obstacle; /* why there is no verdict */
} Screening;

Screening screen_function(Arena *arena, JudgeSettings settings, Compilation *compilation, const char *name);
