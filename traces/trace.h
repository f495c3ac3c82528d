/* Streams executed instructions to text, to a timeline that Perfetto opens, and to the database. */
#pragma once

#include "traces/database.h"

#include <stdio.h>

typedef struct {
    const char *side; /* "run", "before" or "after" */
    uint32_t wave, line, duration;
    uint64_t cycle, exec;
    const char *opcode, *instruction, *results;
} TraceStep;

/* Set the destinations that are wanted, and the limit. */
typedef struct {
    FILE *text, *timeline;
    Database *db;
    int64_t run;
    uint64_t byte_limit; /* of each destination, roughly */

    uint64_t steps, bytes;
    bool is_cut;
} Trace;

void trace_begin(Trace *trace);
/* Past the limit, does nothing but set `is_cut`. */
void trace_add(Trace *trace, const TraceStep *step);
void trace_end(Trace *trace);
