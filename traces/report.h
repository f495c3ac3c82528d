/* One self-contained HTML page. */
#pragma once

#include "traces/database.h"

#include <stdio.h>

/* Shows each function's latest result among the runs with that label or id, or among all runs for NULL. */
bool report_write(FILE *out, Database *db, const char *selector);
