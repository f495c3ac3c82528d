/* Every freedom that the original leaves to the new code. Nothing else excuses a difference or voids a trial. */
#pragma once

#include "isa/base.h"

typedef enum {
    EXCUSE_none,
#define EXCUSE(name, ...) EXCUSE_##name,
#include "sim/step/excuses.def"
#undef EXCUSE
    EXCUSE_COUNT
} ExcuseId;

/* Whom the rule behind an excuse binds. */
typedef enum {
    ORIGINAL,  /* it only excuses */
    BOTH_SIDES /* generic new code that breaks it, where the original does not, is wrong */
} Binds;

typedef struct {
    const char *name;
    ExcuseId id;
    Binds binds;
    const char *text, *source;
} Excuse;

const Excuse *excuse_of(ExcuseId id);
