#include "sim/cli/progress.h"

#include "sim/driver/clock.h"

#include <stdio.h>
#include <unistd.h>

enum { BAR_WIDTH = 30 };

static const double FIRST_DELAY = 0.5, REDRAW_DELAY = 0.1;

Progress progress_begin(u64 steps, u64 seconds)
{
    return (Progress){seconds_now(), 0, (double)steps, (double)seconds, isatty(STDERR_FILENO)};
}

void progress_show(Progress *progress, double steps, u64 functions)
{
    if (!progress->is_wanted)
        return;
    const double elapsed = seconds_now() - progress->started;
    if (elapsed < FIRST_DELAY || (progress->is_visible && elapsed < progress->drawn + REDRAW_DELAY))
        return;
    const double share_of_time = progress->seconds > 0 ? elapsed / progress->seconds : 0;
    const double share = MIN(MAX(steps / progress->steps, share_of_time), 1);
    dprintf(STDERR_FILENO, "\r[%-*.*s] %3.0f%%  %llu functions", BAR_WIDTH, (int)(share * (double)BAR_WIDTH),
            "##############################", share * 100, (unsigned long long)functions);
    progress->drawn = elapsed;
    progress->is_visible = true;
}

void progress_hide(Progress *progress)
{
    if (progress->is_visible)
        dprintf(STDERR_FILENO, "\r\033[K");
    progress->is_visible = false;
}
