/* Register pressure in a form that adds and compares as one value. */
#pragma once

#include "isa/mir/pressure.h"

enum { IN_SGPRS, IN_VGPRS, IN_AGPRS, LOAD_FILES };

/* Halves of registers, for each file. */
typedef i32 Load __attribute__((vector_size(4 * sizeof(i32)), aligned(sizeof(i32))));

static inline Load load_of(Pressure halves) { return (Load){(i32)halves.sgprs, (i32)halves.vgprs, (i32)halves.agprs}; }

static inline u32 load_index(u8 file)
{
    if (file == FILE_SGPR)
        return IN_SGPRS;
    return file == FILE_AGPR ? IN_AGPRS : IN_VGPRS;
}

static inline Load load_max(Load a, Load b)
{
    const Load is_larger = a > b;
    return (a & is_larger) | (b & ~is_larger);
}

/* How far it is over the limit, in all files together. */
static inline i32 load_excess(Load load, Load limit)
{
    const Load over = load_max(load, limit) - limit;
    return over[IN_SGPRS] + over[IN_VGPRS] + over[IN_AGPRS];
}

static inline Pressure load_registers(Load load)
{
    const Load whole = (load + 1) / HALVES_PER_WORD;
    return (Pressure){(u32)whole[IN_SGPRS], (u32)whole[IN_VGPRS], (u32)whole[IN_AGPRS]};
}

/* At its peak, in each file. */
Load function_load(const Function *function);
