/* What a callable function owes its caller: the preserved registers, every vector register's idle lanes, and a return
 * to the address that it was given. */
#pragma once

#include "sim/verify/side.h"

typedef struct {
    u32 unit;
    i32 lane; /* -1 for a scalar */
    u32 was, is;
    bool is_idle_lane, is_return_address;
} Loss;

void list_preserved(Side *changed);
void note_entry_values(Side *side);
/* Finds something that the new code has not restored, and for which the original gives it no excuse. */
bool find_loss(const Side *original, const Side *changed, Loss *loss);
