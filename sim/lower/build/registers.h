/* Reads and writes operands, giving registers their slots on first use. */
#pragma once

#include "sim/lower/build/wide.h"

const Operand *operand_at(Lower *l, u32 index); /* never NULL: one that is missing makes the instruction unsupported */
const Operand *missing_operand(Lower *l);       /* makes it so, and gives an operand that stands in */
const Operand *operand_for(Lower *l, Role role);
u32 immediate_at(Lower *l, u32 index);
Register *register_of(const Lower *l, const Operand *operand); /* NULL unless it is virtual */
Place unit_place(Lower *l, u32 unit);
Val read_unit(Lower *l, u32 unit);
void write_unit(Lower *l, u32 unit, Val word);
Wide read_bits(Lower *l, const Operand *operand);
void write_bits(Lower *l, const Operand *operand, Wide value);
/* What a result's register holds before it is written. */
Wide read_old(Lower *l, const Operand *result);
Val read_as(Lower *l, const Operand *operand, ValueType type);
void write_value(Lower *l, const Operand *operand, Val value);
Val read_mask(Lower *l, const Operand *operand);
Val read_lane_bits(Lower *l, const Operand *operand);
void write_mask(Lower *l, const Operand *operand, Val mask);
Operand vcc_operand(const Lower *l);
/* As generic code sees them: at their type's width, and an s1 as 0 or 1. */
Llt type_of(const Lower *l, const Operand *operand);
Wide read_generic(Lower *l, const Operand *operand);
void write_generic(Lower *l, const Operand *operand, Wide value);
void release_registers(Lower *l, const Inst *inst);
static inline Wide source_at(Lower *l, u32 index) { return read_generic(l, operand_at(l, index)); }
static inline Val value_of(Lower *l, u32 index) { return narrow(read_bits(l, operand_at(l, index))); }
static inline void set_result(Lower *l, u32 index, Val value)
{
    write_generic(l, operand_at(l, index), wide(l, value, 64));
}

Val launch_value(Lower *l, Argument argument);
