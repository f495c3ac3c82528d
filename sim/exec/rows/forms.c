/* A handler for each row of forms.def, twins.def and shortcuts.def. */
#include "sim/exec/rows/shortcuts.h"

#define FORM(name, R, A, B, C, order, ...) \
    _Static_assert(SHAPE_##R != SHAPE_MASK || SHAPE_##C != SHAPE_SCALAR, "coalesce.c would let the mask replace it"); \
    LANE_HANDLER(name##_##R##_##A##_##B##_##C##__VA_ARGS__, name, R, A, B, C, (u32)FORM_K(__VA_ARGS__), \
                 LAUNCH_TRAITS(name))
#include "sim/exec/forms.def"
#undef FORM

Handler *const FOR_THIS_LEVEL(form_handlers)[] = {
#define FORM(name, R, A, B, C, order, ...) name##_##R##_##A##_##B##_##C##__VA_ARGS__,
#include "sim/exec/forms.def"
#undef FORM
};

#define TWINS(first, second, A, B, C) \
    ROW_HANDLER(first##_and_##second##_##A##_##B##_##C, first##_MASK_##A##_##B##_##C##_chunk, \
                second##_ROW_##A##_##B##_##C##_chunk, A, B, C, \
                GIVES_MASK | TRAITS_ROW(second) | LAUNCH_TRAITS(second))
#include "sim/exec/twins.def"
#undef TWINS

const Twins FOR_THIS_LEVEL(twin_handlers)[] = {
#define TWINS(first, second, A, B, C) \
    {first##_MASK_##A##_##B##_##C, second##_ROW_##A##_##B##_##C, first##_and_##second##_##A##_##B##_##C},
#include "sim/exec/twins.def"
#undef TWINS
    {NULL}};

#define SHORTCUT(name, R, format, action) \
    static const Step *name##_shortcut(Wave *wave, const Step *step) \
    { \
        if (!has_ordinary_operands(wave, step, FORMAT_##format)) \
            return name##_##R##_ROW_ROW_ROW(wave, step); \
        action(wave, step, FORMAT_##format); \
        return step_after(step); \
    }
#include "sim/exec/shortcuts.def"
#undef SHORTCUT

const Shortcut FOR_THIS_LEVEL(shortcuts)[] = {
#define SHORTCUT(name, R, format, action) {name##_##R##_ROW_ROW_ROW, name##_shortcut},
#include "sim/exec/shortcuts.def"
#undef SHORTCUT
    {NULL}};
