/* What a function's code shows of its stack, which an object does not state. */
#pragma once

#include "isa/object/entry.h"

/* Code without a descriptor has been launched, unless it returns. */
bool is_launched(const Entry *entry);
/* Bytes for each lane, less the frames of its callees. It may be larger. */
u32 evident_frame_size(const Entry *entry);
PhysReg scratch_descriptor(const Entry *entry);
