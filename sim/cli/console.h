/* Shows a batch as it runs: its progress, warnings and errors. What a function's outcome looks like is the command's
 * business. */
#pragma once

#include "sim/cli/cli.h"
#include "sim/cli/progress.h"
#include "sim/driver/batch.h"

typedef struct {
    const Options *options;
    Deliver *deliver;
    void *context;
    bool prints_matches;
    Progress progress;
    Status status;
} Console;

/* The receiver passes everything on to `deliver`. */
Receiver console_begin(Console *console, const Options *options, u32 jobs, Deliver *deliver, void *context);
/* Returns the worst status, and says so where no function was found. */
Status console_end(Console *console, BatchTotals totals);

/* Sets the task's status, and writes what is to be printed for the function. */
typedef void Describe(FILE *out, const Options *options, const char *path, const Function *function, Task *task);
/* Prints that for each selected function of the command's operands. */
Status print_each_function(const Options *options, Describe *describe);
