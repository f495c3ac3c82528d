/* What the IRTranslator lost or does its own way, and the IR beside its output still says. */
#pragma once

#include "isa/mir/mir.h"

/* For a module that llc has just translated. As in LLVM 22, indexing that the IR calls inbounds gets wrap flags. A
 * function counts as not translated if it computes with bfloat, which generic MIR cannot tell from half, if the two
 * selectors disagree on how it passes a value, or if it calls one that is not translated. */
void module_restore_translation(Module *module);
