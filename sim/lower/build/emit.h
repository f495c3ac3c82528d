/* Appends steps, hands out slots, and lands an instruction's writes. */
#pragma once

#include "sim/lower/lower.h"

Step *emit_step(Lower *l, StepKind kind);
Val emit(Lower *l, LaneId lane, Val a, Val b, Val c, u32 k);
#define OP1(name, a) emit(l, LANE_##name, a, NOTHING, NOTHING, 0)
#define OP2(name, a, b) emit(l, LANE_##name, a, b, NOTHING, 0)
#define OP3(name, a, b, c) emit(l, LANE_##name, a, b, c, 0)
#define COMPARE(type, a, relations, b) emit(l, LANE_compare_##type, a, b, NOTHING, relations)
enum { LESS = PREDICATE_LESS, EQUAL = PREDICATE_EQUAL, GREATER = PREDICATE_GREATER, UNORDERED = PREDICATE_UNORDERED };
Val bit_field(Lower *l, Val word, u32 offset, u32 bits, bool is_signed);
Val with_field(Lower *l, Val word, Val field, u32 offset, u32 bits);
Val choose(Lower *l, Val condition, Val if_true, Val if_false);

void reserve_common_slots(Lower *l);
u32 new_slots(Lower *l, Shape shape, u32 count);
Val new_temp(Lower *l, Shape shape);
u32 row_slot(Lower *l, Val word);
/* At once, unlike a queued write. */
Step *emit_move(Lower *l, Val to, Val from, u32 mask);
u32 scalar_slot(Lower *l, Val word);
Place place_of(Lower *l, Val word);
Val row_constant(Lower *l, const u32 *values);
Val lane_ids(Lower *l);
void queue_write(Lower *l, Val to, Val from);
void assign(Lower *l, Val to, Val from); /* both words */
/* What a word will hold once the queued writes land. */
Val pending_value(const Lower *l, Val word);
void commit_writes(Lower *l);
void unsupported(Lower *l, const char *format, ...) PRINTF_LIKE(2);

Label new_label(Lower *l);
static inline Label block_label(const Routine *routine, u32 block) { return routine->first_block + block; }
void place_label(Lower *l, Label label);

/* These two go around the steps of an instruction, or NULL. The second lands its writes, or if it is unsupported,
 * replaces its steps by one that says so. */
void begin_steps(Lower *l, const Inst *inst);
void end_steps(Lower *l, u32 first_step);
