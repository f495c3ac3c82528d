/* A stencil is the code that the C compiler made of a lane function for one strip of 16 lanes, with its operands in
 * known registers, its ports. A copy with other registers in their place is one step of a compiled run. */
#pragma once

#include "sim/exec/wave.h"

enum { STENCIL_LANES = 16, STRIPS = CHUNK / STENCIL_LANES };

/* The ports are zmm16 and those after it. An operand or a result takes one, or two where its values are joined into
 * 64 bits. A stencil leaves its operands as they are. A mask comes in k1 and goes in k2, and k6 and k7 keep the lanes
 * that each strip writes. */
enum { OPERAND_PORTS = 2 };
typedef enum { PORT_A, PORT_K = OPERAND_PORTS * STEP_SOURCES, PORT_RESULT, PORT_SECOND_RESULT, PORT_COUNT } Port;
enum { FIRST_PORT_REGISTER = 16 };

/* In plumbing, a distance or a constant that each copy replaces. */
enum { STENCIL_HOLE = 0x7fffffff };

typedef void Stencil(void);

typedef struct {
    Stencil *for_no_k, *for_any_k;
    Stencil *settle; /* where set, they leave it to this to give a NaN its pattern */
    bool is_joined;  /* all of its rows are, as in a Strip's `wide` */
} LaneStencils;

/* Each strip has a mask register for the lanes that its run writes, and one that holds its latest mask. */
enum { FIRST_HOLDING_REGISTER = 4 };

typedef struct {
    Stencil *load_lanes, *store_row_in_lanes;
    Stencil *hold_result, *hold_result_in_lanes, *load_held, *store_held, *take_held;
} StripPlumbing;

typedef struct {
    Stencil *load_row, *load_scalar, *load_constant, *load_mask, *store_row;
    Stencil *zero, *pack, *unpack, *settle_f32, *settle_f64;
    Stencil *join[2], *split[2];
    StripPlumbing of_strips[STRIPS];
} Plumbing;

/* A copy lies too far from the constants that it loads to find them from its own address. It does so from this one. */
typedef struct Stencils {
    const LaneStencils *lanes; /* by lane function; empty where that is COLD */
    const LaneStencils *forms; /* in the order of forms.def */
    Plumbing plumbing;
    Handler *run; /* for STEP_COMPILED */
} Stencils;

extern const Stencils stencils_avx512;
