/* Reading and editing llc's command line. */
#pragma once

#include "isa/base.h"

/* The value of the last "-name=value" or "-name value"; "" for a bare flag and NULL for none. */
const char *llc_flag(Strings flags, const char *name);
/* All the flag's values with commas between, or NULL. */
const char *llc_flag_list(Arena *arena, Strings flags, const char *name);
bool llc_flag_is_on(Strings flags, const char *name);
/* The flags less those named in `dropped`, and then those in `added`. Both have spaces between their words. */
Strings llc_flags_edited(Arena *arena, Strings flags, const char *dropped, const char *added);

Strings split_text(Arena *arena, const char *text, const char *separators);
