/* Holds the new code to the original's ordering, and looks for new races: on some of the trials, or on a launch. */
#pragma once

#include "sim/exec/grid.h"
#include "sim/hazards/history.h"
#include "sim/inputs/source.h"
#include "sim/verify/verify.h"

typedef struct SyncCheck SyncCheck;

/* NULL where the original has nothing to keep. */
SyncCheck *sync_check_new(const Program *original, const Program *changed, Owed owed);
void sync_check_free(SyncCheck *check);
/* The comparison's trial has just had this outcome, and may be run again. A match where nothing is found. */
Judgement sync_check_trial(SyncCheck *check, Comparison *comparison, const Outcome *outcome, Arena *arena);
/* After both sides have run the trial: whether their waves took turns differently, and the original loads what another
 * wave stores with nothing to order the two. */
bool race_may_explain_difference(SyncCheck *check, Comparison *comparison);
/* Runs a few workgroups of each side's grid, whose buffers it changes. */
Judgement sync_check_launch(SyncCheck *check, const Grid grids[2], Arena *arena);
