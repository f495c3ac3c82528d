/* A case is a file that carries its commands and what they must give. docs/architecture.md has the format. */
#pragma once

#include "tests/support.h"

#include <criterion/parameterized.h>

typedef struct {
    char path[120];
} Case;

/* The .mir and .ll files under tests/cases: those in its folder llc, or all the others. */
struct criterion_test_params list_cases(bool need_llc);
/* Runs the case's commands, and returns what fell short of its expectations, or NULL. */
const char *case_failure(const char *path);
