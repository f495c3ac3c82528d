/* Assembly and code objects as programs. */
#pragma once

#include "sim/driver/input_file.h"

/* Each gets the file's bytes, and returns a module to free, whose functions have their targets. */
Module *load_object(InputFile file, TargetName target);
Module *load_assembly(InputFile file, TargetName target);
/* Either, as llc made it from the peer. */
Module *load_emitted(InputFile file);
/* Lets its inline assembly run, once its functions have their targets. */
void load_inline_assembly(Module *module);
