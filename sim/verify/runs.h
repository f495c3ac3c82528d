/* Which of a program's optional steps each kind of run keeps. Both sides are lowered alike; this is all that sets their
 * steps apart. */
#pragma once

#include "sim/exec/bind.h"

typedef enum {
    RUN_ORIGINAL,      /* its undefined behaviour stops it */
    RUN_FREE_ORIGINAL, /* the same, with every marker, for a shadow or a draw */
    RUN_NEW,           /* it runs as hardware would */
    RUN_POISONED_NEW,  /* with the rules that bind generic code on either side, for a shadow */
} RunKind;

static inline bool runs_original(RunKind kind) { return kind == RUN_ORIGINAL || kind == RUN_FREE_ORIGINAL; }
/* That of RUN_FREE_ORIGINAL has the Changes for its context. */
StepFilter *run_filter(RunKind kind);
/* Whether a run as RUN_POISONED_NEW could find anything. */
bool has_binding_freedoms(const Program *program);
