/* Runs llvm-mc: $MIRSIM_LLVM_MC, or else the first of those in PATH that is new enough. */
#pragma once

#include "isa/object/listing.h"
#include "sim/driver/llc/process.h"

/* How its messages start, before a line's number. */
#define LLVM_MC_INPUT "<stdin>:"

extern const LlvmMc llvm_mc;

/* With these words after its own. Where it cannot be started, `failure` says what to install. */
Process llvm_mc_run(Arena *arena, Strings words, const char *input);
/* Of a run that was to write an object. */
Assembled llvm_mc_result(Arena *arena, const Process *process);
