/* What the trials so far say, when there have been enough, and the verdict where none has failed. */
#pragma once

#include "sim/verify/comparison.h"

typedef struct {
    u32 wanted; /* trials that count */
    u32 counted, excused;
    u32 voided;         /* rounds in which the sides differed, and no trial came to count */
    bool round_is_void; /* so far */
    bool has_been_void; /* some round, even if it was mended */
    u32 round;
    bool was_wild;        /* the last trial */
    u32 first_difference; /* its round, once some trial has been excused or void */
    u32 probes[2];        /* runs of the shadow to find a defined value, with many lanes and with one */
    bool has_shown_something, has_shown_defined;
    const char *obstacle; /* why the original last stopped */
    bool runs_on;         /* and that was its step limit */
    ExcuseId undefinedness;
    u32 excused_by[EXCUSE_COUNT], voided_by[EXCUSE_COUNT];
} Evidence;

/* Asked before each trial. */
bool evidence_suffices(const Evidence *evidence, const Comparison *comparison, const Trial *next);
/* The trial has just run, and has not failed. Sets the outcome's `has_shown_defined`. */
void evidence_add(Evidence *evidence, Comparison *comparison, const Trial *trial, Outcome *outcome);
Judgement evidence_conclude(const Evidence *evidence, const Comparison *comparison, Arena *arena);
/* Adds its counts to a judgement of any kind. */
void evidence_report(const Evidence *evidence, Arena *arena, Judgement *judgement);
