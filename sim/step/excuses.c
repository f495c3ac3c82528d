#include "sim/step/excuses.h"

const Excuse *excuse_of(ExcuseId id)
{
    static const Excuse excuses[EXCUSE_COUNT] = {
        {"none"},
#define EXCUSE(name, binds, text, source) {#name, EXCUSE_##name, binds, text, source},
#include "sim/step/excuses.def"
#undef EXCUSE
    };
    _Static_assert(EXCUSE_COUNT <= UINT8_MAX, "shadows keep an excuse in a byte");
    return &excuses[id];
}
