/* Things that code may do on its way to the right values, and that hardware would not let pass. */
#pragma once

#include "isa/base.h"

typedef enum {
#define FAULT(name, ...) FAULT_##name,
#include "sim/step/faults.def"
#undef FAULT
    FAULT_COUNT
} FaultId;

/* Those of one run, each with its first occurrence. */
typedef struct {
    u32 kinds; /* a bit for each FaultId */
    struct {
        const struct Step *at;
        u32 lane;
    } first[FAULT_COUNT];
} Faults;

const char *fault_text(FaultId id);

static inline void faults_add(Faults *faults, FaultId id, const struct Step *at, u64 lanes)
{
    if (!lanes || faults->kinds >> id & 1)
        return;
    faults->kinds |= 1U << id;
    faults->first[id].at = at;
    faults->first[id].lane = (u32)__builtin_ctzll(lanes);
}
