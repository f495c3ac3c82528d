/* Files that are not MIR, and what to do about each. */
#pragma once

#include "isa/base.h"

/* Advice for a file whose first bytes show it to be no UTF-8 text; else NULL. */
const char *foreign_binary(const char *bytes, size_t length);
/* Advice for text that could not be read and is plainly something else, with the offset that shows it; else NULL. */
const char *foreign_text(const char *text, size_t *at);
