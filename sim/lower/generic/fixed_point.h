/* Generic integer opcodes whose exact result is rounded or saturated to fit. */
#pragma once

/* The argument of their rows. */
enum { OF_SIGNED = 1 << 0, TO_SIGNED = 1 << 1, ROUNDS_UP = 1 << 2, DIVIDES = 1 << 3, SATURATING = 1 << 4 };
