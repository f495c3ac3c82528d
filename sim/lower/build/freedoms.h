/* The steps that mark what an instruction leaves open, each with its row of the table of excuses. */
#pragma once

#include "sim/lower/lower.h"

void undefined_if(Lower *l, Val condition, ExcuseId excuse); /* undefined behaviour */
Val poison_if(Lower *l, Val value, Val condition, ExcuseId excuse);
Wide wide_poison_if(Lower *l, Wide value, Val condition, ExcuseId excuse);
Val undefined_bits_if(Lower *l, Val value, u64 bits, Val condition, ExcuseId excuse);
/* generic.c */
Wide wide_undefined_if(Lower *l, Wide value, Val condition, ExcuseId excuse);
/* For each element of the promise's size. */
Wide poison_outside_ranges(Lower *l, Wide value, const Promise *promise);
Wide with_promised_range(Lower *l, Wide loaded);
