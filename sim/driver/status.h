/* How a piece of work ended. The values are mirsim's exit statuses. */
#pragma once

#include "sim/verify/verify.h"

typedef enum { STATUS_OK, STATUS_ALARM, STATUS_ERROR, STATUS_UNDECIDED } Status;

static inline Status worse_status(Status a, Status b)
{
    static const u8 rank[] = {[STATUS_OK] = 0, [STATUS_UNDECIDED] = 1, [STATUS_ALARM] = 2, [STATUS_ERROR] = 3};
    return rank[a] > rank[b] ? a : b;
}

static inline Status verdict_status(Verdict verdict)
{
    if (verdict_is_alarm(verdict))
        return STATUS_ALARM;
    return verdict == VERDICT_MATCH ? STATUS_OK : STATUS_UNDECIDED;
}
