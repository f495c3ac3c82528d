/* A progress bar on standard error, where that is a terminal and the work takes a while. */
#pragma once

#include "isa/base.h"

typedef struct {
    double started, drawn, steps, seconds;
    bool is_wanted, is_visible;
} Progress;

/* The work ends after so many steps or, if that is not 0, seconds. */
Progress progress_begin(u64 steps, u64 seconds);
void progress_show(Progress *progress, double steps, u64 functions);
void progress_hide(Progress *progress);
