/* What an instruction does to the counters. */
#pragma once

#include "isa/counters.h"
#include "isa/mir/mir.h"

/* The queues that it joins when it issues. */
Queues inst_queues(const Inst *inst, Target target);
/* Whether it is atomic or volatile. */
bool inst_is_ordered_access(const Inst *inst);
/* Any count of each, unless it is a wait. */
Wait inst_wait(const Inst *inst, Target target);
