/* An observer that writes each instruction, with its cycle, to the destinations of --trace. */
#pragma once

#include "sim/cli/cli.h"
#include "sim/timing/timing.h"
#include "traces/trace.h"

typedef struct {
    Trace trace;
    Output text, timeline;
    Database db;
    const Issue *issue;
    const char *side;
    u64 lanes; /* whose values are shown */
} Tracer;

/* Both report their own failures. */
bool tracer_begin(Tracer *tracer, const Options *options, Strings destinations, Strings inputs);
bool tracer_end(Tracer *tracer);
/* The timer, and after it the tracer. */
void tracer_observe(Tracer *tracer, Timer *timer, Observers *observers);
