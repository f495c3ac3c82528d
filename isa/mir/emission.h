/* What is known of a function that was read from assembly or a code object. */
#pragma once

#include "isa/base.h"

/* What a kernel's descriptor asks the hardware for. */
typedef struct {
    u32 vgprs, agprs, sgprs, user_sgprs;
    u32 lds_bytes, scratch_bytes;
    bool has_dynamic_stack;
} Allotment;

typedef struct {
    const Allotment *allotment;     /* NULL without a descriptor */
    const struct Function *source;  /* the final MIR of the same code; may be NULL */
    bool is_whole;                  /* each computation of that is here, on the same operands */
    const char *misplaced_argument; /* where its metadata contradicts its IR; may be NULL */
    const char *obstacle;           /* why it cannot be compared; may be NULL */
    bool hides_frame;               /* it has one, of a size that nothing states */
} Emission;
