/* The ordering that an atomic's memory operand or a fence asks for. */
#pragma once

#include "isa/mir/mir.h"

enum { ORDERS_GLOBAL = 1, ORDERS_LDS = 2, ORDERS_BOTH = ORDERS_GLOBAL | ORDERS_LDS };

typedef struct {
    u8 order;  /* as a memory operand has it; 0 for no request */
    u8 scope;  /* Scope */
    u8 spaces; /* whose accesses it orders */
    bool is_one_space, is_sequential;
} Request;

enum { MOST_SCOPE_NUMBERS = 32 };

/* A fence has its scope as a number, which llc gives to each name as it first reads it. */
typedef struct {
    NamedScope at[MOST_SCOPE_NUMBERS];
    bool is_corrected; /* the file that llc read had the names in another order than the one that it wrote */
} ScopeNumbers;

static inline bool inst_is_fence(const Inst *inst)
{
    return inst_is(inst, OP_G_FENCE) || inst_is(inst, OP_ATOMIC_FENCE);
}

/* By the order of the names in the function's file. */
ScopeNumbers scope_numbers_as_read(const Function *function);
/* The same, unless the fences in the function's IR say otherwise. */
ScopeNumbers scope_numbers_as_meant(const Function *function);
/* False where its scope or its address spaces cannot be told. */
bool fence_request(const Function *function, const Inst *fence, const ScopeNumbers *numbers, Request *request);
Request atomic_request(const MemoryOperand *memory);
