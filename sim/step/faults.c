#include "sim/step/faults.h"

const char *fault_text(FaultId id)
{
    static const char *const texts[FAULT_COUNT] = {
#define FAULT(name, text, source) text,
#include "sim/step/faults.def"
#undef FAULT
    };
    return texts[id];
}
