/* The largest input that the readers take. */
#pragma once

enum {
    MIR_MAX_BYTES = 512 << 20,
    MIR_MAX_NESTING = 64,
    MIR_MAX_TYPE_BITS = 1 << 16,
};
