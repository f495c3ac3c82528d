/* What may be in flight at one point of a function, and what each instruction needs to have landed. */
#pragma once

#include "isa/mir/waiting.h"

/* Each queue numbers its operations from 1. Those up to `completed` are known to be complete. */
typedef struct {
    u64 issued[QUEUES], completed[QUEUES];
} Progress;

/* How far a wait takes one queue. */
u64 completed_after(const Progress *progress, Queue queue, Wait wait, Target target);

typedef enum { NEED_TO_READ, NEED_TO_OVERWRITE, NEED_TO_ACCESS_LDS, NEED_TO_RETURN } Purpose;

/* An operation that must be complete before an instruction issues. It may be so already. */
typedef struct {
    const Inst *operation; /* NULL for what a caller left in flight */
    u64 number;
    Queue queue;
    Purpose purpose;
    const Operand *operand; /* that names the register; else NULL */
} Need;

typedef VEC(Need) Needs;

/* One result in flight, as a block hands it to the next. */
typedef struct {
    const Inst *operation;
    u32 place;
    u8 queue, younger;
} Pending;

typedef VEC(Pending) Pendings;

static inline u64 pending_key(Pending pending) { return (u64)pending.place * QUEUES + pending.queue; }

typedef struct Flight Flight;

Flight *flight_new(Arena *arena, const Function *function);
/* The state in which the function starts. */
void flight_start(Flight *flight);
void flight_restore(Flight *flight, Pendings pendings);
/* In the order of their keys. The list lasts until the next call. */
Pendings flight_pendings(Flight *flight);
const Progress *flight_progress(const Flight *flight);
/* Whether an atomic or volatile access of this queue may be in flight. */
bool flight_has_ordered_access(const Flight *flight, Queue queue);

/* These two pass an instruction, in this order. The list lasts until the next call. A result is needed only by its
 * first user, so that one missing wait is one fault. */
Needs flight_take_needs(Flight *flight, const Inst *inst);
void flight_issue(Flight *flight, const Inst *inst);
