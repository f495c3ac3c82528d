/* The parts of a result's identity that can be spelled in several ways. Each function returns text to free. */
#pragma once

#include <stddef.h>

/* The flags of a result on a real launch, and no others, start so. */
#define LAUNCH_FLAGS_START "--grid="

/* Without "." steps and doubled slashes. ".." stays, as it may lead out of a link. */
char *plain_path(const char *path);

/* llc's flags, each as -name or -name=value, less those for the processor and the output. The features come last, and
 * are `attributes`, which may be NULL, where the flags name none. */
char *llc_flags_text(const char *const *words, size_t count, const char *attributes);
/* `passes` is NULL for the default ones. */
char *own_flags_text(const char *passes, const unsigned *vgpr_limit, unsigned waves);
/* One of those for a command line as format 1 recorded it. NULL for a command without an optimizer. */
char *command_flags(const char *command);
