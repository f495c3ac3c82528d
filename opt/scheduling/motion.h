/* What an instruction may not be moved past, apart from the registers that it names. */
#pragma once

#include "isa/mir/mir.h"

typedef enum {
    MOVES_FREELY,
    MOVES_BETWEEN_FENCES, /* reads memory that nothing writes, or only borrows a memory unit */
    MOVES_AS_LOAD,
    MOVES_AS_STORE,
    MOVES_AS_FENCE, /* only arithmetic may pass it */
    MOVES_NOWHERE,  /* nothing may pass it */
} Motion;

typedef enum { IN_LDS, IN_MEMORY, STORAGES } Storage;

Motion motion_of(const Inst *inst);
bool may_access(const Inst *inst, Storage storage);
/* Whether the block has an order that its author chose, or registers that no operand names. */
bool block_keeps_its_order(const Block *block);
