/* Lane masks, and the steps that carry values between lanes and scalars. */
#pragma once

#include "sim/lower/lower.h"

Val mask_at(const Lower *l, u32 slot);
Val exec_mask(const Lower *l);
u32 mask_slot(Lower *l, Val mask);
/* A bitwise lane function, in the wave's width. */
Val mask_op(Lower *l, LaneId lane, Val a, Val b);
Val mask_of_lanes(Lower *l, Val condition); /* the active lanes where it is nonzero */
Val lanes_of_mask_value(Lower *l, Val mask);
Val any_set(Lower *l, Val mask);
Val permute(Lower *l, Val word, Val from_lane);
Val read_lane(Lower *l, Val word, Val lane);
Val first_lane(Lower *l, Val word);
/* One value for the wave. If lanes disagree, the behaviour is undefined. */
Val uniform(Lower *l, Val value);
/* A step of a kind that tests a mask, on the active lanes where the condition holds. NULL if it never does. */
Step *emit_test(Lower *l, StepKind kind, Val condition);
/* For the kinds whose payload is a text. */
void stop_if(Lower *l, Val condition, StepKind kind, const char *why);
/* Even where no lane is on. */
Step *stop_wave(Lower *l, StepKind kind);
void fault_if(Lower *l, Val condition, FaultId fault);
void write_exec(Lower *l, Val mask);
