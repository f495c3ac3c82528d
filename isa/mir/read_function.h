/* Reads one function's document, and adds the function to the module. */
#pragma once

#include "isa/mir/yaml.h"

void read_function(Envelope *envelope, const Node *document);
