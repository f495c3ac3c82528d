/* JUnit XML, which CI servers show as a list of tests. */
#pragma once

#include "traces/record.h"

typedef struct {
    FILE *cases; /* held back, since the counts come first */
    char *text;
    size_t size;
    unsigned tests, failures, errors, skipped;
} Junit;

/* Only where mirsim wrote the file. */
void junit_remove(const char *path);

void junit_begin(Junit *junit);
/* An alarm is a failure with `details`, and a known one or a function without a verdict is skipped. */
void junit_add_result(Junit *junit, const Result *result, const char *name, const char *details);
void junit_add_error(Junit *junit, const char *file, const char *message);
void junit_add_skip(Junit *junit, const char *file, const char *name, const char *message);
/* With no `out`, only releases it. */
void junit_end(Junit *junit, FILE *out);
