/* Things that code may do on its way to the right values, and that hardware would not let pass. */
#pragma once

#include "isa/base.h"

typedef enum {
#define FAULT(name, ...) FAULT_##name,
#include "sim/step/faults.def"
#undef FAULT
    FAULT_COUNT
} FaultId;

/* Who did something. */
typedef struct {
    u32 serial;
    i32 lane; /* -1 for the wave as a whole */
} Doer;

/* Those of one run, each with its first occurrence. */
typedef struct {
    u32 kinds; /* a bit for each FaultId */
    Doer first[FAULT_COUNT];
} Faults;

const char *fault_text(FaultId id);
