/* Reading the values of options. */
#pragma once

#include "isa/base.h"

/* Reads a whole decimal or 0x number. */
bool parse_unsigned(const char *text, u64 *value);
/* In a list with commas between: the item after this one, or NULL. */
const char *next_item(const char *item);
