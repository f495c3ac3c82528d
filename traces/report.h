/* One HTML page, which needs no other file. */
#pragma once

#include "traces/database.h"

#include <stdio.h>

/* `run` and `baseline` are labels or ids. Without a run, it is the latest result of each identity; without a baseline,
 * what came before. */
bool report_write(FILE *out, Database *db, const char *run, const char *baseline);
