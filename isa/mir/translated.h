/* What the IRTranslator of earlier releases lost, and the IR beside its output still says. */
#pragma once

#include "isa/mir/mir.h"

/* For a module that llc has just translated. Does as LLVM 22: indexing that the IR calls inbounds gets wrap flags, and
 * a function that computes with bfloat, which generic MIR cannot tell from half, counts as not translated. */
void module_restore_translation(Module *module);
