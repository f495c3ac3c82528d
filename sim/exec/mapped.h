/* Real memory: the buffers of a launch, a workgroup's LDS and a wave's scratch. */
#pragma once

#include "sim/exec/wave.h"

extern const Memory mapped_memory;

/* Scratch is kept in rows, as on the hardware: the lanes' words at one address are neighbours. */
static inline u32 *scratch_words(const Wave *wave) { return (u32 *)(void *)wave->scratch.bytes; }
